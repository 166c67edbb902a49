"""Turns the coming events of an .ics file into a chat's own appointments."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from functools import partial

from skills.core.call import Call
from skills.core.feeds import Event
from skills.core.skill import Result
from skills.language.times.schedule import instant, plus
from skills.language.words import fold
from skills.reminders import leads, store
from skills.reminders.add import MOST_PENDING
from skills.reminders.occurrences import planned
from skills.reminders.store import Reminder

MOST_AT_ONCE = 50
_LONGEST = timedelta(days=366)


@dataclass(slots=True)
class Selection:
    """The soonest events that the chat does not have yet."""

    new: dict[Event, Reminder] = field(default_factory=dict)
    known: int = 0
    """How many were passed over because it has them."""
    has_more: bool = False


async def select(call: Call, events: Sequence[Event], default_time: time) -> Selection:
    pending = await store.pending(call.database, call.chat)
    usual_leads = await leads.default_of(call.database, call.sender)

    def choose() -> Selection:
        found = Selection()
        by_text: dict[str, list[Reminder]] = {}
        for one in pending:
            by_text.setdefault(fold(one.text), []).append(one)
        for event in events:
            new = _appointment(call, event, default_time, usual_leads)
            if new.due <= call.now.timestamp():
                continue
            namesakes = by_text.setdefault(fold(new.text), [])
            if any(_falls_on(one, new.moment) for one in namesakes):
                found.known += 1
            elif len(found.new) < MOST_AT_ONCE:
                found.new[event] = planned(leads.without(new, leads.passed(call, new)), call.now)
                namesakes.append(new)
            else:
                found.has_more = True
                break
        return found

    return await asyncio.to_thread(choose)


async def save(call: Call, events: Sequence[Event], default_time: time) -> Result:
    """Save the offered events, but for those that have passed or been added since."""
    say, new = call.language.say, list((await select(call, events, default_time)).new.values())
    if not new:
        return Result(say("import.nothing"))
    if await store.count_pending(call.database, call.chat) + len(new) > MOST_PENDING:
        return Result(say("reminders.too_many", most=MOST_PENDING), failed=True)
    write = partial(store.change, chat=call.chat, saved=new)
    return Result(say("import.done", count=len(new)), write)


def _appointment(call: Call, event: Event, default_time: time, usual_leads: str) -> Reminder:
    start, _ = event.span(call.now.tzinfo)
    if event.all_day:
        start = instant(datetime.combine(start.date(), default_time), call.now.tzinfo)
    return Reminder(
        chat=call.chat,
        thread=call.thread,
        sender=call.sender,
        request=call.request,
        text=event.title or call.language.say("import.untitled").plain,
        due=start.timestamp(),
        send_at=None,
        changed_at=call.now.timestamp(),
        zone=str(call.now.tzinfo),
        length=0 if event.all_day else min(event.end - event.start, _LONGEST.total_seconds()),
        leads=usual_leads,
    )


def _falls_on(reminder: Reminder, moment: datetime) -> bool:
    if not reminder.rule or reminder.due >= moment.timestamp():
        return reminder.due == moment.timestamp()
    following = reminder.schedule.after(plus(moment, -timedelta(seconds=1)))
    return following is not None and following.timestamp() == moment.timestamp()
