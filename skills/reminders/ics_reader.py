"""Reads the events of iCalendar (.ics) data in a process of its own, within limits.

One line of a recurrence rule can keep its library busy for hours. This way it cannot stall the bot.
"""

import asyncio
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import TYPE_CHECKING, NamedTuple

from skills.core.feeds import Event
from skills.documents.office import MAX_MEMORY_MEGABYTES, limit_process
from skills.documents.text import DocumentError, decode
from skills.language.words import shorten

if TYPE_CHECKING:
    import icalendar

MAX_BYTES = 10_000_000
MAX_SECONDS = 60
MAX_OCCURRENCES = 100_000
MAX_OF_A_SERIES = 5_000
PAST, FUTURE = timedelta(days=31), timedelta(days=2 * 365)
TOO_LARGE = f"is larger than the limit of {MAX_BYTES // 10**6} MB"

_LONGEST_TITLE = 200
# A later one could overflow in another zone.
_LATEST_END = datetime(9999, 1, 1, tzinfo=UTC).timestamp()
_TOO_OFTEN = {"SECONDLY", "MINUTELY"}


class Calendar(NamedTuple):
    """What was read of a calendar."""

    name: str
    events: list[Event]
    """Each occurrence, in the order of their starts."""
    left_out: int
    """How many events are damaged, or repeat too often."""


async def read_calendar(data: bytes, now: datetime) -> Calendar:
    """Return the occurrences from `PAST` before `now` to `FUTURE` after it.

    A time without a zone is taken in that of `now`. Raises `DocumentError`.
    """
    if len(data) > MAX_BYTES:
        raise DocumentError(TOO_LARGE)
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", f"import {__name__} as reader; reader.main()"),
        stdin=pipe,
        stdout=pipe,
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        async with asyncio.timeout(MAX_SECONDS):
            output, _ = await process.communicate(pickle.dumps((data, now)))
    except TimeoutError:
        raise DocumentError(f"takes over {MAX_SECONDS} seconds to read") from None
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        raise DocumentError(f"is damaged, or needs over {MAX_MEMORY_MEGABYTES} MB to read")
    result: Calendar | DocumentError = pickle.loads(output)
    if isinstance(result, DocumentError):
        raise result
    return result


def expand(data: bytes, now: datetime) -> Calendar:
    """Like `read_calendar`, but in this process and with no limit on time or memory."""
    calendars = _parse(data)
    events: set[Event] = set()
    left_out = 0
    for series in (series for calendar in calendars for series in _series_in(calendar)):
        try:
            events.update(_occurrences(series, now))
        except MemoryError:
            raise
        except Exception:  # The libraries raise errors of any type for a damaged event.
            left_out += 1
        if len(events) > MAX_OCCURRENCES:
            raise DocumentError(f"has over {MAX_OCCURRENCES:,} occurrences")
    if left_out and not events:
        raise DocumentError("has only events that are damaged or repeat too often")
    return Calendar(shorten(calendars[0].calendar_name or ""), sorted(events), left_out)


def _parse(data: bytes) -> "list[icalendar.Calendar]":
    import icalendar

    with suppress(DocumentError, ValueError):
        # Some programs fold a line in the middle of a character.
        text = decode(re.sub(rb"(?:\r\n?|\n)[ \t]", b"", data)).strip()
        if re.fullmatch(r"(?is)BEGIN:VCALENDAR.*END:VCALENDAR", text):
            lines = map(bytes.rstrip, text.encode().splitlines())
            return icalendar.Calendar.from_ical(b"\n".join(lines), multiple=True)
    raise DocumentError("is no iCalendar (.ics) file, or is damaged or cut off")


def _series_in(calendar: "icalendar.Calendar") -> "Iterator[icalendar.Calendar]":
    """Yield a calendar for each event and its exceptions, so that a damaged one spoils no other."""
    import icalendar

    groups: dict[object, list[icalendar.Event]] = {}
    versions = set()
    for number, event in enumerate(calendar.events):
        key: object = str(event.get("UID", number))
        if "RECURRENCE-ID" not in event:
            version = (key, str(event.get("SEQUENCE")))
            # Some programs give all their events the same UID.
            key = number if version in versions else key
            versions.add(version)
        groups.setdefault(key, []).append(event)
    for group in groups.values():
        series = icalendar.Calendar(calendar)
        series.subcomponents = list(group)
        yield series


def _occurrences(series: "icalendar.Calendar", now: datetime) -> list[Event]:
    import recurring_ical_events

    if any(_TOO_OFTEN & set(rule["FREQ"]) for one in series.events for rule in one.rrules):
        raise ValueError("repeats too often")
    found = recurring_ical_events.of(series).between(now - PAST, now + FUTURE)
    if len(found) > MAX_OF_A_SERIES:
        raise ValueError("repeats too often")
    events = []
    for details in found:
        if str(details.get("STATUS")).upper() != "CANCELLED":
            all_day = not isinstance(details["DTSTART"].dt, datetime)
            start, end = (
                _stamp(one, now.tzinfo) for one in (details["DTSTART"].dt, details["DTEND"].dt)
            )
            end = min(max(end, start + timedelta(days=all_day).total_seconds()), _LATEST_END)
            title = shorten(str(details.get("SUMMARY", "")), _LONGEST_TITLE)
            events.append(Event(start, end, title, all_day))
    return events


def _stamp(moment: date, zone: tzinfo | None) -> float:
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time(), UTC).timestamp()
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()


def main() -> None:
    limit_process(MAX_SECONDS)
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        pickle.dump(expand(*pickle.load(sys.stdin.buffer)), output)
    except DocumentError as error:
        pickle.dump(error, output)
    output.flush()
