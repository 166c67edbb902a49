"""The tags by which the grammar matches: for the locale files' time words, and for numerals."""

import re
from calendar import monthrange
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from rapidfuzz.distance import OSA

from skills.language.locale import LANGUAGES, load_locale
from skills.language.numbers import cardinals, ordinals, read_digits
from skills.language.times.parts import (
    DAY,
    HOUR,
    IMPOSSIBLE,
    MINUTE,
    MONTH,
    WEEK,
    YEAR,
    Clock,
    Daypart,
    Duration,
    Parts,
)
from skills.language.words import spellings

Tags = Mapping[str, Any]
"""A word's tags (word classes), each mapped to the word's value in that class."""
_Entry = tuple[str, Tags]
_UNITS = {
    "second": Duration(seconds=1),
    "minute": MINUTE,
    "hour": HOUR,
    "day": DAY,
    "week": WEEK,
    "month": MONTH,
    "year": YEAR,
}
_LENGTHS = {
    "quarter_hour": Duration(seconds=900),
    "three_quarter_hour": Duration(seconds=2700),
    "fortnight": Duration(days=14),
    "quarter_year": Duration(months=3),
}
_FREQUENCIES = {
    "minutely": MINUTE,
    "quarter_hourly": Duration(seconds=900),
    "half_hourly": Duration(seconds=1800),
    "hourly": HOUR,
    "daily": DAY,
    "weekly": WEEK,
    "fortnightly": Duration(days=14),
    "monthly": MONTH,
    "quarterly": Duration(months=3),
    "half_yearly": Duration(months=6),
    "yearly": YEAR,
}
# "Mail" is not a typo for "Mai", nor "Haut" for "heut".
_SHORTEST_WITH_TYPO = {
    "month": 6,
    "weekday": 5,
    "weekly": 6,
    "relative": 4,
    "tonight": 5,
    "daypart": 4,
    "hour": 4,
    "weeks": 3,
    "months": 4,
}
_SHORTEST_MISSPELT = 5
_SHORTEST_CORRECTED = 8
_LONGEST = 12
_LEAP_YEAR = 2000
_WHOLE = re.compile(r"(\d{1,9})(\.?)")
_DIGITAL = re.compile(r"(\d\d?):(\d\d)(?::\d\d)?\.?")
_DOTTED = re.compile(r"(\d\d?)[.,](\d\d)\.?")
_DECIMAL = re.compile(r"\d{1,4}[.,]\d\d?")
_FRACTION = re.compile(r"(?:(\d)(?=.⁄))?([13])[/⁄]([24])")
_ISO = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)\.?")
_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)(?:\2(\d{4}|\d\d))?(\.?)")


@dataclass(frozen=True, slots=True)
class TimeConventions:
    """How a language writes times."""

    words: frozenset[str]
    """The words by which a sentence is recognised as being in this language."""
    ordinary: frozenset[str]
    homonyms: frozenset[str]
    plural_endings: tuple[str, ...]
    day_endings: tuple[str, ...]
    infinitive: str
    capital_nouns: bool
    counts_to_24: bool
    month_first: bool


@dataclass(frozen=True, slots=True)
class TimeLexicon:
    """The time words of all languages, with their tags."""

    tags: Mapping[str, Tags]
    """The tags of each folded word or phrase."""
    openings: frozenset[str]
    """The leading words of every phrase that has several words."""
    conventions: tuple[TimeConventions, ...]
    names: Mapping[str, tuple[str, ...]]
    """By tag, the words that `misspelt` compares with."""
    stems: tuple[str, ...]
    """What makes an unknown word look like a time, as "woche" does "Folgewoche"."""

    def corrected(self, word: str) -> Tags:
        """Return the tags of the day that this word misspells, if that day's name is a long one.

        A short name is too near other words: "mögen" is not "morgen".
        """
        tags = self.misspelt(word, ("weekly", "weekday") if word.endswith("s") else ("weekday",))
        if not tags and len(word) >= _SHORTEST_CORRECTED:
            tags = self.misspelt(word, ("relative",))
        return tags

    def misspelt(self, word: str, kinds: Sequence[str], *, loosely: bool = False) -> Tags:
        """Return the tags of a word of these kinds that is one typo away, if there is one.

        `loosely` allows a typo in the first letter, and two typos in a long word.
        """
        typos = 2 if loosely and len(word) >= _SHORTEST_MISSPELT else 1
        names = (
            name
            for kind in kinds
            if len(word) >= _SHORTEST_WITH_TYPO[kind]
            for name in self.names[kind]
            if loosely or name[0] == word[0]
        )
        near = (name for name in names if OSA.distance(word, name, score_cutoff=typos) <= typos)
        return self.tags.get(next(near, ""), {})


