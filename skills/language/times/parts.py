"""The parts of a time expression, such as hour, day and interval, before they become a date."""

from dataclasses import dataclass, fields
from enum import Enum
from operator import attrgetter
from typing import Any, Self

from skills.language.times.result import Problem, UnclearError


class Daypart(Enum):
    """A part of the day. Its value is the hour that is meant if no other is given."""

    MORNING = 8
    FORENOON = 10
    NOON = 12
    AFTERNOON = 15
    EVENING = 19
    NIGHT = 22


@dataclass(frozen=True, slots=True)
class Clock:
    """A time of day as it was written, which may be on the 12-hour or the 24-hour clock."""

    hour: int
    """24 is the end of the day."""
    minute: int = 0
    literal: bool = False
    """Whether the half of the day is certain, as in 03:00 and 3 am."""
    formal: bool = False
    """Whether it is written like "9 Uhr", which suggests the 24-hour clock."""
    digital: bool = False
    """Whether it is written like a German "5:30", which suggests the 24-hour clock even more."""

    @property
    def is_open(self) -> bool:
        """Whether the hour could be either a.m. or p.m."""
        return not self.literal and self.hour <= 12


@dataclass(frozen=True, slots=True)
class Duration:
    """A length of time. Months and days are counted on the calendar, seconds as elapsed time."""

    months: int = 0
    days: int = 0
    seconds: int = 0

    def __add__(self, other: "Duration") -> "Duration":
        return Duration(
            self.months + other.months, self.days + other.days, self.seconds + other.seconds
        )

    def __mul__(self, count: int) -> "Duration":
        return Duration(self.months * count, self.days * count, self.seconds * count)

    def __neg__(self) -> "Duration":
        return self * -1


MINUTE, HOUR = Duration(seconds=60), Duration(seconds=3600)
DAY, WEEK = Duration(days=1), Duration(days=7)
MONTH, YEAR = Duration(months=1), Duration(months=12)


@dataclass(frozen=True, slots=True)
class Parts:
    """Everything that a time expression states. A field is None if it was not stated."""

    clock: Clock | None = None
    daypart: Daypart | None = None
    overnight: bool | None = None
    """Whether hours after midnight fall on the next day: in "Freitag Nacht", on Saturday."""
    further_hours: "tuple[Parts, ...] | None" = None
    """The other times of a series' day: the evening in "morgens und abends"."""

    upcoming: bool | None = None
    """Whether the hour is still to come today, as in "nachher um 8"."""
    ranged: bool | None = None
    """Whether this is the start of a span, as in "von 9 bis 12"."""
    last_day: int | None = None
    """The end of a span within a month."""
    end: "Parts | None" = None
    """The day or hour at which any other span ends."""
    lasting: Duration | None = None
    """How long a series runs or, in hours and minutes, how long an appointment takes."""

    relative: int | None = None
    """Days from today."""
    weekdays: frozenset[int] | None = None
    this: bool | None = None
    """Whether the weekday may be today. False for "nächstes Wochenende"."""
    weekend: bool | None = None
    nth: int | None = None
    """Which occurrence of `weekdays` in the month is meant."""
    day: int | None = None
    earlier_days: tuple[int, ...] | None = None
    """Further days of a monthly series: the 1st in "am 1. und 15."."""
    month: int | None = None
    year: int | None = None
    holiday: str | None = None
    """A key of `feasts.feast_day`."""
    swappable: bool | None = None
    """Whether day and month may be swapped, as in an English "3/4". A weekday can settle it."""
    weeks_ahead: int | None = None
    months_ahead: int | None = None
    years_ahead: int | None = None
    offset: Duration | None = None
    """The distance from now."""
    beyond: Duration | None = None
    """The distance from the weekday, as in "Freitag in einer Woche"."""

    repeats: bool | None = None
    every: Duration | None = None
    start: "Parts | None" = None
    """The first day, as in "ab Montag"."""
    until: "Parts | None" = None
    """The last day of a series."""
    count: int | None = None
    """The number of occurrences in all."""
    per_day: int | None = None
    parity: int | None = None
    """1 for odd calendar weeks, 0 for even ones."""
    shift: Duration | None = None

    problem: Problem | None = None
    limits: bool | None = None
    """Whether this is an end or an exception. It applies to a recurrence anywhere in the text."""

    def __bool__(self) -> bool:
        return bool(self._said())

    def __or__(self, other: "Parts") -> Self:
        """Merge two sets of parts. Where they differ, `other` wins."""
        return type(self)(**self._said() | other._said())

    def __and__(self, other: "Parts") -> Self:
        """Merge two sets of parts, uniting their weekdays. Raise `UnclearError` on a conflict."""
        said = other._said()
        if self.weekdays and other.weekdays:
            said["weekdays"] = self.weekdays | other.weekdays
        if self.start and other.start:
            said["start"] = self.start & other.start
        if set(self.differences(other)) - {"weekdays", "start"}:
            raise UnclearError(self.problem or other.problem or Problem.CONFLICT)
        return type(self)(**self._said() | said)

    def differences(self, other: "Parts") -> list[str]:
        said = other._said().items()
        return [name for name, value in said if getattr(self, name) not in (None, value)]

    def only(self, *names: str) -> "Parts":
        return Parts(**{name: getattr(self, name) for name in names})

    def without(self, *names: str) -> Self:
        return type(self)(**self._said() | dict.fromkeys(names))

    def says(self, *names: str) -> bool:
        return any(getattr(self, name) is not None for name in names)

    def first_weekday(self) -> Self:
        """Return the parts with only the first of a range of weekdays: Friday for "Fr bis Mo"."""
        days = self.weekdays or frozenset()
        first = min((day for day in days if (day - 1) % 7 not in days), default=0)
        return self | Parts(weekdays=frozenset({first}))

    @property
    def has_day(self) -> bool:
        return self.says(*DAY_FIELDS, *REPEAT_FIELDS)

    @property
    def is_elapsed(self) -> bool:
        """Whether the offset or interval is in minutes or hours, and so needs no time of day."""
        return any(length and length.seconds for length in (self.offset, self.every))

    @property
    def is_complete(self) -> bool:
        return self.is_elapsed or (self.has_day and self.clock is not None)

    def _said(self) -> dict[str, Any]:
        pairs = zip(_FIELDS, _values(self), strict=True)
        return {name: value for name, value in pairs if value is not None}


_FIELDS = tuple(field.name for field in fields(Parts))
_values = attrgetter(*_FIELDS)
HOUR_FIELDS = ("clock", "daypart", "overnight", "further_hours")
PERIOD_FIELDS = ("month", "year", "weeks_ahead", "months_ahead", "years_ahead")
DAY_FIELDS = (
    *("relative", "weekdays", "this", "weekend", "nth", "day", "swappable", "offset", "beyond"),
    *("earlier_days", "holiday", *PERIOD_FIELDS),
)
REPEAT_FIELDS = ("repeats", "every", "start")
END_FIELDS = ("until", "lasting", "count")
SERIES_FIELDS = (*END_FIELDS, "per_day", "parity")

PARTIAL = Parts(problem=Problem.PARTIAL)
CONFLICT = Parts(problem=Problem.CONFLICT)
ZONE = Parts(problem=Problem.ZONE)
IMPOSSIBLE = Parts(problem=Problem.IMPOSSIBLE)
LEAD = Parts(problem=Problem.LEAD)
LIMIT = Parts(problem=Problem.PARTIAL, limits=True)
