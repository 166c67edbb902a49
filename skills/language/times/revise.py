"""Combines new time words with an earlier time, keeping whatever they do not replace."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from skills.language.times.parts import (
    DAY_FIELDS,
    HOUR_FIELDS,
    PERIOD_FIELDS,
    REPEAT_FIELDS,
    Clock,
    Daypart,
    Duration,
    Parts,
)
from skills.language.times.resolve import (
    WHOLE_DAY,
    Resolved,
    TimeContext,
    moved,
    parts_of,
    resolve,
    within,
)
from skills.language.times.result import Problem, UnclearError
from skills.language.times.schedule import (
    Recurrence,
    Schedule,
    Unit,
    instant,
    is_after,
    plus,
    wall_of,
)

_FIRST_EVENING_HOUR = 17
# By unit, the fields that adjust a series rather than replace it.
_ADJUSTING = {Unit.WEEK: ("weekdays",), Unit.MONTH: ("day", "nth"), Unit.YEAR: ("day", "month")}


def revised(schedule: Schedule, said: Parts, context: TimeContext) -> Resolved:
    """Return the schedule after a correction or a move."""
    if said.ranged and not (said.repeats and said.weekdays):
        # "from 8 to 9" may be a span or a move.
        raise UnclearError(Problem.PARTIAL)
    if said.problem or not said or said.is_elapsed:
        return resolve(said, context)
    due = schedule.after(context.now) or schedule.first
    recurrence = schedule.recurrence
    # On a day when daylight saving skips its hour, a series is due at a different hour.
    usual = schedule.start if recurrence and not recurrence.elapsed else due
    if said.shift:
        if said.without("shift"):
            raise UnclearError(Problem.PARTIAL)
        return _shifted(due, usual, recurrence, said.shift, context)
    hour = _hour(said, usual, context)
    days = _series(said, recurrence, due) if recurrence else _day(said, due, context.today)
    return resolve(days.without(*HOUR_FIELDS) | hour, context)


def completed(earlier: Parts, said: Parts, context: TimeContext) -> Resolved:
    """Return the schedule for an answer, combined with the parts that were said earlier."""
    if said.problem or not said or said.is_elapsed:
        return resolve(said, context)
    hour = _kept_hour(earlier, said)
    kept = _kept_days(earlier, said)
    try:
        return resolve(kept | hour | said, context)
    except UnclearError as error:
        # An hour alone does not settle which day was meant, unless that day is in the past.
        is_past = (kept.relative or 0) < 0
        is_replaced = said.has_day and (kept.repeats or error.problem is not Problem.PARTIAL)
        if not (is_past or is_replaced):
            raise
    return resolve(hour | said, context)


def _kept_hour(earlier: Parts, said: Parts) -> Parts:
    """Combine an hour and a part of the day from either message if they fit, else use the new."""
    both = earlier.only(*HOUR_FIELDS) | said.only(*HOUR_FIELDS)
    if not (both.clock and both.daypart):
        return both
    fits = within(both.clock, both.daypart) is not None
    return both if fits else said.only(*HOUR_FIELDS)


def _kept_days(earlier: Parts, said: Parts) -> Parts:
    """Return the earlier day fields that still apply, such as the week or month of the new day."""
    if earlier.is_elapsed or said.repeats:
        return Parts()
    if not said.has_day:
        return earlier.only(*DAY_FIELDS, *REPEAT_FIELDS)
    if said.says("relative", "offset", "holiday", *PERIOD_FIELDS):
        return Parts()
    period = ("month", "months_ahead", "years_ahead") if said.day else ("weeks_ahead",)
    return earlier.only(*period, *REPEAT_FIELDS)


def _hour(said: Parts, usual: datetime, context: TimeContext) -> Parts:
    hour = said.only(*HOUR_FIELDS)
    if not hour:
        return Parts(clock=Clock(usual.hour, usual.minute, literal=True))
    if said.has_day or (said.clock and said.daypart):
        return hour
    if clock := said.clock:
        stays_late = usual.hour >= _FIRST_EVENING_HOUR and clock.hour in range(6, 12)
        is_bare = clock.is_open and not clock.formal
        return hour | Parts(daypart=Daypart.EVENING) if stays_late and is_bare else hour
    # "nein, abends" turns 8 into 20, unless 8 was only the default hour.
    turned = (usual.hour + 12) % 24
    if (
        said.daypart
        and abs(turned - said.daypart.value) <= 3
        and usual.time() != context.default_time
    ):
        return Parts(clock=Clock(turned, usual.minute, literal=True))
    return hour


def _day(said: Parts, due: datetime, today: date) -> Parts:
    if said.repeats and not said.says(*DAY_FIELDS, "start"):
        return said | Parts(start=_date(due))
    if said.says("weeks_ahead") and not said.says("weekdays", "weekend", "day"):
        return said | Parts(weekdays=frozenset({due.weekday()}))
    return said if said.has_day or due.date() < today else _date(due)


def _series(said: Parts, recurrence: Recurrence, due: datetime) -> Parts:
    series = parts_of(recurrence)
    if said.repeats:
        keeps_days = said.every and not said.says(*DAY_FIELDS, "start")
        return said | Parts(start=_date(due)) if keeps_days else said
    if said.start and not said.says(*DAY_FIELDS):
        return series | said
    if not said.has_day:
        # A series that runs every other week must stay on the same weeks.
        keeps_phase = recurrence.interval > 1 and not recurrence.elapsed
        return series | Parts(start=_date(due)) if keeps_phase else series
    adjusting = _ADJUSTING.get(recurrence.unit, ())
    days = said.only(*DAY_FIELDS).without(*adjusting, *(("weekdays",) if said.nth else ()))
    if not days:
        if recurrence.unit is Unit.WEEK and recurrence.interval > 1:
            series |= Parts(start=_date(due - timedelta(due.weekday())))
        return series.without("weekdays", "nth", "day", "earlier_days") | said
    if not said.says("clock", "daypart"):
        # A day alone does not say whether the series should end.
        raise UnclearError(Problem.PARTIAL)
    return said


def _shifted(
    due: datetime,
    usual: datetime,
    recurrence: Recurrence | None,
    shift: Duration,
    context: TimeContext,
) -> Resolved:
    now, elapsed = context.now, timedelta(seconds=shift.seconds)
    day = moved(due.date(), shift)
    if not recurrence and shift.seconds:
        if not is_after(due, now):
            due, day = now.replace(microsecond=0), moved(now.date(), shift)
        if day != due.date():
            due = instant(datetime.combine(day, due.time()), due.tzinfo)
        if not is_after(first := plus(due, elapsed), now):
            raise UnclearError(Problem.PAST)
        return Schedule(first), ()
    wall = datetime.combine(day, wall_of(usual).time()) + elapsed
    hour = Parts(clock=Clock(wall.hour, wall.minute, literal=True))
    if not recurrence:
        return resolve(_date(wall) | hour, context)
    if days := (wall.date() - due.date()) // WHOLE_DAY:
        recurrence = _on_other_days(recurrence, days, wall)
    return resolve(parts_of(recurrence) | hour | Parts(start=_date(wall)), context)


def _on_other_days(recurrence: Recurrence, days: int, wall: datetime) -> Recurrence:
    if recurrence.nth or recurrence.earlier_days:
        raise UnclearError(Problem.PARTIAL)
    return replace(
        recurrence,
        weekdays=tuple((weekday + days) % 7 for weekday in recurrence.weekdays),
        day=recurrence.day and wall.day,
        month=recurrence.month and wall.month,
    )


def _date(moment: datetime) -> Parts:
    return Parts(day=moment.day, month=moment.month, year=moment.year)
