"""Between the wall clock and real instants.

Python compares and subtracts two datetimes of one zone by their wall clocks, which is wrong
across a change of daylight saving. So instants are compared in UTC.
"""

from datetime import UTC, datetime, timedelta, tzinfo


def wall_of(moment: datetime) -> datetime:
    return moment.replace(tzinfo=None, fold=0)


def instant(wall: datetime, zone: tzinfo | None) -> datetime:
    """A time that does not exist moves forward by the gap; one that exists twice is the first."""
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
