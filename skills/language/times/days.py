"""Finds the day that the parts of a time expression name."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from skills.language.times.feasts import feast_day
from skills.language.times.parts import Duration, Parts
from skills.language.times.result import Problem, UnclearError
from skills.language.times.schedule import LAST, WEEKEND

MOST_YEARS = 50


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
        ahead = 7 if parts.weekdays or parts.this is False else 1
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


def first_day(start: Parts, today: date) -> date:
    """Return the day on which something starts. A week or a month means its first day."""
    if start.says("month", "months_ahead") and not start.says("day", "nth"):
        start |= Parts(day=1)
    elif start.says("weeks_ahead") and not start.says("weekdays", "weekend"):
        start |= Parts(weekdays=frozenset({0}))
    return day_of(start, today)


def last_day(end: Parts, since: date, today: date) -> date:
    """Return the day on which something ends. A weekday or a date is the next from `since` on."""
    is_from_today = end.says("relative", "offset", "weeks_ahead", "months_ahead", "years_ahead")
    if end.says("weeks_ahead") and not end.says("weekdays", "weekend"):
        end |= Parts(weekdays=frozenset({max(WEEKEND)}))
    return day_of(end, today if is_from_today else since)
