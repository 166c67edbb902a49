"""Schedules, their recurrence rules, and arithmetic on wall-clock times and instants.

Python compares and subtracts two datetimes of one zone by their wall clocks, which is wrong
across a change of daylight saving. So instants are compared in UTC.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta, tzinfo
from enum import StrEnum
from itertools import islice
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr

LAST = -1
SHORTEST_MONTH = 28
WORKDAYS = (0, 1, 2, 3, 4)
WEEKEND = (5, 6)
EVERY_DAY = (*WORKDAYS, *WEEKEND)
END_OF_DAY = time(23, 59, 59)
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_RULE = re.compile(
    r"DTSTART;TZID=(?P<zone>.+):(?P<start>\d{8}T\d{6})"
    r"\nRRULE:(?P<rrule>.+?)(?:;UNTIL=(?P<until>\d{8}T\d{6}Z))?"
    r"(?:\nX-TIMES:(?P<times>.+))?(?:\nX-PAUSES:(?P<pauses>.+))?"
)
_MOST_WEEKS = 53
_MOST_EXDATES = 5000
_TICK = timedelta(microseconds=1)
Period = tuple[datetime, datetime]
"""A start and an exclusive end."""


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
    parity: int | None = None
    """Limits a weekly series to odd (1) or even (0) ISO calendar weeks."""

    @classmethod
    def parse(cls, rrule: str) -> Self:
        """Parse an RRULE string as written by `rrule`."""
        fields = dict(field.split("=") for field in rrule.split(";"))
        weekdays = tuple(map(_WEEKDAYS.index, filter(None, fields.get("BYDAY", "").split(","))))
        days = tuple(map(int, filter(None, fields.get("BYMONTHDAY", "").split(","))))
        if weeks := fields.get("BYWEEKNO"):
            return cls(Unit.WEEK, weekdays=weekdays, parity=int(weeks.partition(",")[0]) % 2)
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
        if self.parity is not None:
            # INTERVAL=2 would change sides after a year with 53 weeks.
            weeks = range(2 - self.parity, _MOST_WEEKS + 1, 2)
            fields |= {"FREQ": Unit.YEAR, "BYWEEKNO": ",".join(map(str, weeks))}
        return ";".join(f"{name}={value}" for name, value in fields.items() if value)

    @property
    def elapsed(self) -> timedelta | None:
        """The interval, if it is counted in elapsed time rather than on the calendar."""
        seconds = _SECONDS.get(self.unit)
        return timedelta(seconds=seconds * self.interval) if seconds else None

    def walls(self, start: datetime, near: datetime) -> Iterator[datetime]:
        """Return the wall-clock times of a series, beginning some time before `near`."""
        walls = rrulestr(replace(self, parity=None).rrule, dtstart=self._restart(start, near))
        return (wall for wall in walls if self.parity in (None, wall.isocalendar().week % 2))

    def _restart(self, start: datetime, near: datetime) -> datetime:
        """Return a later start for the same series, since rrule iterates over every occurrence."""
        if self.unit in _DAYS:
            step = _DAYS[self.unit] * self.interval
            return start + timedelta(days=max((near - start).days // step - 1, 0) * step)
        step = _MONTHS[self.unit] * self.interval
        months = (near.year - start.year) * 12 + near.month - start.month
        return start + relativedelta(months=max(months // step - 2, 0) * step)


class CalendarEvent(NamedTuple):
    """The values of DTSTART, RRULE and EXDATE for one iCalendar event."""

    start: datetime
    rrule: str = ""
    exdates: tuple[datetime, ...] = ()


@dataclass(frozen=True, slots=True)
class Schedule:
    """When something is due: its first occurrence and, for a series, its rule."""

    first: datetime
    """The first occurrence, as an aware datetime in the schedule's zone."""
    rule: str = ""
    """Empty for a one-off. Otherwise lines of iCalendar, which are stored as they are:

        DTSTART;TZID=Europe/Berlin:20260330T080000
        RRULE:FREQ=WEEKLY;BYDAY=MO;UNTIL=20260930T215959Z
        X-TIMES:080000,203000
        X-PAUSES:20260802T220000Z/20260817T220000Z

    The last two are optional. They hold what one RRULE cannot say.
    """

    @classmethod
    def parse(cls, first: datetime, rule: str) -> Self:
        """Restore a stored schedule. `first` may be any occurrence; it takes the rule's zone."""
        return cls(first.astimezone(ZoneInfo(_field(rule, "zone"))) if rule else first, rule)

    @classmethod
    def repeating(
        cls,
        recurrence: Recurrence,
        start: datetime,
        zone: tzinfo | None,
        times: tuple[time, ...] = (),
    ) -> Self:
        """Create a series. `start` is its first wall-clock time, even if the clock skips it."""
        rule = f"DTSTART;TZID={zone}:{start:%Y%m%dT%H%M%S}\nRRULE:{recurrence.rrule}"
        if len(times) > 1:
            rule += "\nX-TIMES:" + ",".join(f"{one:%H%M%S}" for one in sorted(times))
        return cls(instant(start, zone), rule)

    @classmethod
    def yearly(cls, moment: datetime, now: datetime | None = None) -> Self:
        """Create a series on this day and hour that begins at `moment`, or next after `now`.

        29 February falls on the 28th in other years.
        """
        recurrence = Recurrence(Unit.YEAR, day=moment.day, month=moment.month)
        start = wall_of(moment)
        if now:
            walls = recurrence.walls(start.replace(year=now.year - 1, day=1), wall_of(now))
            start = next(wall for wall in walls if is_after(instant(wall, moment.tzinfo), now))
        return cls.repeating(recurrence, start, moment.tzinfo)

    @property
    def recurrence(self) -> Recurrence | None:
        return Recurrence.parse(_field(self.rule, "rrule")) if self.rule else None

    @property
    def start(self) -> datetime:
        """The wall-clock time at which the schedule began."""
        if not self.rule:
            return wall_of(self.first)
        return datetime.fromisoformat(_field(self.rule, "start"))

    @property
    def times(self) -> tuple[time, ...]:
        """The times of day, in order, of a series that has several. Otherwise empty."""
        return tuple(map(time.fromisoformat, self._values("times")))

    @property
    def until(self) -> datetime | None:
        """The last moment at which the series may be due, if it ends."""
        return next(map(self._local, self._values("until")), None)

    @property
    def pauses(self) -> tuple[Period, ...]:
        """The periods without occurrences, in order."""
        ends = (pause.split("/") for pause in self._values("pauses"))
        return tuple((self._local(start), self._local(end)) for start, end in ends)

    def after(self, moment: datetime) -> datetime | None:
        """Return the next occurrence strictly after this moment, if there is one."""
        return self.first if is_after(self.first, moment) else self._by_rule(moment)

    def within(self, start: datetime, end: datetime) -> Iterator[datetime]:
        """Yield the occurrences from `start` to just before `end`. None precedes `first`."""
        due = self.after(plus(start, -_TICK))
        while due and is_after(end, due):
            yield due
            due = self.after(due)

    def last_by(self, moment: datetime) -> datetime | None:
        """Return the last occurrence of the 24 hours up to and including this moment, if any."""
        recent = self.within(plus(moment, -timedelta(days=1)), plus(moment, _TICK))
        return max(recent, key=datetime.timestamp, default=None)

    def limited(self, until: datetime | None, pauses: tuple[Period, ...]) -> Self:
        """Return the series with this end and these pauses. Raise ValueError if nothing remains."""
        rule = self.rule[: _match(self.rule).end("rrule")]
        if until:
            rule += f";UNTIL={_stamp(until)}"
        if times := _field(self.rule, "times"):
            rule += f"\nX-TIMES:{times}"
        if pauses:
            rule += "\nX-PAUSES:" + ",".join(f"{_stamp(a)}/{_stamp(b)}" for a, b in pauses)
        first = replace(self, rule=rule)._allowed(self.first)
        if not first:
            raise ValueError("no occurrence remains")
        return replace(self, first=first, rule=rule)

    def paused(self, start: datetime, end: datetime) -> Self:
        """Return the schedule with no occurrence from `start` up to, but not including, `end`.

        Pauses that overlap are joined. Raise ValueError if nothing remains.
        """
        if not is_after(end, start):
            raise ValueError("a pause must end after its start")
        if not self.rule:
            if any(self.within(start, end)):
                raise ValueError("no occurrence remains")
            return self
        pauses: list[Period] = []
        for begin, stop in sorted((*self.pauses, (start, end)), key=lambda one: one[0].timestamp()):
            if pauses and not is_after(begin, pauses[-1][1]):
                begin, earlier = pauses.pop()
                stop = max(stop, earlier, key=datetime.timestamp)
            pauses.append((begin, stop))
        return self.limited(self.until, tuple(pauses))

    def resumed(self, now: datetime | None = None) -> Self:
        """Return the schedule without pauses. Given `now`, `first` may move back into one."""
        if not self.pauses:
            return self
        whole = self.limited(self.until, ())
        due = now and whole._by_rule(now)
        if due and is_after(self.first, due) and self._allowed(due) != due:
            return replace(whole, first=due)
        return whole

    def calendar_events(self) -> list[CalendarEvent]:
        """Return the schedule from `first` on as iCalendar events, one for each time of day.

        Each lists at most 5,000 paused occurrences.
        """
        if not (recurrence := self.recurrence):
            return [CalendarEvent(self.first)]
        rrule = recurrence.rrule + (f";UNTIL={_stamp(self.until)}" if self.until else "")
        # An RRULE counts on the wall clock of its start, and only that of UTC shows elapsed time.
        zone = UTC if recurrence.elapsed else self.first.tzinfo
        events = []
        for clock in self.times or (self.start.time(),):
            wall = datetime.combine(self.start, clock)
            one = self.repeating(recurrence, wall, self.first.tzinfo)
            start = one.after(plus(self.first, -_TICK))
            if not start or (self.until and is_after(start, self.until)):
                continue
            paused = (
                due for pause in self.pauses for due in replace(one, first=start).within(*pause)
            )
            start, *exdates = (
                due.astimezone(zone) if zone is UTC else datetime.combine(due, clock, zone)
                for due in (start, *islice(paused, _MOST_EXDATES))
            )
            events.append(CalendarEvent(start, rrule, tuple(exdates)))
        return events

    def _by_rule(self, moment: datetime) -> datetime | None:
        """Return the rule's next occurrence after this moment, whatever `first` is."""
        return self._allowed(self._unlimited(moment))

    def _allowed(self, due: datetime | None) -> datetime | None:
        """Return this occurrence, the next one if it is paused, or None past the end."""
        for start, end in self.pauses:
            if due and not is_after(start, due) and is_after(end, due):
                due = self._unlimited(plus(end, -_TICK))
        until = self.until
        return None if due and until and is_after(due, until) else due

    def _unlimited(self, moment: datetime) -> datetime | None:
        """Return the rule's next occurrence after this moment, ignoring its end and pauses."""
        if not (recurrence := self.recurrence):
            return None
        zone, start = self.first.tzinfo, self.start
        if step := recurrence.elapsed:
            origin = instant(start, zone)
            return plus(origin, max(between(origin, moment) // step + 1, 0) * step)
        times = self.times or (start.time(),)
        for day in recurrence.walls(start, near=wall_of(moment.astimezone(zone))):
            walls = (datetime.combine(day, clock) for clock in times)
            instants = (instant(wall, zone) for wall in walls if wall >= start)
            if later := [due for due in instants if is_after(due, moment)]:
                return min(later, key=datetime.timestamp)
        return None

    def _values(self, name: str) -> list[str]:
        values = self.rule and _field(self.rule, name)
        return values.split(",") if values else []

    def _local(self, stamp: str) -> datetime:
        return datetime.fromisoformat(stamp).astimezone(self.first.tzinfo)


def _match(rule: str) -> re.Match[str]:
    if not (match := _RULE.fullmatch(rule)):
        raise ValueError(f"not a rule: {rule!r}")
    return match


def _field(rule: str, name: str) -> str:
    return _match(rule)[name] or ""


def _stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}"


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
