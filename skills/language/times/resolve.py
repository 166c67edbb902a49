"""Turns the parts of a time expression into a schedule: a single time or a series."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from skills.language.times.days import MOST_YEARS, day_of, last_day, moved
from skills.language.times.hours import (
    HALF_DAY,
    WHOLE_DAY,
    hour_of,
    hour_today,
    hours_of,
    since_midnight,
    time_of,
)
from skills.language.times.parts import (
    DAY_FIELDS,
    HOUR_FIELDS,
    SERIES_FIELDS,
    Duration,
    Parts,
)
from skills.language.times.recurrence import a_day_later, recurrence_of, with_end
from skills.language.times.result import AppliedRule, Problem, UnclearError
from skills.language.times.schedule import (
    LAST,
    SHORTEST_MONTH,
    Recurrence,
    Schedule,
    Unit,
    instant,
    is_after,
    is_repeated,
    is_skipped,
    plus,
    wall_of,
)

Resolved = tuple[Schedule, tuple[AppliedRule, ...]]
_IMMINENT = timedelta(minutes=30)


@dataclass(frozen=True, slots=True)
class TimeContext:
    """The current time and the defaults against which an expression is resolved."""

    now: datetime
    default_time: time
    today: date
    """The day that "heute" means."""
    waking: bool = False
    """Whether this is a wake-up call, for which an hour from 1 to 11 is in the morning."""


def resolve(parts: Parts, context: TimeContext) -> Resolved:
    """Return the schedule and its notes, or raise `UnclearError` if the sender must be asked."""
    if parts.problem or parts.shift:
        raise UnclearError(parts.problem or Problem.PARTIAL)
    if not parts:
        raise UnclearError(Problem.MISSING)
    parts = parts.without("end")
    if parts.start and not parts.repeats:
        parts = parts.without("start") & parts.start
    if context.waking and parts.clock and parts.clock.hour < 12 and not parts.daypart:
        parts |= Parts(clock=replace(parts.clock, literal=True))
    schedule, notes = _series(parts, context) if parts.repeats else _once(parts, context)
    if not is_after(schedule.first, context.now):
        # "heute" is not past just because the default hour is.
        lacks_hour = AppliedRule.DEFAULT_HOUR in notes and schedule.first.date() == context.today
        raise UnclearError(Problem.MISSING if lacks_hour else Problem.PAST)
    if parts.repeats:
        schedule = with_end(schedule, parts, context.today)
    if schedule.first.year - context.today.year > MOST_YEARS:
        raise UnclearError(Problem.TOO_FAR)
    return schedule, notes


def span_end(parts: Parts, start: datetime, today: date) -> datetime | None:
    """Return the end of the span that begins at `start`, if the parts state a sound one.

    A span of days ends at the midnight after its last day.
    """
    end = Parts(day=parts.last_day) if parts.last_day else Parts()
    end |= parts.end or Parts()
    if parts.lasting and parts.lasting.seconds and not (parts.every and parts.every.seconds):
        return plus(start, timedelta(seconds=parts.lasting.seconds))
    try:
        days = end.only(*DAY_FIELDS)
        day = last_day(days, start.date(), today) if days else start.date()
        if end.clock and not days:
            # The next time that a clock shows it: "von 22 bis 2 Uhr" ends on the next day.
            step = HALF_DAY if end.clock.is_open else WHOLE_DAY
            wall = wall_of(start) + (_at(day, since_midnight(end.clock)) - wall_of(start)) % step
        else:
            wall = _at(day, hour_of(end) or WHOLE_DAY)
    except UnclearError:
        return None
    moment = instant(wall, start.tzinfo)
    return moment if end and is_after(moment, start) else None


def clock_notes(wall: datetime, now: datetime) -> tuple[AppliedRule, ...]:
    if is_skipped(wall, now.tzinfo):
        return (AppliedRule.SKIPPED,)
    return (AppliedRule.REPEATED,) if is_repeated(wall, now.tzinfo) else ()


def _once(parts: Parts, context: TimeContext) -> Resolved:
    now, parts = context.now, parts.without("lasting")
    if parts.says("further_hours", *SERIES_FIELDS):
        raise UnclearError(Problem.CONFLICT if parts.further_hours else Problem.PARTIAL)
    if parts.offset and parts.offset.seconds:
        return Schedule(_elapsed(parts, parts.offset, now)), ()
    notes: list[AppliedRule] = []
    day = day_of(parts, context.today) if parts.has_day else now.date()
    hour = hour_today(parts, since_midnight(now.time())) if day == now.date() else hour_of(parts)
    if hour is None and parts == Parts(offset=parts.offset):
        hour = since_midnight(now.time())
    elif hour is None:
        hour = since_midnight(context.default_time)
        notes.append(AppliedRule.DEFAULT_HOUR)
    wall = _at(day, hour)
    if not parts.has_day and not is_after(instant(wall, now.tzinfo), now):
        is_open = parts.clock and parts.clock.is_open and not parts.daypart
        if is_open and timedelta() < wall + HALF_DAY - wall_of(now) <= _IMMINENT:
            # At 23:28, "um 11:30" may be in two minutes or tomorrow.
            raise UnclearError(Problem.PARTIAL)
        wall = _at(day + WHOLE_DAY, hour_of(parts) or timedelta())
    if parts.day not in (None, LAST, day.day):
        notes.append(AppliedRule.SHORT_MONTH)
    return Schedule(instant(wall, now.tzinfo)), (*notes, *clock_notes(wall, now))


def _elapsed(parts: Parts, offset: Duration, now: datetime) -> datetime:
    if parts.without("offset") not in (Parts(), Parts(relative=0)):
        raise UnclearError(Problem.CONFLICT)
    day = moved(now.date(), offset)
    start = now if day == now.date() else instant(datetime.combine(day, now.time()), now.tzinfo)
    return plus(start, timedelta(seconds=offset.seconds)).replace(microsecond=0)


def _series(parts: Parts, context: TimeContext) -> Resolved:
    now, notes = context.now, []
    recurrence, since = recurrence_of(parts, context.today)
    if step := recurrence.elapsed:
        return _short_series(parts, recurrence, step, context)
    if not (hours := hours_of(parts)):
        hours = [since_midnight(context.default_time)]
        notes.append(AppliedRule.DEFAULT_HOUR)
    elif not parts.says(*HOUR_FIELDS):
        notes.append(AppliedRule.DEFAULT_HOURS)
    if min(hours) >= WHOLE_DAY:
        recurrence, since = a_day_later(recurrence), since + WHOLE_DAY
    elif max(hours) >= WHOLE_DAY and recurrence != Recurrence(Unit.DAY):
        raise UnclearError(Problem.PARTIAL)
    times = tuple(map(time_of, hours))
    wall = min(_first_wall(parts, recurrence, datetime.combine(since, one), now) for one in times)
    if (recurrence.day or 0) > SHORTEST_MONTH and recurrence.month in (None, 2):
        notes.append(AppliedRule.SHORT_MONTH)
    schedule = Schedule.repeating(recurrence, wall, now.tzinfo, times)
    return schedule, (*notes, *clock_notes(wall, now))


def _first_wall(parts: Parts, recurrence: Recurrence, start: datetime, now: datetime) -> datetime:
    # The interval counts from the first occurrence, unless the day was taken from `start`.
    is_free = parts.says("weekdays", "day", "weekend") or recurrence.unit is Unit.DAY
    search = replace(recurrence, interval=1) if is_free and not parts.start else recurrence
    if parts.start and is_free and recurrence.unit is not Unit.DAY:
        start = next(replace(recurrence, interval=1).walls(start, start))
    walls = search.walls(start, wall_of(now))
    return next(wall for wall in walls if is_after(instant(wall, now.tzinfo), now))


def _short_series(
    parts: Parts, recurrence: Recurrence, step: timedelta, context: TimeContext
) -> Resolved:
    """Resolve a series in minutes or hours, which cannot be limited to some days or hours.

    It starts after one interval, unless the sender gives a start.
    """
    if parts.says(*DAY_FIELDS, "ranged", "further_hours", "per_day") or (
        parts.daypart and not (parts.clock or parts.start)
    ):
        raise UnclearError(Problem.PARTIAL)
    notes: tuple[AppliedRule, ...] = ()
    if begin := parts.only(*HOUR_FIELDS, "start"):
        schedule, notes = resolve(begin, context)
        first = schedule.first
    else:
        first = plus(context.now, step).replace(second=0, microsecond=0)
    return replace(Schedule.repeating(recurrence, wall_of(first), first.tzinfo), first=first), notes


def _at(day: date, hour: timedelta) -> datetime:
    return datetime.combine(day, time()) + hour
