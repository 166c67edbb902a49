"""Sends a chat's own appointments and reminders as an iCalendar (.ics) file."""

import asyncio
import hashlib
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING

from skills.core.call import Call
from skills.core.skill import Proposal, Result
from skills.language.reply import File
from skills.language.times.schedule import between, plus, wall_of
from skills.reminders import store
from skills.reminders.store import Reminder

if TYPE_CHECKING:
    import icalendar

_YEARS_OF_ZONES = 20


async def propose(call: Call) -> Proposal:
    return Proposal(call.language.say("feeds.action_export"))


async def run(call: Call) -> Result:
    pending = await store.pending(call.database, call.chat)
    own = [one for one in pending if not (one.is_briefing or one.feed or one.delivered)]
    if not own:
        return Result(call.language.say("reminders.none"))
    file = File(f"gemerkt-{call.now:%Y-%m-%d}.ics", await asyncio.to_thread(_ics, own, call.now))
    return Result(call.language.say("feeds.exported", count=len(own)), file=file)


def _ics(reminders: Sequence[Reminder], now: datetime) -> str:
    import icalendar

    calendar = icalendar.Calendar()
    calendar.add("PRODID", "-//Gemerkt//EN")
    calendar.add("VERSION", "2.0")
    calendar.subcomponents = [event for one in reminders for event in _events(one)]
    calendar.add_missing_timezones(date(now.year - 1, 1, 1), date(now.year + _YEARS_OF_ZONES, 1, 1))
    return str(calendar.to_ical().decode())


def _events(reminder: Reminder) -> "Iterator[icalendar.Event]":
    import icalendar

    for number, (start, rrule, exdates) in enumerate(reminder.schedule.calendar_events()):
        event = icalendar.Event()
        # The same in each export, so that importing again updates an event.
        identity = f"{reminder.request} {reminder.id} {number}"
        event.add("UID", f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}@gemerkt")
        event.add("DTSTAMP", datetime.fromtimestamp(reminder.changed_at, UTC))
        event.add("SUMMARY", reminder.text)
        event.add("DTSTART", start)
        if reminder.length:
            event.add("DTEND", plus(start, timedelta(seconds=reminder.length)))
        if rrule:
            event.add("RRULE", icalendar.vRecur.from_ical(rrule))
        if exdates:
            event.add("EXDATE", list(exdates))
        for trigger in (*_lead_triggers(reminder), timedelta()):
            alarm = icalendar.Alarm()
            alarm.add("ACTION", "DISPLAY")
            alarm.add("DESCRIPTION", reminder.text)
            alarm.add("TRIGGER", trigger)
            event.add_component(alarm)
        yield event


def _lead_triggers(reminder: Reminder) -> Iterator[timedelta]:
    start = reminder.moment
    for lead in reminder.lead_times:
        # The days of an iCalendar duration count on the wall clock, as those of a lead time do.
        moment = lead.before(start)
        yield between(start, moment) if lead.minutes else wall_of(moment) - wall_of(start)
