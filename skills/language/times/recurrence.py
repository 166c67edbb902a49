"""Finds how the parts of a time expression repeat, and when their series ends."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from skills.language.times.days import MOST_YEARS, check_reach, first_day, last_day, moved
from skills.language.times.parts import (
    DAY,
    DAY_FIELDS,
    END_FIELDS,
    HOUR,
    MINUTE,
    MONTH,
    WEEK,
    YEAR,
    Duration,
    Parts,
)
from skills.language.times.result import Problem, UnclearError
from skills.language.times.schedule import (
    END_OF_DAY,
    EVERY_DAY,
    WEEKEND,
    Period,
    Recurrence,
    Schedule,
    Unit,
    between,
    instant,
    plus,
)

_MOST_COUNTED = 366
_SECOND = timedelta(seconds=1)
_SHORTEST_STEP = 15 * MINUTE.seconds
_UNITS = {
    Unit.YEAR: YEAR,
    Unit.MONTH: MONTH,
    Unit.WEEK: WEEK,
    Unit.DAY: DAY,
    Unit.HOUR: HOUR,
    Unit.MINUTE: MINUTE,
}
# By unit, the day fields that a recurrence supports. Any other, as in "jeden Tag im Mai", is
# asked about.
_SUPPORTED_FIELDS = {
    Unit.YEAR: ("weekdays", "nth", "day", "month"),
    Unit.MONTH: ("weekdays", "nth", "day", "earlier_days"),
    Unit.WEEK: ("weekdays", "weekend", "this"),
}


def recurrence_of(parts: Parts, today: date) -> tuple[Recurrence, date]:
    """Return the recurrence and the day it counts from, which supplies any unstated fields."""
    if parts.parity is not None:
        return _in_alternate_weeks(parts, today)
    every = parts.every or _implied_step(parts)
    check_reach(every)
    weekdays = tuple(sorted(parts.weekdays or (WEEKEND if parts.weekend else ())))
    unit, interval = _step(WEEK if every == DAY and weekdays else every)
    since = first_day(parts.start, today) if parts.start else today
    if parts.only(*DAY_FIELDS).without(*_SUPPORTED_FIELDS.get(unit, ())):
        raise UnclearError(Problem.PARTIAL)
    if unit is Unit.WEEK:
        return Recurrence(unit, interval, weekdays or (since.weekday(),)), since
    if unit not in _SUPPORTED_FIELDS:
        return Recurrence(unit, interval), since
    is_half_a_date = unit is Unit.YEAR and not parts.month and parts.says("day", "nth")
    if bool(weekdays) != bool(parts.nth) or (parts.nth and parts.day) or is_half_a_date:
        raise UnclearError(Problem.PARTIAL)
    day = None if parts.nth else parts.day or (1 if parts.month else since.day)
    month = parts.month or since.month if unit is Unit.YEAR else None
    return Recurrence(
        unit, interval, weekdays, parts.nth, day, month, parts.earlier_days or ()
    ), since


def _in_alternate_weeks(parts: Parts, today: date) -> tuple[Recurrence, date]:
    if parts.every == DAY and not parts.says("weekdays", "weekend"):
        parts |= Parts(weekdays=frozenset(EVERY_DAY))
    has_day = parts.says("weekdays", "weekend", "start")
    if not has_day or parts.every not in (None, DAY, WEEK, WEEK * 2):
        raise UnclearError(Problem.PARTIAL)
    recurrence, since = recurrence_of(parts.without("parity") | Parts(every=WEEK), today)
    return replace(recurrence, parity=parts.parity), since


def parts_of(recurrence: Recurrence) -> Parts:
    return Parts(
        repeats=True,
        every=_UNITS[recurrence.unit] * recurrence.interval,
        weekdays=frozenset(recurrence.weekdays) or None,
        nth=recurrence.nth,
        day=recurrence.day,
        earlier_days=recurrence.earlier_days or None,
        month=recurrence.month,
        parity=recurrence.parity,
    )


def _implied_step(parts: Parts) -> Duration:
    if parts.month and parts.says("day", "nth"):
        return YEAR
    if parts.day or parts.nth:
        return MONTH
    if not parts.says("weekdays", "weekend", "clock", "daypart"):
        raise UnclearError(Problem.PARTIAL)
    return DAY


def _step(every: Duration) -> tuple[Unit, int]:
    """Return an interval as a unit and a count, using the largest unit that divides it."""
    if not (every.months or every.days) and every.seconds < _SHORTEST_STEP:
        raise UnclearError(Problem.TOO_OFTEN)
    total = every.months + every.days + every.seconds
    for unit, one in _UNITS.items():
        count = total // (one.months + one.days + one.seconds)
        if every == one * count:
            return unit, count
    raise UnclearError(Problem.PARTIAL)


def a_day_later(recurrence: Recurrence) -> Recurrence:
    """Move the weekdays one day on, because midnight on Friday is 00:00 on Saturday."""
    leaves_week = recurrence.parity is not None and max(WEEKEND) in recurrence.weekdays
    if recurrence.day or recurrence.nth or leaves_week:
        raise UnclearError(Problem.PARTIAL)
    return replace(recurrence, weekdays=tuple(sorted((day + 1) % 7 for day in recurrence.weekdays)))


def with_end(schedule: Schedule, parts: Parts, today: date) -> Schedule:
    """Return the series with the end that the parts state. A length or count begins at `first`."""
    ends = parts.only(*END_FIELDS)
    first, recurrence = schedule.first, schedule.recurrence
    is_elapsed = bool(recurrence and recurrence.elapsed)
    if ends.lasting and ends.lasting.seconds and not is_elapsed:
        # In "täglich um 8 für zehn Minuten" the length is that of each occurrence.
        ends = ends.without("lasting")
    if not ends:
        return schedule
    endless = schedule.limited(None, schedule.pauses)
    if ends.until and not ends.without("until"):
        until = _end_of(last_day(ends.until, first.date() if parts.start else today, today), first)
    elif ends.lasting and not ends.without("lasting"):
        wall = datetime.combine(moved(first.date(), ends.lasting), first.time())
        until = plus(instant(wall, first.tzinfo), timedelta(seconds=ends.lasting.seconds))
        until = _rounded(endless, plus(until, -_SECOND))
    elif ends.count and ends.count <= _MOST_COUNTED and not ends.without("count"):
        until = first
        for _ in range(ends.count - 1):
            until = endless.after(until) or until
            if until.year - today.year > MOST_YEARS:
                raise UnclearError(Problem.TOO_FAR)
        until = _rounded(endless, until)
    else:
        raise UnclearError(Problem.PARTIAL)
    return limited(schedule, until, schedule.pauses)


def limited(schedule: Schedule, until: datetime | None, pauses: tuple[Period, ...]) -> Schedule:
    try:
        return schedule.limited(until, pauses)
    except ValueError:
        raise UnclearError(Problem.PARTIAL) from None


def _rounded(schedule: Schedule, until: datetime) -> datetime:
    """Return an end that keeps the same occurrences, also if their hour is changed a little.

    That is the end of a day or, within a day, the middle between two occurrences.
    """
    following = schedule.after(until)
    for day in (until.date() - timedelta(1), until.date()):
        if schedule.after(end := _end_of(day, until)) == following:
            return end
    last = schedule.last_by(until)
    return plus(last, between(last, following) / 2) if last and following else until


def _end_of(day: date, moment: datetime) -> datetime:
    return datetime.combine(day, END_OF_DAY, moment.tzinfo)
