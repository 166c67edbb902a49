"""Which day the parts mean."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from skills.times.outcome import Problem, UnclearError
from skills.times.parts import Duration, Parts
from skills.times.recurrence import LAST, WEEKEND

MOST_YEARS = 50


def day_of(parts: Parts, today: date) -> date:
    """Every way in which the parts name the day must lead to the same one."""
    if parts.year and abs(parts.year - today.year) > MOST_YEARS:
        raise UnclearError(Problem.TOO_FAR if parts.year > today.year else Problem.PAST)
    if parts.weekdays and len(parts.weekdays) > 1 and not parts.nth:
        raise UnclearError(Problem.CONFLICT)
    if parts.swappable and not parts.says("weekdays", "relative"):
        raise UnclearError(Problem.PARTIAL)
    if parts.day or parts.nth:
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
    # Only a day without its month may stand for a short month's last.
    if parts.month and parts.day not in (None, LAST, day.day):
        raise UnclearError(Problem.IMPOSSIBLE)
    return day


def _months(parts: Parts, today: date) -> Iterator[date]:
    """The first days of the months that can be meant."""
    first = today.replace(day=1)
    year = parts.year or (None if parts.years_ahead is None else today.year + parts.years_ahead)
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
