"""How something repeats, and its RRULE (RFC 5545)."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Self

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr

LAST = -1
SHORTEST_MONTH = 28
WORKDAYS = (0, 1, 2, 3, 4)
WEEKEND = (5, 6)

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")


class Unit(StrEnum):
    """The values are RRULE's frequencies."""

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
    unit: Unit
    interval: int = 1
    weekdays: tuple[int, ...] = ()
    """Monday is 0."""
    nth: int | None = None
    """Which of the month's `weekdays`: 1 to 4, or `LAST`."""
    day: int | None = None
    """Of the month, or `LAST`. In a month that is too short for it, the last day."""
    month: int | None = None

    @classmethod
    def parse(cls, rrule: str) -> Self:
        """The inverse of `rrule`."""
        fields = dict(field.split("=") for field in rrule.split(";"))
        weekdays = tuple(map(_WEEKDAYS.index, filter(None, fields.get("BYDAY", "").split(","))))
        return cls(
            Unit(fields["FREQ"]),
            int(fields.get("INTERVAL", 1)),
            weekdays,
            nth=int(fields["BYSETPOS"]) if weekdays and "BYSETPOS" in fields else None,
            day=int(fields["BYMONTHDAY"].split(",")[-1]) if "BYMONTHDAY" in fields else None,
            month=int(fields["BYMONTH"]) if "BYMONTH" in fields else None,
        )

    @property
    def rrule(self) -> str:
        fields = {
            "FREQ": self.unit,
            "INTERVAL": self.interval if self.interval > 1 else None,
            "BYMONTH": self.month,
            "BYDAY": ",".join(_WEEKDAYS[weekday] for weekday in self.weekdays),
            "BYMONTHDAY": self.day,
            "BYSETPOS": self.nth,
        }
        if self.day and self.day > SHORTEST_MONTH:
            # BYMONTHDAY=31 alone would skip the short months.
            days = range(SHORTEST_MONTH, self.day + 1)
            fields |= {"BYMONTHDAY": ",".join(map(str, days)), "BYSETPOS": LAST}
        return ";".join(f"{name}={value}" for name, value in fields.items() if value)

    @property
    def elapsed(self) -> timedelta | None:
        """The step, if it is counted in elapsed time rather than on the calendar."""
        seconds = _SECONDS.get(self.unit)
        return timedelta(seconds=seconds * self.interval) if seconds else None

    def walls(self, start: datetime, near: datetime) -> Iterator[datetime]:
        """The wall-clock times of a series, from some time before `near` on."""
        return iter(rrulestr(self.rrule, dtstart=self._restart(start, near)))

    def _restart(self, start: datetime, near: datetime) -> datetime:
        """A later start of the same series, since rrule walks through every occurrence."""
        if self.unit in _DAYS:
            step = _DAYS[self.unit] * self.interval
            return start + timedelta(days=max((near - start).days // step - 1, 0) * step)
        step = _MONTHS[self.unit] * self.interval
        months = (near.year - start.year) * 12 + near.month - start.month
        return start + relativedelta(months=max(months // step - 2, 0) * step)