@cache
def lexicon() -> TimeLexicon:
    """Return the lexicon, built once from the locale files of all languages."""
    tags: dict[str, dict[str, Any]] = defaultdict(dict)
    conventions = []
    for code in LANGUAGES:
        data = load_locale(code).data
        table = data["times"]
        function_words = [(line, {"little": True}) for line in data["hear"]["function_words"]]
        words = set()
        for entry, meaning in (*function_words, *_entries(table), *_numbers(code)):
            for word in spellings(entry):
                tags[word].update(meaning)
                words.add(word)
        conventions.append(_conventions(table, frozenset(words)))
    phrases = (phrase.split() for phrase in tags)
    return TimeLexicon(
        dict(tags),
        frozenset(" ".join(words[:n]) for words in phrases for n in range(1, len(words))),
        tuple(conventions),
        {
            kind: tuple(
                w
                for w in tags
                if kind in tags[w] and len(w) >= _SHORTEST_MISSPELT - (kind == "weeks")
            )
            for kind in _SHORTEST_WITH_TYPO
        },
        tuple(w for code in LANGUAGES for w in spellings(load_locale(code).data["times"]["stems"])),
    )


def _conventions(table: Mapping[str, Any], words: frozenset[str]) -> TimeConventions:
    return TimeConventions(
        words=words,
        ordinary=frozenset(spellings(table["ordinary"])),
        homonyms=frozenset(spellings(table["homonyms"])),
        plural_endings=tuple(spellings(table["plural_endings"])),
        day_endings=tuple(spellings(table["day_endings"])),
        infinitive=table["infinitive"],
        capital_nouns=table["capital_nouns"],
        counts_to_24=table["counts_to_24"],
        month_first=table["month_first"],
    )


def _entries(table: Mapping[str, Any]) -> Iterator[_Entry]:
    for tag, words in table["words"].items():
        yield words, {tag: True}
    for key, tag, first in (
        ("weekdays", "weekday", 0),
        ("short_weekdays", "short_weekday", 0),
        ("weekly", "weekly", 0),
        ("months", "month", 1),
        ("short_months", "month", 1),
        ("relative", "relative", -2),
        ("day_adjectives", "of_day", 0),
    ):
        yield from ((words, {tag: value}) for value, words in enumerate(table[key], first))
    yield from _length_entries(table)
    for count, words in enumerate(table["multiples"], 2):
        yield words, {"multiple": count, "often": True}
    for name, words in table["holidays"].items():
        yield words, {"holiday": name, "feast": True}
    for days, words in table["seasons"].items():
        yield words, {"feast_days": days.split("/"), "feast": True}
    for hour, words in enumerate(table["dialect_hours"], 1):
        yield words, {"hour": Clock(hour), "dialect_hour": Clock(hour)}
    for key, tag in (("dayparts", "daypart"), ("daypart_adverbs", "daypart_adverb")):
        yield from ((words, {tag: Daypart[name.upper()]}) for name, words in table[key].items())


