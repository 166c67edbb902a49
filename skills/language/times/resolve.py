"""Turns the parts of a time expression into a schedule: its day, its hour and its recurrence."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from skills.language.times.feasts import feast_day
from skills.language.times.parts import (
    DAY,
    DAY_FIELDS,
    HOUR,
    HOUR_FIELDS,
    MINUTE,
    MONTH,
    WEEK,
    YEAR,
    Clock,
    Daypart,
    Duration,
    Parts,
)
from skills.language.times.result import AppliedRule, Problem, UnclearError
from skills.language.times.schedule import (
    LAST,
    SHORTEST_MONTH,
    WEEKEND,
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
MOST_YEARS = 50
HALF_DAY = timedelta(hours=12)
WHOLE_DAY = timedelta(days=1)
# An hour up to this one means the afternoon, unless something else is stated.
_LAST_AFTERNOON = 5
# Up to this hour, "heute um 7" means the evening once the morning hour has passed. A later hour
# that has passed may be a mistake.
_LAST_SURE_EVENING = 7
_HOURS = {
    Daypart.MORNING: range(13),
    Daypart.FORENOON: range(6, 13),
    Daypart.NOON: range(11, 16),
    Daypart.AFTERNOON: range(12, 20),
    Daypart.EVENING: range(16, 28),
    Daypart.NIGHT: range(19, 31),
}
_IMMINENT = timedelta(minutes=30)
_SHORTEST_STEP = 15 * MINUTE.seconds
_UNITS = {
    Unit.YEAR: YEAR,
    Unit.MONTH: MONTH,
    Unit.WEEK: WEEK,
    Unit.DAY: DAY,
    Unit.HOUR: HOUR,
    Unit.MINUTE: MINUTE,
}
# By unit, the day fields that a recurrence supports. Any other, as in "jeden Tag im Mai", would
# need an end date.
_SUPPORTED_FIELDS = {
    Unit.YEAR: ("weekdays", "nth", "day", "month"),
    Unit.MONTH: ("weekdays", "nth", "day", "earlier_days"),
    Unit.WEEK: ("weekdays", "weekend", "this"),
}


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
    if parts.start and not parts.repeats:
        parts = parts.without("start") & parts.start
    if context.waking and parts.clock and parts.clock.hour < 12 and not parts.daypart:
        parts |= Parts(clock=replace(parts.clock, literal=True))
    schedule, notes = _series(parts, context) if parts.repeats else _once(parts, context)
    if not is_after(schedule.first, context.now):
        # "heute" is not past just because the default hour is.
        lacks_hour = AppliedRule.DEFAULT_HOUR in notes and schedule.first.date() == context.today
        raise UnclearError(Problem.MISSING if lacks_hour else Problem.PAST)
    if schedule.first.year - context.today.year > MOST_YEARS:
        raise UnclearError(Problem.TOO_FAR)
    return schedule, notes


def clock_notes(wall: datetime, now: datetime) -> tuple[AppliedRule, ...]:
    if is_skipped(wall, now.tzinfo):
        return (AppliedRule.SKIPPED,)
    return (AppliedRule.REPEATED,) if is_repeated(wall, now.tzinfo) else ()


def _once(parts: Parts, context: TimeContext) -> Resolved:
    now = context.now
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
    if (hour := hour_of(parts)) is None:
        hour = since_midnight(context.default_time)
        notes.append(AppliedRule.DEFAULT_HOUR)
    if hour >= WHOLE_DAY:
        recurrence, since, hour = _a_day_later(recurrence), since + WHOLE_DAY, hour - WHOLE_DAY
    # The interval counts from the first occurrence, unless the day was taken from `since`.
    is_free = parts.says("weekdays", "day", "weekend") or recurrence.unit is Unit.DAY
    search = replace(recurrence, interval=1) if is_free and not parts.start else recurrence
    start = _at(since, hour)
    if parts.start and is_free and recurrence.unit is not Unit.DAY:
        start = next(replace(recurrence, interval=1).walls(start, start))
    walls = search.walls(start, wall_of(now))
    wall = next(wall for wall in walls if is_after(instant(wall, now.tzinfo), now))
    if (recurrence.day or 0) > SHORTEST_MONTH and recurrence.month in (None, 2):
        notes.append(AppliedRule.SHORT_MONTH)
    return Schedule.repeating(recurrence, wall, now.tzinfo), (*notes, *clock_notes(wall, now))


def _short_series(
    parts: Parts, recurrence: Recurrence, step: timedelta, context: TimeContext
) -> Resolved:
    """Resolve a series in minutes or hours, which cannot be limited to some days or hours.

    It starts after one interval, unless the sender gives a start.
    """
    if parts.says(*DAY_FIELDS, "ranged") or (parts.daypart and not (parts.clock or parts.start)):
        raise UnclearError(Problem.PARTIAL)
    notes: tuple[AppliedRule, ...] = ()
    if begin := parts.only(*HOUR_FIELDS, "start"):
        schedule, notes = resolve(begin, context)
        first = schedule.first
    else:
        first = plus(context.now, step).replace(second=0, microsecond=0)
    return replace(Schedule.repeating(recurrence, wall_of(first), first.tzinfo), first=first), notes


def _a_day_later(recurrence: Recurrence) -> Recurrence:
    """Move the weekdays one day on, because midnight on Friday is 00:00 on Saturday."""
    if recurrence.day or recurrence.nth:
        raise UnclearError(Problem.PARTIAL)
    return replace(recurrence, weekdays=tuple(sorted((day + 1) % 7 for day in recurrence.weekdays)))


def _at(day: date, hour: timedelta) -> datetime:
    return datetime.combine(day, time()) + hour


def day_of(parts: Parts, today: date) -> date:
    """Return the day that the parts name. If they name it in several ways, these must agree."""
    if parts.year and abs(parts.year - today.year) > MOST_YEARS:
        raise UnclearError(Problem.TOO_FAR if parts.year > today.year else Problem.PAST)
    if parts.earlier_days or (parts.weekdays and len(parts.weekdays) > 1 and not parts.nth):
        raise UnclearError(Problem.CONFLICT)
    if parts.swappable and not parts.says("weekdays", "relative"):
        raise UnclearError(Problem.PARTIAL)
    if parts.holiday:
        day = _holiday(parts.holiday, parts, today)
    elif parts.day or parts.nth:
        day = _in_month(parts, today)
    elif parts.says("month", "year", "months_ahead", "years_ahead"):
        raise UnclearError(Problem.PARTIAL)
    elif parts.weekdays or parts.weekend:
        day = _in_week(parts, today)
    elif parts.says("relative", "offset"):
        day = _counted(parts, today)
    else:
        raise UnclearError(Problem.PARTIAL)
    if not _fits(parts, day, today):
        raise UnclearError(Problem.CONFLICT)
    return day


def agree(one: Parts, other: Parts, today: date) -> bool:
    try:
        day_of(one & other, today)
    except UnclearError:
        return False
    return True


def check_reach(length: Duration) -> None:
    if abs(length.months / 12 + length.days / 366 + length.seconds / 366 / 86400) > MOST_YEARS:
        raise UnclearError(Problem.TOO_FAR)


def moved(day: date, length: Duration) -> date:
    check_reach(length)
    return day + relativedelta(months=length.months, days=length.days)


def _counted(parts: Parts, today: date) -> date:
    return moved(today + timedelta(parts.relative or 0), parts.offset or Duration())


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())


def _in_week(parts: Parts, today: date) -> date:
    weekday = min(parts.weekdays or WEEKEND)
    if parts.weeks_ahead is not None:
        return _monday(today) + timedelta(weeks=parts.weeks_ahead, days=weekday)
    if parts.offset and parts.offset.days % 7 == 0 and parts.relative is None:
        return _monday(_counted(parts, today)) + timedelta(weekday)
    if parts.says("relative", "offset"):
        return _counted(parts, today)
    ahead = (weekday - today.weekday()) % 7
    if not ahead and not (parts.this or parts.beyond):
        # On a Saturday, the weekend still has its Sunday.
        ahead = 7 if parts.weekdays else 1
    return moved(today + timedelta(ahead), parts.beyond or Duration())


def _in_month(parts: Parts, today: date) -> date:
    days = [_day_in(parts, month) for month in _months(parts, today)]
    day = next((day for day in days if day >= today), days[-1])
    # A day beyond the month's end means its last day only if no month was named.
    if parts.month and parts.day not in (None, LAST, day.day):
        raise UnclearError(Problem.IMPOSSIBLE)
    return day


def _holiday(name: str, parts: Parts, today: date) -> date:
    year = _year(parts, today)
    days = (feast_day(name, one) for one in ((year,) if year else (today.year, today.year + 1)))
    day = next((day for day in days if day and (year or day >= today)), None)
    if not day or parts.says("offset", "beyond", "months_ahead"):
        raise UnclearError(Problem.PARTIAL)
    if parts.day not in (None, day.day) or parts.month not in (None, day.month):
        raise UnclearError(Problem.CONFLICT)
    return day


def _year(parts: Parts, today: date) -> int | None:
    return parts.year or (None if parts.years_ahead is None else today.year + parts.years_ahead)


def _months(parts: Parts, today: date) -> Iterator[date]:
    """Yield the first day of each month that can be meant."""
    first = today.replace(day=1)
    year = _year(parts, today)
    if parts.month:
        years = (year,) if year else (today.year, today.year + 1)
        yield from (date(year, parts.month, 1) for year in years)
    elif year:
        raise UnclearError(Problem.PARTIAL)
    elif parts.months_ahead is not None:
        yield first + relativedelta(months=parts.months_ahead)
    else:
        yield from (first, first + relativedelta(months=1))


def _day_in(parts: Parts, month: date) -> date:
    length = monthrange(month.year, month.month)[1]
    if parts.nth and parts.weekdays:
        days = (month + timedelta(step) for step in range(length))
        matching = [day for day in days if day.weekday() in parts.weekdays]
        return matching[parts.nth if parts.nth == LAST else parts.nth - 1]
    return month.replace(day=length if parts.day == LAST else min(parts.day or 1, length))


def _fits(parts: Parts, day: date, today: date) -> bool:
    weekdays = parts.weekdays or (WEEKEND if parts.weekend else range(7))
    is_counted = parts.relative is not None or (parts.offset and parts.day)
    return (
        day.weekday() in weekdays
        and parts.weeks_ahead in (None, (_monday(day) - _monday(today)).days // 7)
        and (not is_counted or day == _counted(parts, today))
    )


def since_midnight(clock: Clock | time) -> timedelta:
    return timedelta(hours=clock.hour, minutes=clock.minute)


def hour_of(parts: Parts) -> timedelta | None:
    """Return the time since midnight that the parts mean on a named day other than today."""
    clock, daypart = parts.clock, parts.daypart
    if not clock:
        return timedelta(hours=daypart.value) if daypart else None
    if daypart:
        hour = within(clock, daypart)
        if hour is None:
            raise UnclearError(Problem.CONFLICT)
        # "am 3. Mai um 2 Uhr nachts" is on the 3rd, but midnight is the end of that day.
        is_same_day = (
            daypart is Daypart.NIGHT and not parts.overnight and clock.hour not in (12, 24)
        )
        return hour % WHOLE_DAY if is_same_day else hour
    is_afternoon = clock.is_open and not clock.digital and clock.hour <= _LAST_AFTERNOON
    return since_midnight(clock) + HALF_DAY * is_afternoon


def hour_today(parts: Parts, now: timedelta) -> timedelta | None:
    """Return the time since midnight that the parts mean today or without a day. It may be past."""
    clock, hour = parts.clock, hour_of(parts)
    if not clock or hour is None:
        return hour
    if parts.daypart is Daypart.NIGHT:
        small = hour % WHOLE_DAY
        return small + WHOLE_DAY * (small <= now and small < HALF_DAY)
    if parts.daypart or not clock.is_open or clock.hour == 12:
        return hour
    early = since_midnight(clock)
    if early > now:
        return early
    is_sure = clock.hour <= _LAST_SURE_EVENING or parts.upcoming
    may_turn = is_sure or not (parts.has_day or clock.formal)
    return early + HALF_DAY if may_turn else early


def within(clock: Clock, daypart: Daypart) -> timedelta | None:
    """Return the reading of the clock that falls into this part of the day, if any."""
    steps = (0, 12, 24) if clock.is_open else (0, 24)
    hour = next((clock.hour + step for step in steps if clock.hour + step in _HOURS[daypart]), None)
    return None if hour is None else timedelta(hours=hour, minutes=clock.minute)


def recurrence_of(parts: Parts, today: date) -> tuple[Recurrence, date]:
    """Return the recurrence and the day it counts from, which supplies any unstated fields."""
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


def parts_of(recurrence: Recurrence) -> Parts:
    return Parts(
        repeats=True,
        every=_UNITS[recurrence.unit] * recurrence.interval,
        weekdays=frozenset(recurrence.weekdays) or None,
        nth=recurrence.nth,
        day=recurrence.day,
        earlier_days=recurrence.earlier_days or None,
        month=recurrence.month,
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


def first_day(start: Parts, today: date) -> date:
    """Return the day on which something starts. A week or a month means its first day."""
    if start.says("month", "months_ahead") and not start.says("day", "nth"):
        start |= Parts(day=1)
    elif start.says("weeks_ahead") and not start.says("weekdays", "weekend"):
        start |= Parts(weekdays=frozenset({0}))
    return day_of(start, today)
