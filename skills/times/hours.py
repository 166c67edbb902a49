"""Which time of day the parts mean. It is counted from midnight, and may pass the next one."""

from datetime import time, timedelta

from skills.times.outcome import Problem, UnclearError
from skills.times.parts import Clock, Daypart, Parts

HALF_DAY = timedelta(hours=12)
WHOLE_DAY = timedelta(days=1)

# A bare hour up to this one is in the afternoon.
_LAST_AFTERNOON = 5
# Up to this one, "heute um 7" is the evening once the morning is over. Later it may be a slip.
_LAST_SURE_EVENING = 7
_HOURS = {
    Daypart.MORNING: range(13),
    Daypart.FORENOON: range(6, 13),
    Daypart.NOON: range(11, 16),
    Daypart.AFTERNOON: range(12, 20),
    Daypart.EVENING: range(16, 28),
    Daypart.NIGHT: range(19, 31),
}


def since_midnight(clock: Clock | time) -> timedelta:
    return timedelta(hours=clock.hour, minutes=clock.minute)


def hour_of(parts: Parts) -> timedelta | None:
    """On a day that is named, and is not today."""
    clock, daypart = parts.clock, parts.daypart
    if not clock:
        return timedelta(hours=daypart.value) if daypart else None
    if daypart:
        hour = within(clock, daypart)
        if hour is None:
            raise UnclearError(Problem.CONFLICT)
        # "am 3. Mai um 2 Uhr nachts" is on the 3rd, but midnight ends it.
        is_same_day = (
            daypart is Daypart.NIGHT and not parts.overnight and clock.hour not in (12, 24)
        )
        return hour % WHOLE_DAY if is_same_day else hour
    is_afternoon = clock.is_open and not clock.digital and clock.hour <= _LAST_AFTERNOON
    return since_midnight(clock) + HALF_DAY * is_afternoon


def hour_today(parts: Parts, now: timedelta) -> timedelta | None:
    """Today, or with no day named. It may have passed."""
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
    may_turn = clock.hour <= _LAST_SURE_EVENING or not (parts.has_day or clock.formal)
    return early + HALF_DAY if may_turn else early


def within(clock: Clock, daypart: Daypart) -> timedelta | None:
    """The reading of the clock that falls into this part of the day."""
    steps = (0, 12, 24) if clock.is_open else (0, 24)
    hour = next((clock.hour + step for step in steps if clock.hour + step in _HOURS[daypart]), None)
    return None if hour is None else timedelta(hours=hour, minutes=clock.minute)