def _length_entries(table: Mapping[str, Any]) -> Iterator[_Entry]:
    for name, words in table["units"].items():
        yield words, {"unit": _UNITS[name], f"{name}s": True}
    for name, words in table["lengths"].items():
        yield words, {"unit": _LENGTHS[name], "whole_length": True}
    for key, tag in (("short_units", "short_unit"), ("several_units", "several")):
        yield from ((words, {tag: _UNITS[name]}) for name, words in table[key].items())
    for name, words in table["frequencies"].items():
        yield words, {"frequency": _FREQUENCIES[name]}
        for word, ending in product(spellings(words), spellings(table["adjective_endings"])):
            yield word + ending, {"frequent": _FREQUENCIES[name]}


def _numbers(code: str) -> Iterator[_Entry]:
    yield load_locale(code).data["numbers"]["one"], {"one": True}
    for word, value in cardinals(code).items():
        is_whole = isinstance(value, int)
        yield word, {**number_tags(int(value)), "spoken": True} if is_whole else {"amount": value}
    for word, value in ordinals(code).items():
        yield word, {"ordinal": value, "spoken": True}


def number_tags(value: int) -> dict[str, Any]:
    tags: dict[str, Any] = {"number": value, "amount": value}
    if value < 100:
        tags |= {"hour": Clock(value, literal=not value), "minute": value}
    return tags


def numeral_tags(text: str, *, counts_to_24: bool, month_first: bool) -> dict[str, Any]:
    """Return a tag for everything that these digits may be, such as an hour, a date or a year."""
    tags: dict[str, Any] = {"numeral": True}
    if len(text) > _LONGEST:
        return tags
    if match := _WHOLE.fullmatch(text):
        return tags | _whole(match[1], has_dot=bool(match[2]))
    for tag, form in (("digital", _DIGITAL), ("dotted", _DOTTED)):
        if match := form.fullmatch(text):
            literal = match[1].startswith("0")
            tags[tag] = Clock(int(match[1]), int(match[2]), literal, counts_to_24, counts_to_24)
    if ":" in text and "digital" not in tags:
        tags["garbled"] = True
    if _DECIMAL.fullmatch(text) and (number := read_digits(text)):
        tags["amount"] = float(number.value)
    elif match := _FRACTION.fullmatch(text):
        tags["amount"] = int(match[1] or 0) + int(match[2]) / int(match[3])
        tags["fraction"] = tags["amount"]
    if match := _ISO.fullmatch(text):
        tags["date"] = date_parts(int(match[3]), int(match[2]), int(match[1]))
    elif match := _DATE.fullmatch(text):
        tags |= _date(match, month_first=month_first, is_clock="dotted" in tags)
    return tags


def date_parts(day: int, month: int, year: int | None = None) -> Parts:
    if 1 <= month <= 12 and year != 0 and 1 <= day <= monthrange(year or _LEAP_YEAR, month)[1]:
        return Parts(day=day, month=month, year=year)
    return IMPOSSIBLE


def _whole(digits: str, *, has_dot: bool) -> dict[str, Any]:
    value = int(digits)
    tags = number_tags(value)
    if len(digits) == 2 and value < 10:
        tags["hour"] = Clock(value, literal=True)
    if len(digits) in (3, 4) and value // 100 < 24 and value % 100 < 60:
        tags["military"] = Clock(*divmod(value, 100), literal=len(digits) == 4)
    if len(digits) == 4 and 1900 <= value < 2200:
        tags["year"] = value
    if has_dot:
        # The dot may also end the sentence, as in "um 8."
        del tags["amount"]
        if 0 < value < 100:
            tags["ordinal"] = value
    return tags


def _date(match: re.Match[str], *, month_first: bool, is_clock: bool) -> dict[str, Any]:
    first, separator, second, year, dot = match.groups()
    day, month = int(first), int(second)
    if separator == "-" and not year:
        return {}
    if separator == "/" and month > 12:
        day, month = month, day
    parts = date_parts(day, month, int(year) + 2000 * (len(year) == 2) if year else None)
    if separator == "/" and month_first and day <= 12 and int(second) <= 12 and day != month:
        parts |= Parts(swappable=True)
    if year or (dot and separator == "." and not (is_clock and month not in range(1, 13))):
        return {"date": parts}
    return {"loose_date": parts} if month in range(1, 13) and day in range(1, 32) else {}
