"""From what was said to a schedule."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from skills.times.days import MOST_YEARS, day_of, moved
from skills.times.hours import WHOLE_DAY, hour_of, hour_today, since_midnight
from skills.times.outcome import Note, Problem, UnclearError
from skills.times.parts import DAY_FIELDS, HOUR_FIELDS, Duration, Parts
from skills.times.recurrence import LAST, SHORTEST_MONTH, Recurrence, Unit
from skills.times.schedule import Schedule
from skills.times.series import recurrence_of
from skills.times.wall import instant, is_after, is_repeated, is_skipped, plus, wall_of

Resolved = tuple[Schedule, tuple[Note, ...]]


@dataclass(frozen=True, slots=True)
class Setting:
    now: datetime
    default_time: time
    today: date
    """The day that "heute" means."""


def resolve(parts: Parts, setting: Setting) -> Resolved:
    """Raises `UnclearError` where the sender must be asked."""
    if parts.problem or parts.shift:
        raise UnclearError(parts.problem or Problem.PARTIAL)
    if not parts:
        raise UnclearError(Problem.MISSING)
    if parts.start and not parts.repeats:
        parts = parts.without("start") & parts.start
    schedule, notes = _series(parts, setting) if parts.repeats else _once(parts, setting)
    if not is_after(schedule.first, setting.now):
        # "heute" is not past just because the default hour is.
        lacks_hour = Note.DEFAULT_HOUR in notes and schedule.first.date() == setting.today
        raise UnclearError(Problem.MISSING if lacks_hour else Problem.PAST)
    if schedule.first.year - setting.today.year > MOST_YEARS:
        raise UnclearError(Problem.TOO_FAR)
    return schedule, notes


def clock_notes(wall: datetime, now: datetime) -> tuple[Note, ...]:
    if is_skipped(wall, now.tzinfo):
        return (Note.SKIPPED,)
    return (Note.REPEATED,) if is_repeated(wall, now.tzinfo) else ()


def _once(parts: Parts, setting: Setting) -> Resolved:
    now = setting.now
    if parts.offset and parts.offset.seconds:
        return Schedule(_elapsed(parts, parts.offset, now)), ()
    notes: list[Note] = []
    day = day_of(parts, setting.today) if parts.has_day else now.date()
    hour = hour_today(parts, since_midnight(now.time())) if day == now.date() else hour_of(parts)
    if hour is None and parts == Parts(offset=parts.offset):
        hour = since_midnight(now.time())
    elif hour is None:
        hour = since_midnight(setting.default_time)
        notes.append(Note.DEFAULT_HOUR)
    wall = _at(day, hour)
    if not parts.has_day and not is_after(instant(wall, now.tzinfo), now):
        wall = _at(day + WHOLE_DAY, hour_of(parts) or timedelta())
    if parts.day not in (None, LAST, day.day):
        notes.append(Note.SHORT_MONTH)
    return Schedule(instant(wall, now.tzinfo)), (*notes, *clock_notes(wall, now))


def _elapsed(parts: Parts, offset: Duration, now: datetime) -> datetime:
    if parts.without("offset") not in (Parts(), Parts(relative=0)):
        raise UnclearError(Problem.CONFLICT)
    day = moved(now.date(), offset)
    start = now if day == now.date() else instant(datetime.combine(day, now.time()), now.tzinfo)
    return plus(start, timedelta(seconds=offset.seconds)).replace(microsecond=0)


def _series(parts: Parts, setting: Setting) -> Resolved:
    now, notes = setting.now, []
    recurrence, since = recurrence_of(parts, setting.today)
    if step := recurrence.elapsed:
        return _short_series(parts, recurrence, step, setting)
    if (hour := hour_of(parts)) is None:
        hour = since_midnight(setting.default_time)
        notes.append(Note.DEFAULT_HOUR)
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
        notes.append(Note.SHORT_MONTH)
    return Schedule.repeating(recurrence, wall, now.tzinfo), (*notes, *clock_notes(wall, now))


def _short_series(
    parts: Parts, recurrence: Recurrence, step: timedelta, setting: Setting
) -> Resolved:
    """It starts after one step, or when the sender says. It cannot keep to some days or hours."""
    if parts.says(*DAY_FIELDS) or (parts.daypart and not (parts.clock or parts.start)):
        raise UnclearError(Problem.PARTIAL)
    notes: tuple[Note, ...] = ()
    if begin := parts.only(*HOUR_FIELDS, "start"):
        schedule, notes = resolve(begin, setting)
        first = schedule.first
    else:
        first = plus(setting.now, step).replace(second=0, microsecond=0)
    return replace(Schedule.repeating(recurrence, wall_of(first), first.tzinfo), first=first), notes


def _a_day_later(recurrence: Recurrence) -> Recurrence:
    """Friday's midnight is Saturday's 00:00."""
    if recurrence.day or recurrence.nth:
        raise UnclearError(Problem.PARTIAL)
    return replace(recurrence, weekdays=tuple(sorted((day + 1) % 7 for day in recurrence.weekdays)))


def _at(day: date, hour: timedelta) -> datetime:
    return datetime.combine(day, time()) + hour
