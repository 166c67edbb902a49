"""Schedules, their recurrence rules, and arithmetic on wall-clock times and instants.

Python compares and subtracts two datetimes of one zone by their wall clocks, which is wrong
across a change of daylight saving. So instants are compared in UTC.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from enum import StrEnum
from typing import Self
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr

LAST = -1
SHORTEST_MONTH = 28
WORKDAYS = (0, 1, 2, 3, 4)
WEEKEND = (5, 6)
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_RULE = re.compile(r"DTSTART;TZID=(?P<zone>.+):(?P<start>\d{8}T\d{6})\nRRULE:(?P<rrule>.+)")


class Unit(StrEnum):
    """The unit of a recurrence. The values are RRULE's frequencies."""

    MINUTE = "MINUTELY"
    HOUR = "HOURLY"
    DAY = "DAILY"
    WEEK = "WEEKLY"
    MONTH = "MONTHLY"
    YEAR = "YEARLY"


_SECONDS = {Unit.MINUTE: 60, Unit.HOUR: 3600}
_DAYS = {Unit.DAY: 1, Unit.WEEK: 7}
_MONTHS = {Unit.MONTH: 1, Unit.YEAR: 12}


@dataclass(frozen=True, slots=True)
class Recurrence:
    """How a series repeats: the subset of an iCalendar RRULE that the bot supports."""

    unit: Unit
    interval: int = 1
    weekdays: tuple[int, ...] = ()
    """Monday is 0."""
    nth: int | None = None
    """Which occurrence of `weekdays` in the month: 1 to 4, or `LAST`."""
    day: int | None = None
    """The day of the month, or `LAST`. A month that is too short uses its last day."""
    month: int | None = None
    earlier_days: tuple[int, ...] = ()
    """Further days of the month. With them, `day` is one that every month has."""

    @classmethod
    def parse(cls, rrule: str) -> Self:
        """Parse an RRULE string as written by `rrule`."""
        fields = dict(field.split("=") for field in rrule.split(";"))
        weekdays = tuple(map(_WEEKDAYS.index, filter(None, fields.get("BYDAY", "").split(","))))
        days = tuple(map(int, filter(None, fields.get("BYMONTHDAY", "").split(","))))
        return cls(
            Unit(fields["FREQ"]),
            int(fields.get("INTERVAL", 1)),
            weekdays,
            nth=int(fields["BYSETPOS"]) if weekdays and "BYSETPOS" in fields else None,
            day=days[-1] if days else None,
            month=int(fields["BYMONTH"]) if "BYMONTH" in fields else None,
            earlier_days=() if "BYSETPOS" in fields else days[:-1],
        )

    @property
    def rrule(self) -> str:
        fields = {
            "FREQ": self.unit,
            "INTERVAL": self.interval if self.interval > 1 else None,
            "BYMONTH": self.month,
            "BYDAY": ",".join(_WEEKDAYS[weekday] for weekday in self.weekdays),
            "BYMONTHDAY": self.day and ",".join(map(str, (*self.earlier_days, self.day))),
            "BYSETPOS": self.nth,
        }
        if self.day and self.day > SHORTEST_MONTH:
            # BYMONTHDAY=31 alone would skip the short months.
            days = range(SHORTEST_MONTH, self.day + 1)
            fields |= {"BYMONTHDAY": ",".join(map(str, days)), "BYSETPOS": LAST}
        return ";".join(f"{name}={value}" for name, value in fields.items() if value)

    @property
    def elapsed(self) -> timedelta | None:
        """The interval, if it is counted in elapsed time rather than on the calendar."""
        seconds = _SECONDS.get(self.unit)
        return timedelta(seconds=seconds * self.interval) if seconds else None

    def walls(self, start: datetime, near: datetime) -> Iterator[datetime]:
        """Return the wall-clock times of a series, beginning some time before `near`."""
        return iter(rrulestr(self.rrule, dtstart=self._restart(start, near)))

    def _restart(self, start: datetime, near: datetime) -> datetime:
        """Return a later start for the same series, since rrule iterates over every occurrence."""
        if self.unit in _DAYS:
            step = _DAYS[self.unit] * self.interval
            return start + timedelta(days=max((near - start).days // step - 1, 0) * step)
        step = _MONTHS[self.unit] * self.interval
        months = (near.year - start.year) * 12 + near.month - start.month
        return start + relativedelta(months=max(months // step - 2, 0) * step)


@dataclass(frozen=True, slots=True)
class Schedule:
    """When something is due: its first occurrence and, for a series, its rule."""

    first: datetime
    """The first occurrence, as an aware datetime in the schedule's zone."""
    rule: str = ""
    """Empty for a one-off. Otherwise two lines of iCalendar, which are stored as they are:

        DTSTART;TZID=Europe/Berlin:20260330T080000
        RRULE:FREQ=WEEKLY;BYDAY=MO
    """

    @classmethod
    def parse(cls, first: datetime, rule: str) -> Self:
        """Restore a stored schedule. `first` may be any occurrence; it takes the rule's zone."""
        return cls(first.astimezone(ZoneInfo(_field(rule, "zone"))) if rule else first, rule)

    @classmethod
    def repeating(cls, recurrence: Recurrence, start: datetime, zone: tzinfo | None) -> Self:
        """Create a series. `start` is its first wall-clock time, even if the clock skips it."""
        rule = f"DTSTART;TZID={zone}:{start:%Y%m%dT%H%M%S}\nRRULE:{recurrence.rrule}"
        return cls(instant(start, zone), rule)

    @property
    def recurrence(self) -> Recurrence | None:
        return Recurrence.parse(_field(self.rule, "rrule")) if self.rule else None

    @property
    def start(self) -> datetime:
        """The wall-clock time at which the schedule began."""
        if not self.rule:
            return wall_of(self.first)
        return datetime.fromisoformat(_field(self.rule, "start"))

    def after(self, moment: datetime) -> datetime | None:
        """Return the next occurrence strictly after this moment, if there is one."""
        if is_after(self.first, moment):
            return self.first
        if not (recurrence := self.recurrence):
            return None
        zone = self.first.tzinfo
        if step := recurrence.elapsed:
            start = instant(self.start, zone)
            return plus(start, (between(start, moment) // step + 1) * step)
        walls = recurrence.walls(self.start, near=wall_of(moment.astimezone(zone)))
        instants = (instant(wall, zone) for wall in walls)
        return next((due for due in instants if is_after(due, moment)), None)


def _field(rule: str, name: str) -> str:
    if not (match := _RULE.fullmatch(rule)):
        raise ValueError(f"not a rule: {rule!r}")
    return match[name]


def wall_of(moment: datetime) -> datetime:
    return moment.replace(tzinfo=None, fold=0)


def instant(wall: datetime, zone: tzinfo | None) -> datetime:
    """Return the instant of a wall-clock time in a zone.

    A time that daylight saving skips moves forward by the gap. Of a time that occurs twice, the
    first is returned.
    """
    return wall.replace(tzinfo=zone, fold=0).astimezone(UTC).astimezone(zone)


def is_skipped(wall: datetime, zone: tzinfo | None) -> bool:
    return wall_of(instant(wall, zone)) != wall


def is_repeated(wall: datetime, zone: tzinfo | None) -> bool:
    first, second = (wall.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    return between(first, second) > timedelta()


def between(start: datetime, end: datetime) -> timedelta:
    return end.astimezone(UTC) - start.astimezone(UTC)


def is_after(moment: datetime, other: datetime) -> bool:
    return between(other, moment) > timedelta()


def plus(moment: datetime, elapsed: timedelta) -> datetime:
    return (moment.astimezone(UTC) + elapsed).astimezone(moment.tzinfo)
