"""Between the parts of a repeating expression and its recurrence."""

from datetime import date

from skills.times.days import check_reach, day_of
from skills.times.outcome import Problem, UnclearError
from skills.times.parts import DAY, DAY_FIELDS, HOUR, MINUTE, MONTH, WEEK, YEAR, Duration, Parts
from skills.times.recurrence import WEEKEND, Recurrence, Unit

_SHORTEST_STEP = 15 * MINUTE.seconds
_UNITS = {
    Unit.YEAR: YEAR,
    Unit.MONTH: MONTH,
    Unit.WEEK: WEEK,
    Unit.DAY: DAY,
    Unit.HOUR: HOUR,
    Unit.MINUTE: MINUTE,
}
# What a recurrence can keep to. Anything else, as in "jeden Tag im Mai", would be an end.
_KEPT = {
    Unit.YEAR: ("weekdays", "nth", "day", "month"),
    Unit.MONTH: ("weekdays", "nth", "day"),
    Unit.WEEK: ("weekdays", "weekend", "this"),
}


def recurrence_of(parts: Parts, today: date) -> tuple[Recurrence, date]:
    """With the day from which it counts. What is not said is taken from that day."""
    every = parts.every or _implied_step(parts)
    check_reach(every)
    weekdays = tuple(sorted(parts.weekdays or (WEEKEND if parts.weekend else ())))
    unit, interval = _step(WEEK if every == DAY and weekdays else every)
    since = _since(parts.start, today) if parts.start else today
    if parts.only(*DAY_FIELDS).without(*_KEPT.get(unit, ())):
        raise UnclearError(Problem.PARTIAL)
    if unit is Unit.WEEK:
        return Recurrence(unit, interval, weekdays or (since.weekday(),)), since
    if unit not in _KEPT:
        return Recurrence(unit, interval), since
    is_half_a_date = unit is Unit.YEAR and bool(parts.month) != parts.says("day", "nth")
    if bool(weekdays) != bool(parts.nth) or (parts.nth and parts.day) or is_half_a_date:
        raise UnclearError(Problem.PARTIAL)
    day = None if parts.nth else parts.day or since.day
    month = parts.month or since.month if unit is Unit.YEAR else None
    return Recurrence(unit, interval, weekdays, parts.nth, day, month), since


def parts_of(recurrence: Recurrence) -> Parts:
    return Parts(
        repeats=True,
        every=_UNITS[recurrence.unit] * recurrence.interval,
        weekdays=frozenset(recurrence.weekdays) or None,
        nth=recurrence.nth,
        day=recurrence.day,
        month=recurrence.month,
    )


def _implied_step(parts: Parts) -> Duration:
    if parts.month:
        return YEAR
    if parts.day or parts.nth:
        return MONTH
    if not parts.says("weekdays", "weekend", "clock", "daypart"):
        raise UnclearError(Problem.PARTIAL)
    return DAY


def _step(every: Duration) -> tuple[Unit, int]:
    """In the largest unit that divides it."""
    if not (every.months or every.days) and every.seconds < _SHORTEST_STEP:
        raise UnclearError(Problem.TOO_OFTEN)
    total = every.months + every.days + every.seconds
    for unit, one in _UNITS.items():
        count = total // (one.months + one.days + one.seconds)
        if every == one * count:
            return unit, count
    raise UnclearError(Problem.PARTIAL)


def _since(start: Parts, today: date) -> date:
    """A week or a month starts on its first day."""
    if start.says("month", "months_ahead") and not start.says("day", "nth"):
        start |= Parts(day=1)
    elif start.says("weeks_ahead") and not start.says("weekdays", "weekend"):
        start |= Parts(weekdays=frozenset({0}))
    return day_of(start, today)
