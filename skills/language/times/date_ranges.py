"""Reads the dates and ranges of dates in a table or a notice: "24.12.", "Mai–September".

Unlike a reminder's time, one without a year holds in every year.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, lru_cache

from dateutil.relativedelta import relativedelta

from skills.language.calendar import month_names
from skills.language.locale import LANGUAGES, load_locale
from skills.language.times.feasts import feast_day
from skills.language.times.parts import Parts
from skills.language.times.tokens import TimeToken, tokenise
from skills.language.words import fold, spellings, words_of

_IN_DIGITS = re.compile(r"\d\.\d\d?\.|\d[-/]\d\d?[-/]\d")
_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=\w)")
_DASH = re.compile("[-–—]")
_LAST_DAY = 31


@dataclass(frozen=True, slots=True)
class DateRange:
    """A day, a month or a feast, or the time from one to another."""

    first: Parts
    last: Parts
    start: int
    end: int
    """With `start`, its position in the text."""
    is_open: bool = False
    """Whether it is only the beginning or the end of something: "ab 1. Mai"."""

    def around(self, day: date) -> tuple[date, date] | None:
        """Return the first and last day of its first occurrence that is not over by `day`."""
        years = (self._beginning_in(year) for year in range(day.year - 1, day.year + 2))
        return next((days for days in years if days and day <= days[1]), None)

    def _beginning_in(self, year: int) -> tuple[date, date] | None:
        year = self.first.year or self.last.year or year
        first, last = _day(self.first, year, 1), _day(self.last, year, _LAST_DAY)
        if first and last and last < first and self.last.year:
            first = _day(self.first, year - 1, 1)
        elif first and last and last < first:
            last = _day(self.last, year + 1, _LAST_DAY)
        return (first, last) if first and last and first <= last else None


@lru_cache(maxsize=1024)
def date_ranges(text: str) -> tuple[DateRange, ...]:
    # Most texts have no date, and tokenising them all would slow indexing.
    if not _IN_DIGITS.search(text) and _names().isdisjoint(w.folded for w in words_of(text)):
        return ()
    tokens = tokenise(_HYPHEN.sub("–", text))
    ranges: list[DateRange] = []
    previous = -1
    for start, end, parts in _points(tokens):
        token = tokens[start]
        is_through = start == previous + 1 and tokens[previous].has("through")
        if ranges and (is_through or (start == previous and _DASH.search(token.gap))):
            ranges[-1] = replace(ranges[-1], last=parts, end=tokens[end - 1].end, is_open=False)
        else:
            is_open = tokens[start - 1].has("from", "until")
            ranges.append(DateRange(parts, parts, token.start, tokens[end - 1].end, is_open))
        previous = end
    # In "24./25.12." and "3. bis 10. Juli", only the last day has the month.
    complete: list[DateRange] = []
    for one in reversed(ranges):
        is_listed = complete and complete[0].start - one.end <= len(" und ")
        last = complete[0].first.only("month", "year") | one.last if is_listed else one.last
        last = one.last if one.last.month or one.last.holiday else last
        first = one.first if one.first.month else last.only("month") | one.first
        is_word = first == last and not last.day and not _is_name(text[one.start : one.end], last)
        if all(end.month or end.holiday for end in (first, last)) and not is_word:
            complete.insert(0, replace(one, first=first, last=last))
    return tuple(complete)


def _points(tokens: Sequence[TimeToken]) -> Iterator[tuple[int, int, Parts]]:
    """Yield each day or month with the positions of its tokens."""
    at = 1
    while at < len(tokens) - 1:
        start, token, before, after = at, tokens[at], tokens[at - 1], tokens[at + 1]
        at += 1
        if token.has("date"):
            yield start, at, token.tags["date"]
        elif token.has("loose_date") and before.has("date", "on") and not after.has("oclock"):
            yield start, at, token.tags["loose_date"]
        elif token.has("holiday"):
            yield start, at, Parts(holiday=token.tags["holiday"])
        elif token.has("month") or (token.has("ordinal", "number") and after.has("month")):
            parts = Parts()
            if not token.has("month"):
                parts, at = Parts(day=token.tags.get("ordinal") or token.tags["number"]), at + 1
            parts |= Parts(month=tokens[at - 1].tags["month"])
            if tokens[at].has("year"):
                parts, at = parts | Parts(year=tokens[at].tags["year"]), at + 1
            if not token.has("leading_month") or after.has("dash", "through", "year", "edge"):
                yield start, at, parts
        elif token.has("ordinal"):
            yield start, at, Parts(day=token.tags["ordinal"])


def _is_name(text: str, parts: Parts) -> bool:
    """Whether the text alone is a date. "Jan" is one only beside a day or another month."""
    return bool(parts.holiday or parts.year) or fold(text) in month_names()


def _day(parts: Parts, year: int, default: int) -> date | None:
    year = parts.year or year
    if parts.holiday:
        return feast_day(parts.holiday, year)
    if not (parts.month and 1 <= parts.month <= 12 and date.min.year < year < date.max.year):
        return None
    return date(year, parts.month, 1) + relativedelta(day=parts.day or default)


@cache
def _names() -> frozenset[str]:
    """Return the last word of each name of a month or a feast."""
    tables = [load_locale(code).data["times"] for code in LANGUAGES]
    entries = (
        entry
        for table in tables
        for entry in (*table["months"], *table["short_months"], *table["holidays"].values())
    )
    return frozenset(name.split()[-1] for entry in entries for name in spellings(entry))
