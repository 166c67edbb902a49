"""The days that a question asks about, and whether a row or a line holds for them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from skills.knowledge.search.columns import is_remark
from skills.knowledge.search.query import Query, Term, query_of
from skills.knowledge.search.terms import Aspect, day_key, is_day, keys_of
from skills.knowledge.sources.cells import mentions
from skills.knowledge.sources.sheets import TITLE_SEPARATOR
from skills.knowledge.types import Passage
from skills.language.times.date_ranges import date_ranges
from skills.language.times.feasts import is_public_holiday
from skills.language.times.periods import read_period
from skills.language.times.select import choose, tokens_of
from skills.language.vocabulary import word_list
from skills.language.words import Word, words_of

# How closely a text holds for the days. A date counts between the last two: the shorter, the more.
OTHER_DAYS, ANY_DAY, BY_WEEKDAY, BY_DATE = -1.0, 0.0, 1.0, 2.0
_MOST_DAYS = 62
_LONGEST_EXCEPTION = timedelta(45)
_LEAP_DAY = date(2000, 2, 29)


def on_days(query: Query, today: date) -> Query | None:
    """Return the query with its days in place of its words of time, or None if it names no date.

    A plain weekday is none: "Habt ihr am Samstag auf?" asks about every Saturday.
    """
    if not (asked := _asked_period(query, today)):
        return None
    first, last, spans = asked
    text = query.text
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    rest = query_of(text)
    days = tuple(first + timedelta(n) for n in range(min((last - first).days + 1, _MOST_DAYS)))
    terms = tuple(term for term in rest.terms if not is_day(term.stem))
    if Aspect.HOURS in rest.aspects and first == last:
        key = day_key(first.weekday())
        terms += (Term(Word(key, key, *spans[0]), key, is_noun=True, is_circumstance=False),)
    return replace(query, terms=terms, aspects=rest.aspects, days=days)


def _asked_period(query: Query, today: date) -> tuple[date, date, Sequence[tuple[int, int]]] | None:
    ranges = date_ranges(query.text)
    if ranges and (days := ranges[0].around(today)):
        return *days, [(ranges[0].start, ranges[0].end)]
    tokens = tokens_of(query.text, brief=True)
    is_relative = any(token.has("relative", "this", "next") for token in tokens)
    if is_relative and (period := read_period(query.text, datetime.combine(today, time(), UTC))):
        spans = choose(query.text, today, brief=True).spans
        last = period[1] - timedelta(seconds=1)
        return (period[0].date(), last.date(), spans) if spans else None
    now = [(w.start, w.end) for w in query.words if w.folded in word_list("search_now")]
    return (today, today, now) if now and Aspect.HOURS in query.aspects else None


def day_fit(texts: Sequence[str], days: Sequence[date]) -> float:
    """Return how closely the dates and weekdays in the texts, taken together, hold for the days."""
    if not days:
        return ANY_DAY
    weekdays = {key for text in texts for key in keys_of(text) if is_day(key)}
    holding = [day for day in days if not weekdays or day_key(day.weekday()) in weekdays]
    if ranges := [one for text in texts for one in date_ranges(text) if not one.is_open]:
        spans = ((day, one.around(day)) for one in ranges for day in holding)
        lengths = [(span[1] - span[0]).days for day, span in spans if span and span[0] <= day]
        if not lengths:
            return OTHER_DAYS
        return BY_DATE + (1 / (min(lengths) + 1) if len(days) == 1 else 0)
    if len(days) == 1 and any(mentions(text, "search_holidays") for text in texts):
        if is_public_holiday(days[0]):
            return BY_DATE
        return BY_WEEKDAY if weekdays and holding else OTHER_DAYS
    return ANY_DAY if not weekdays else BY_WEEKDAY if holding else OTHER_DAYS


def dating_texts(passage: Passage, line: str = "") -> list[str]:
    """Return the texts that say when a row, or a line of a paragraph, holds.

    A heading counts if it has a range, or is a date and no more: "Stand Mai 2031" is neither.
    """
    own = [value for header, value in passage.cells if not is_remark(header)] or [line]
    if any(map(date_ranges, own)):
        return own
    return own + [
        heading[one.start : one.end]
        for heading in passage.title.split(TITLE_SEPARATOR)
        for one in date_ranges(heading)
        if one.first != one.last or len(words_of(heading[: one.start] + heading[one.end :])) == 0
    ]


def is_exception(texts: Sequence[str]) -> bool:
    """Whether the texts hold for a few dates only, unlike a season."""
    ranges = [one for text in texts for one in date_ranges(text) if not one.is_open]
    spans = [span for one in ranges if (span := one.around(_LEAP_DAY))]
    return bool(spans) and all(last - first < _LONGEST_EXCEPTION for first, last in spans)
