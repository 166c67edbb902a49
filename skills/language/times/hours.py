"""Finds the time of day that the parts of a time expression name."""

from datetime import time, timedelta

from skills.language.times.parts import Clock, Daypart, Parts
from skills.language.times.result import Problem, UnclearError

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
_SPREAD = {
    2: (Daypart.MORNING, Daypart.EVENING),
    3: (Daypart.MORNING, Daypart.NOON, Daypart.EVENING),
    4: (Daypart.MORNING, Daypart.NOON, Daypart.AFTERNOON, Daypart.EVENING),
}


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


def time_of(hour: timedelta) -> time:
    return time(*divmod(hour.seconds // 60, 60))


def hours_of(parts: Parts) -> list[timedelta]:
    """Return each time since midnight at which a series is due. Empty if the parts give none."""
    hours: list[timedelta] = []
    for one in (parts, *(parts.further_hours or ())):
        if (hour := hour_of(one)) is None:
            continue
        # "um 8 und um 6" goes on into the evening.
        may_turn = one.clock and one.clock.is_open and not one.daypart and hour < HALF_DAY
        hours.append(
            hour + HALF_DAY if hours and may_turn and hour <= hours[-1] < hour + HALF_DAY else hour
        )
    if not hours and parts.per_day in _SPREAD:
        return [timedelta(hours=daypart.value) for daypart in _SPREAD[parts.per_day]]
    if parts.per_day not in (None, len(hours)):
        raise UnclearError(Problem.PARTIAL)
    if len({hour % WHOLE_DAY for hour in hours}) < len(hours):
        raise UnclearError(Problem.CONFLICT)
    return hours
