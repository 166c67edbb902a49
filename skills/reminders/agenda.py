"""`reminders.list`: all pending reminders, those of a day or week, or when a named one is due."""

from dataclasses import replace
from datetime import datetime, timedelta

from skills.core.call import Call
from skills.core.skill import Proposal, Result, Support
from skills.language.reply import Text
from skills.language.times.parse import read_period
from skills.reminders import replies, store
from skills.reminders.arguments import Intent
from skills.reminders.select import has_terms, matching
from skills.reminders.store import Reminder


async def propose(call: Call) -> Proposal:
    subject = await _subject(call)
    if not subject:
        return Proposal()
    if not _about(await store.pending(call.database, call.chat), subject):
        return Proposal(support=Support.NONE, unanswered=True)
    return Proposal(call.language.say("reminders.action_when", text=subject), Support.MATCH)


async def run(call: Call) -> Result:
    say, pending = call.language.say, await store.pending(call.database, call.chat)
    subject, period = await _subject(call), read_period(call.text, call.now)
    found = _about(pending, subject) if subject else pending
    if subject and not found:
        return Result(say("reminders.none_about", text=subject))
    if period:
        # "Wann ist morgen der Zahnarzt?" is best answered even if it is on another day.
        found = _within(found, *period) or (found if subject else [])
    if not found:
        return Result(say("reminders.none_then" if period else "reminders.none"))
    listed, display = replies.numbered(call, found)
    heading = "reminders.fitting" if subject else "reminders.then" if period else "reminders.all"
    return Result(Text.join((say(heading), listed)), display=display)


async def _subject(call: Call) -> str:
    subject = (await call.tagged(Intent.LIST)).joined("what")
    return subject if has_terms(subject) else ""


def _about(reminders: list[Reminder], subject: str) -> list[Reminder]:
    # "Omas Geburtstag" is not "Opas Geburtstag", so half of the words are not enough.
    return matching(reminders, subject) or [
        r for r in reminders if matching([replace(r, text=subject)], r.text)
    ]


def _within(reminders: list[Reminder], start: datetime, end: datetime) -> list[Reminder]:
    """Return the reminders of the period in their order, a series at its first time there."""
    found = []
    for reminder in reminders:
        moment: datetime | None = reminder.moment
        if reminder.rule and reminder.moment < start:
            moment = reminder.schedule.after(start - timedelta(seconds=1))
        if moment and start <= moment < end:
            found.append(replies.at(reminder, moment) if reminder.rule else reminder)
    return sorted(found, key=lambda reminder: reminder.due)
