"""Standing lead times for the events of calendar feeds: "immer am Abend vorher".

Each is a reminder whose `feed` is set, so it is listed, cancelled and delivered like any other.
It holds no dates of its own. Whenever its `send_at` comes, it looks into the feeds.
"""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from skills.core.call import Args, Call, Viewer
from skills.core.feeds import Event
from skills.core.skill import Ask, Result
from skills.language.reply import Text
from skills.language.times.schedule import instant
from skills.language.words import fold, shorten
from skills.reminders import feed_events, leads, replies, store
from skills.reminders.add import LONGEST_TEXT, MOST_PENDING
from skills.reminders.occurrences import FEED_RECHECK, planned
from skills.reminders.select import about, has_terms
from skills.reminders.store import ANY_FEED, Reminder

SUBJECT = "_feed"
"""The argument that holds the words for the events."""

# Events are in the order of their starts, and their lead times only nearly so.
_SLACK = timedelta(days=3).total_seconds()


class Outlook(NamedTuple):
    """What a standing lead time has to announce now, and its state if that is nothing."""

    due: list[Event]
    waiting: Reminder


def outlook(viewer: Viewer, reminder: Reminder) -> Outlook:
    """Find the events that are still ahead, and whose lead time has come since the last message."""
    now, zone, lead_times = viewer.now.timestamp(), ZoneInfo(reminder.zone), reminder.lead_times
    since = max(reminder.came_at or 0, reminder.changed_at)
    feeds = [feed for feed in viewer.feeds if reminder.feed in (ANY_FEED, feed.key)]
    subject = reminder.text if reminder.feed == ANY_FEED else ""
    due, starts, send_at = [], [], now + FEED_RECHECK
    for feed, event in feed_events.events(feeds, subject, viewer.now.astimezone(zone)):
        start, _ = event.span(zone)
        deadline = (start + timedelta(days=event.all_day)).timestamp()
        if deadline <= now:
            continue
        if event.all_day:
            start = instant(datetime.combine(start, feed.default_time), zone)
        starts.append(start.timestamp())
        moments = [lead.before(start).timestamp() for lead in lead_times]
        if min(moments, default=deadline) > now + _SLACK:
            break
        if any(since < moment <= now for moment in moments):
            due.append(event)
        send_at = min([send_at, *(moment for moment in moments if moment > now)])
    following = min(starts, default=reminder.due)
    return Outlook(due, replace(reminder, due=following, send_at=send_at, attempts=0))


def announcement(viewer: Viewer, events: list[Event]) -> Text:
    say, hidden = viewer.language.say, len(events) - replies.MOST_SHOWN
    lines = (
        say(
            "reminders.ahead",
            text=feed_events.title(viewer, one),
            when=feed_events.when(viewer, one),
        )
        for one in events[: replies.MOST_SHOWN]
    )
    return Text.join((*lines, say("reminders.more", count=hidden) if hidden > 0 else ""))


async def is_meant(call: Call, subject: str) -> bool:
    """Whether the words name events of a feed, and none of the chat's own appointments."""
    if not (call.feeds and has_terms(subject) and len(subject) <= LONGEST_TEXT):
        return False
    own = [one for one in await store.pending(call.database, call.chat) if not one.feed]
    return not about(own, subject) and any(feed_events.events(call.feeds, subject, call.now))


def understand(call: Call, args: Args) -> Args | Ask:
    said = str(args.get("value", call.text))
    if leads.read(said, brief=True):
        return {**args, "value": said}
    question = call.language.say("reminders.how_long_before", text=shorten(str(args[SUBJECT])))
    return Ask(question, "value", {key: one for key, one in args.items() if key != "value"})


async def run(call: Call) -> Result:
    """Save the lead time. It joins one that the chat has for the same words."""
    say, subject = call.language.say, str(call.args[SUBJECT])
    pending = await store.pending(call.database, call.chat)
    same = [
        one.id or 0
        for one in pending
        if one.feed and fold(one.text) == fold(subject) and one.request != call.request
    ]
    if not same and len(pending) >= MOST_PENDING:
        return Result(say("reminders.too_many", most=MOST_PENDING), failed=True)
    now = call.now.timestamp()
    new = Reminder(
        chat=call.chat,
        thread=call.thread,
        sender=call.sender,
        request=call.request,
        text=subject,
        due=now,
        send_at=None,
        changed_at=now,
        feed=ANY_FEED,
    )
    reminder = next(iter(await store.as_before(call, same)), new)
    added = leads.added(call, reminder, leads.read(str(call.args["value"]), brief=True))
    if isinstance(added, Text):
        return Result(added, failed=True)
    added = planned(outlook(call, replace(added, changed_at=now)).waiting, call.now)
    lines = [say("feeds.lead_set", text=added.text, leads=replies.spelled_leads(call, added.leads))]
    if following := next(feed_events.events(call.feeds, subject, call.now), None):
        lines.append(say("reminders.next", when=feed_events.line(call, *following)))
    return Result(Text.join(lines), partial(store.change, chat=call.chat, saved=[added]))
