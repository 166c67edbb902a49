"""Combines new time words with an earlier time, keeping whatever they do not replace."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from skills.language.times.days import moved
from skills.language.times.hours import WHOLE_DAY, hour_of, since_midnight, time_of, within
from skills.language.times.parts import (
    DAY,
    DAY_FIELDS,
    END_FIELDS,
    HOUR_FIELDS,
    PERIOD_FIELDS,
    REPEAT_FIELDS,
    SERIES_FIELDS,
    Clock,
    Daypart,
    Duration,
    Parts,
)
from skills.language.times.recurrence import limited, parts_of, with_end
from skills.language.times.resolve import Resolved, TimeContext, resolve
from skills.language.times.result import Problem, UnclearError
from skills.language.times.schedule import (
    Recurrence,
    Schedule,
    Unit,
    instant,
    is_after,
    plus,
)

_FIRST_EVENING_HOUR = 17
# By unit, the fields that adjust a series rather than replace it.
_ADJUSTING = {Unit.WEEK: ("weekdays",), Unit.MONTH: ("day", "nth"), Unit.YEAR: ("day", "month")}


def revised(schedule: Schedule, said: Parts, context: TimeContext) -> Resolved:
    """Return the schedule after a correction or a move. A series keeps its end and pauses."""
    if schedule.rule and said and not said.without(*END_FIELDS):
        upcoming = replace(schedule, first=schedule.after(context.now) or schedule.first)
        if (ended := with_end(upcoming, said, context.today)) is upcoming:
            raise UnclearError(Problem.PARTIAL)
        return ended, ()
    new, notes = _changed(schedule, said, context)
    if new.rule:
        new = limited(new, new.until or schedule.until, schedule.pauses)
    return new, notes


def _changed(schedule: Schedule, said: Parts, context: TimeContext) -> Resolved:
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
        return _shifted(due, usual, schedule, said.shift, context)
    if said.says("per_day", "further_hours"):
        hour = said.only(*HOUR_FIELDS)
    elif schedule.times and not _replaces_hours(said, recurrence):
        hour = _one_of_several(said, schedule.times)
    else:
        hour = _hour(said, usual, context)
    if not recurrence:
        days = _day(said, due, context.today)
    else:
        days = said.only(*END_FIELDS) | _series(said, recurrence, due)
        if days.repeats and not days.start and _begins_later(schedule, context.today):
            days |= Parts(start=_date(schedule.start))
    return resolve(days.without(*HOUR_FIELDS) | hour, context)


def _begins_later(schedule: Schedule, today: date) -> bool:
    """Whether the series was given a start, as in "täglich ab Mai", that is still ahead."""
    if not (recurrence := schedule.recurrence) or recurrence.elapsed:
        return False
    tomorrow = datetime.combine(today + WHOLE_DAY, time())
    return (
        next(replace(recurrence, interval=1).walls(tomorrow, tomorrow)).date()
        < schedule.start.date()
    )


def _replaces_hours(said: Parts, recurrence: Recurrence | None) -> bool:
    """Whether one hour is to replace several: "täglich um 9", "einmal am Tag", "morgen um 9"."""
    if said.says(*HOUR_FIELDS):
        return said.has_day
    return said.every == DAY and recurrence == Recurrence(Unit.DAY)


def _one_of_several(said: Parts, times: tuple[time, ...]) -> Parts:
    """Return the times of a series' day, with the nearest one moved to the hour that is said."""
    if (hour := hour_of(said)) is not None:
        nearest = min(times, key=lambda one: abs(since_midnight(one) - hour))
        times = tuple(time_of(hour) if one == nearest else one for one in times)
    return _clocks(times)


def _clocks(times: Iterable[time]) -> Parts:
    first, *others = (Parts(clock=Clock(one.hour, one.minute, literal=True)) for one in times)
    return first | Parts(further_hours=tuple(others) or None)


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
    if said.says("per_day", "further_hours") or (earlier.further_hours and said.clock):
        return said.only(*HOUR_FIELDS)
    both = earlier.only(*HOUR_FIELDS) | said.only(*HOUR_FIELDS)
    if not (both.clock and both.daypart):
        return both
    fits = within(both.clock, both.daypart) is not None
    return both if fits else said.only(*HOUR_FIELDS)


def _kept_days(earlier: Parts, said: Parts) -> Parts:
    """Return the earlier day fields that still apply, such as the week or month of the new day."""
    if earlier.is_elapsed or said.repeats:
        return Parts()
    if said.says(*END_FIELDS):
        earlier = earlier.without(*END_FIELDS)
    if not said.has_day:
        return earlier.only(*DAY_FIELDS, *REPEAT_FIELDS, *SERIES_FIELDS)
    if said.says("relative", "offset", "holiday", *PERIOD_FIELDS):
        return Parts()
    period = ("month", "months_ahead", "years_ahead") if said.day else ("weeks_ahead",)
    return earlier.only(*period, *REPEAT_FIELDS, *SERIES_FIELDS)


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
    if said.says("parity") and not said.says(*DAY_FIELDS, "every"):
        return series | said
    if said.repeats:
        if said.weekdays and not said.says("every", "nth"):
            said = series.only("parity") | said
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
    schedule: Schedule,
    shift: Duration,
    context: TimeContext,
) -> Resolved:
    now, elapsed = context.now, timedelta(seconds=shift.seconds)
    day, recurrence = moved(due.date(), shift), schedule.recurrence
    if not recurrence and shift.seconds:
        if not is_after(due, now):
            due, day = now.replace(microsecond=0), moved(now.date(), shift)
        if day != due.date():
            due = instant(datetime.combine(day, due.time()), due.tzinfo)
        if not is_after(first := plus(due, elapsed), now):
            raise UnclearError(Problem.PAST)
        return Schedule(first), ()
    walls = [datetime.combine(day, one) + elapsed for one in schedule.times or (usual.time(),)]
    wall, hour = walls[0], _clocks(one.time() for one in walls)
    if wall.date() != walls[-1].date():
        raise UnclearError(Problem.PARTIAL)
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
        parity=None if recurrence.parity is None else wall.isocalendar().week % 2,
    )


def _date(moment: datetime) -> Parts:
    return Parts(day=moment.day, month=moment.month, year=moment.year)
