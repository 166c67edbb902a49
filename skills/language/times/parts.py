"""What the words say, before it is held against a calendar."""

from dataclasses import dataclass, fields
from enum import Enum
from operator import attrgetter
from typing import Any, Self

from skills.language.times.result import Problem, UnclearError


class Daypart(Enum):
    """The values are the hours that they mean on their own."""

    MORNING = 8
    FORENOON = 10
    NOON = 12
    AFTERNOON = 15
    EVENING = 19
    NIGHT = 22


@dataclass(frozen=True, slots=True)
class Clock:
    hour: int
    """24 is the end of the day."""
    minute: int = 0
    literal: bool = False
    """As in 03:00 and 3 am, which cannot mean the other half of the day."""
    formal: bool = False
    """As in "9 Uhr", which leans towards the 24-hour clock."""
    digital: bool = False
    """As in a German "5:30", which leans further."""

    @property
    def is_open(self) -> bool:
        """Whether it could be in either half of the day."""
        return not self.literal and self.hour <= 12


@dataclass(frozen=True, slots=True)
class Duration:
    """Months and days are counted on the calendar, seconds as they elapse."""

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
    """`None` is what was not said."""

    clock: Clock | None = None
    daypart: Daypart | None = None
    overnight: bool | None = None
    """In "Freitag Nacht", the small hours are Saturday's."""

    relative: int | None = None
    """Days from today."""
    weekdays: frozenset[int] | None = None
    this: bool | None = None
    """Whether the weekday may be today."""
    weekend: bool | None = None
    nth: int | None = None
    """Which of the month's `weekdays`."""
    day: int | None = None
    month: int | None = None
    year: int | None = None
    swappable: bool | None = None
    """An English "3/4" may have its month first, unless a weekday confirms it."""
    weeks_ahead: int | None = None
    months_ahead: int | None = None
    years_ahead: int | None = None
    offset: Duration | None = None
    """From now."""
    beyond: Duration | None = None
    """From the weekday, as in "Freitag in einer Woche"."""

    repeats: bool | None = None
    every: Duration | None = None
    start: "Parts | None" = None
    """The day after "ab"."""
    shift: Duration | None = None

    problem: Problem | None = None
    limits: bool | None = None
    """An end or an exception. It concerns a recurrence wherever in the text it stands."""

    def __bool__(self) -> bool:
        return bool(self._said())

    def __or__(self, other: "Parts") -> Self:
        """What both say. Where they differ, `other` counts."""
        return type(self)(**self._said() | other._said())

    def __and__(self, other: "Parts") -> Self:
        """What both say. They must agree."""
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

    @property
    def has_day(self) -> bool:
        return self.says(*DAY_FIELDS, *REPEAT_FIELDS)

    @property
    def is_elapsed(self) -> bool:
        """Whether it is counted in minutes or hours, and so needs no time of day."""
        return any(length and length.seconds for length in (self.offset, self.every))

    @property
    def is_complete(self) -> bool:
        return self.is_elapsed or (self.has_day and self.clock is not None)

    def _said(self) -> dict[str, Any]:
        pairs = zip(_FIELDS, _values(self), strict=True)
        return {name: value for name, value in pairs if value is not None}


_FIELDS = tuple(field.name for field in fields(Parts))
_values = attrgetter(*_FIELDS)
HOUR_FIELDS = ("clock", "daypart", "overnight")
PERIOD_FIELDS = ("month", "year", "weeks_ahead", "months_ahead", "years_ahead")
DAY_FIELDS = (
    *("relative", "weekdays", "this", "weekend", "nth", "day", "swappable", "offset", "beyond"),
    *PERIOD_FIELDS,
)
REPEAT_FIELDS = ("repeats", "every", "start")

PARTIAL = Parts(problem=Problem.PARTIAL)
CONFLICT = Parts(problem=Problem.CONFLICT)
ZONE = Parts(problem=Problem.ZONE)
IMPOSSIBLE = Parts(problem=Problem.IMPOSSIBLE)
LIMIT = Parts(problem=Problem.PARTIAL, limits=True)
