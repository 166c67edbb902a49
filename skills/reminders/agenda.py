"""`reminders.list` and the briefing: what is pending, what a day or week holds, when a thing is.

In a private chat the agenda includes the sender's groups. A group sees only its own entries.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice

from skills.core.call import Call, Viewer
from skills.core.skill import Proposal, Result, Support
from skills.language.reply import Text
from skills.language.times.parse import read_period
from skills.reminders import completions, export, feed_events, replies, store
from skills.reminders.arguments import Intent, Label
from skills.reminders.select import about, has_terms, start_of_day
from skills.reminders.store import Reminder

LABELS = (Intent.LIST, Label.CHECK, Label.EXPORT)
_NEXT_FEW = 3
_MOST_WORDED = 2 * replies.MOST_SHOWN

Period = tuple[datetime, datetime]


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of the agenda."""

    start: float
    line: Text
    id: int = replies.ELSEWHERE


async def propose(call: Call) -> Proposal:
    subject = await _subject(call, Intent.LIST)
    if not subject:
        return Proposal()
    if not await entries(call, None, subject):
        return Proposal(support=Support.NONE, unanswered=True)
    return Proposal(call.language.say("reminders.action_when", text=subject), Support.MATCH)


async def propose_check(call: Call) -> Proposal:
    subject = await _subject(call, Label.CHECK)
    if not (subject and await completions.status(call, subject)):
        return Proposal(support=Support.NONE)
    return Proposal(call.language.say("reminders.action_check", text=subject), Support.MATCH)


async def run(call: Call) -> Result:
    say, label = call.language.say, await call.likeliest(LABELS)
    if label == Label.EXPORT:
        return await export.run(call)
    subject, period = await _subject(call, label), read_period(call.text, call.now)
    if label == Label.CHECK and subject and (status := await completions.status(call, subject)):
        return Result(status)
    found = await entries(call, period, subject)
    if subject and not found:
        # "Wann ist morgen der Zahnarzt?" is best answered even if it is on another day.
        found = await entries(call, None, subject)
    if not found:
        key = "none_about" if subject else "none_then" if period else "none"
        return Result(say(f"reminders.{key}", text=subject))
    listed, display = replies.numbered_lines(call, [(one.id, one.line) for one in found])
    heading = "reminders.fitting" if subject else "reminders.then" if period else "reminders.all"
    return Result(Text.join((say(heading), listed)), display=display)


async def briefing(viewer: Viewer) -> Text:
    """Return the rest of the viewer's day, or nothing if it is empty."""
    today = start_of_day(viewer.now)
    found = await entries(viewer, (today, today + timedelta(days=1)))
    listed, _ = replies.numbered_lines(viewer, [(one.id, one.line) for one in found])
    return Text.join((viewer.language.say("reminders.your_day"), listed)) if found else Text()


async def entries(viewer: Viewer, period: Period | None, subject: str = "") -> list[Entry]:
    """Return the entries of the period and about the subject, as far as given, in their order."""
    found = _from_feeds(viewer, period, subject)
    for group, reminders in (await _visible(viewer)).items():
        chosen = about(reminders, subject) if subject else reminders
        for one in _within(chosen, *period) if period else chosen:
            line = replies.line(viewer, one, group)
            found.append(
                Entry(one.due, line, one.id or 0) if group is None else Entry(one.due, line)
            )
    return sorted(found, key=lambda entry: entry.start)


def _from_feeds(viewer: Viewer, period: Period | None, subject: str) -> list[Entry]:
    """Return the feeds' events of the period, or without one the next few."""
    start, end = period or (viewer.now, None)
    if end and end > viewer.now:
        start = max(start, viewer.now)
    events = islice(
        feed_events.events(viewer.feeds, subject, start, end), None if end else _NEXT_FEW
    )
    return [
        Entry(
            event.span(viewer.now.tzinfo)[0].timestamp(),
            # A year may hold thousands, of which most are only counted.
            feed_events.line(viewer, feed, event) if number < _MOST_WORDED else Text(),
        )
        for number, (feed, event) in enumerate(events)
    ]


async def _visible(viewer: Viewer) -> dict[str | None, list[Reminder]]:
    """Return this chat's pending reminders under None, and each group's under its title."""
    own = await store.pending(viewer.database, viewer.chat)
    visible: dict[str | None, list[Reminder]] = {None: own}
    chats = [] if viewer.group else await store.groups_with_pending(viewer.database)
    for group in await viewer.groups.joined_by(viewer.sender, chats) if chats else ():
        pending = await store.pending(viewer.database, group.chat)
        shared = (one for one in pending if not (one.is_briefing or one.feed or one in own))
        visible.setdefault(group.title, []).extend(shared)
    return visible


async def _subject(call: Call, label: str) -> str:
    subject = (await call.tagged(label)).joined("what")
    return subject if has_terms(subject) else ""


def _within(reminders: list[Reminder], start: datetime, end: datetime) -> list[Reminder]:
    """Return the reminders that fall into the period, a series at its first time there."""
    found = []
    for reminder in reminders:
        earliest = start - timedelta(seconds=reminder.length or 1)
        moment = reminder.schedule.after(earliest)
        if moment and moment < end and not (reminder.is_briefing or reminder.feed):
            found.append(replace(reminder, due=moment.timestamp()))
    return found
