"""The dates of holidays and feast days. The locale files name them by the keys used here."""

from datetime import date
from functools import cache

from dateutil.relativedelta import SU, relativedelta

# Days that no calendar of the `holidays` package has, each by its distance from one that it has.
_DERIVED = {
    "Women's Carnival": ("Easter Sunday", relativedelta(days=-52)),
    "Shrove Monday": ("Easter Sunday", relativedelta(days=-48)),
    "Shrove Tuesday": ("Easter Sunday", relativedelta(days=-47)),
    "Ash Wednesday": ("Easter Sunday", relativedelta(days=-46)),
    "Palm Sunday": ("Easter Sunday", relativedelta(days=-7)),
    "Maundy Thursday": ("Easter Sunday", relativedelta(days=-3)),
    "Holy Saturday": ("Easter Sunday", relativedelta(days=-1)),
    "Whit Saturday": ("Pentecost", relativedelta(days=-1)),
    "Black Friday": ("Thanksgiving Day", relativedelta(days=1)),
    "Saint Nicholas Day": ("Christmas Eve", relativedelta(day=6)),
    "Saint Martin's Day": ("Christmas Eve", relativedelta(month=11, day=11)),
    "Bonfire Night": ("Christmas Eve", relativedelta(month=11, day=5)),
    "Sunday of the Dead": ("Christmas Eve", relativedelta(weekday=SU(-5))),
    **{f"Advent {n}": ("Christmas Eve", relativedelta(weekday=SU(n - 5))) for n in range(1, 5)},
}
# Of two days with one name, such as "Labor Day", the later calendar's counts.
_CALENDARS = (
    ("US", None, ("public", "unofficial")),
    ("AT", None, ("public",)),
    ("DE", "BB", ("public",)),
)


def feast_day(name: str, year: int) -> date | None:
    """Return the day of a feast, or None for a year in which the calendars do not have it."""
    base, distance = _DERIVED.get(name, (name, relativedelta()))
    day = _days(year).get(base)
    return day and day + distance


@cache
def _days(year: int) -> dict[str, date]:
    from holidays import country_holidays  # Slow to import and seldom needed.

    days: dict[str, date] = {}
    for country, region, categories in _CALENDARS:
        calendar = country_holidays(
            country, region, year, observed=False, language="en_US", categories=categories
        )
        days |= {name: day for day in calendar for name in calendar.get_list(day)}
    return days


def is_public_holiday(day: date) -> bool:
    """Whether the day is a holiday in all of Germany."""
    return day in _nationwide(day.year)


@cache
def _nationwide(year: int) -> frozenset[date]:
    from holidays import country_holidays

    return frozenset(country_holidays("DE", years=year))
