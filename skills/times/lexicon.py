"""The catalogues' words of time, each with its tags: the classes that the grammar names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from rapidfuzz.distance import OSA

from skills.core.language import LANGUAGES, language
from skills.core.text import fold
from skills.times.numerals import number_tags
from skills.times.parts import DAY, HOUR, MINUTE, MONTH, WEEK, YEAR, Daypart, Duration

Tags = Mapping[str, Any]
"""A word's classes, each with what the word means in it."""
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
# "Mail" is no slip for "Mai", nor "Haut" for "heut".
_SHORTEST_WITH_TYPO = {"month": 6, "weekday": 5, "relative": 4, "tonight": 5, "daypart": 4}
_SHORTEST_MISSPELT = 5
_VALUES = (*range(20), *range(20, 100, 10))


@dataclass(frozen=True, slots=True)
class Habits:
    """How a language writes times."""

    words: frozenset[str]
    """Those by which a sentence is taken to be in it."""
    ordinary: frozenset[str]
    homonyms: frozenset[str]
    plural_endings: tuple[str, ...]
    infinitive: str
    capital_nouns: bool
    counts_to_24: bool
    month_first: bool


@dataclass(frozen=True, slots=True)
class Lexicon:
    tags: Mapping[str, Tags]
    """By folded word or phrase."""
    openings: frozenset[str]
    """What a longer phrase begins with."""
    habits: tuple[Habits, ...]
    names: Mapping[str, tuple[str, ...]]
    """By tag, the words in which a slip is looked for."""

    def misspelt(self, word: str, kinds: Sequence[str], *, loosely: bool = False) -> Tags:
        """The tags of the word of these kinds that is one slip of the finger away, if any.

        `loosely` allows a slip in the first letter, and two in a long word.
        """
        slips = 2 if loosely and len(word) >= _SHORTEST_MISSPELT else 1
        names = (
            name
            for kind in kinds
            if len(word) >= _SHORTEST_WITH_TYPO[kind]
            for name in self.names[kind]
            if loosely or name[0] == word[0]
        )
        near = (name for name in names if OSA.distance(word, name, score_cutoff=slips) <= slips)
        return self.tags.get(next(near, ""), {})


@cache
def lexicon() -> Lexicon:
    """Of every language at once."""
    tags: dict[str, dict[str, Any]] = defaultdict(dict)
    habits = []
    for code in LANGUAGES:
        catalogue = language(code).catalogue
        table = catalogue["times"]
        little = [(line, {"little": True}) for line in catalogue["hear"]["function_words"]]
        words = set()
        for spellings, meaning in (*little, *_entries(table), *_numbers(table)):
            for word in _split(spellings):
                tags[word].update(meaning)
                words.add(word)
        habits.append(_habits(table, frozenset(words)))
    phrases = (phrase.split() for phrase in tags)
    return Lexicon(
        dict(tags),
        frozenset(" ".join(words[:n]) for words in phrases for n in range(1, len(words))),
        tuple(habits),
        {
            kind: tuple(w for w in tags if kind in tags[w] and len(w) >= _SHORTEST_MISSPELT)
            for kind in _SHORTEST_WITH_TYPO
        },
    )


def _habits(table: Mapping[str, Any], words: frozenset[str]) -> Habits:
    return Habits(
        words=words,
        ordinary=frozenset(_split(table["ordinary"])),
        homonyms=frozenset(_split(table["homonyms"])),
        plural_endings=tuple(_split(table["plural_endings"])),
        infinitive=table["infinitive"],
        capital_nouns=table["capital_nouns"],
        counts_to_24=table["counts_to_24"],
        month_first=table["month_first"],
    )


def _split(spellings: str) -> list[str]:
    return [" ".join(word.split()) for word in fold(spellings).split(",") if word.strip()]


def _entries(table: Mapping[str, Any]) -> Iterator[_Entry]:
    for tag, words in table["words"].items():
        yield words, {tag: True}
    for key, tag, first in (
        ("weekdays", "weekday", 0),
        ("short_weekdays", "short_weekday", 0),
        ("weekly", "weekly", 0),
        ("months", "month", 1),
        ("relative", "relative", -2),
    ):
        yield from ((words, {tag: value}) for value, words in enumerate(table[key], first))
    for name, words in table["units"].items():
        yield words, {"unit": _UNITS[name], f"{name}s": True}
    for name, words in table["lengths"].items():
        yield words, {"unit": _LENGTHS[name]}
    for name, words in table["frequencies"].items():
        yield words, {"frequency": _FREQUENCIES[name]}
    for key, tag in (("dayparts", "daypart"), ("daypart_adverbs", "daypart_adverb")):
        yield from ((words, {tag: Daypart[name.upper()]}) for name, words in table[key].items())


def _numbers(table: Mapping[str, Any]) -> Iterator[_Entry]:
    cardinals = dict(zip(_VALUES, map(_split, table["numbers"]), strict=True))
    ordinals = {
        value: ["".join(pair) for pair in product(_split(stems), table["ordinal_endings"])]
        for value, stems in zip(_VALUES[1:], table["ordinals"], strict=False)
    }
    ones = {value: cardinals[value] for value in range(1, 10)} | {1: _split(table["words"]["one"])}
    for form, one, ten in product(table["compounds"], ones, _VALUES[20:]):
        words = _compounds(form, ones[one], cardinals[ten])
        cardinals.setdefault(ten + one, []).extend(words)
        if ten + one <= 31:
            ends_in_ten = form.endswith("{ten}")
            pair = (ones[one], ordinals[ten]) if ends_in_ten else (ordinals[one], cardinals[ten])
            ordinals.setdefault(ten + one, []).extend(_compounds(form, *pair))
    for value, words in cardinals.items():
        yield ",".join(words), {**number_tags(value), "spoken": True}
    for value, words in ordinals.items():
        yield ",".join(words), {"ordinal": value, "spoken": True}
    for form, value in product(table["and_a_half"], ones):
        yield ",".join(_compounds(form, ones[value], [""])), {"amount": value + 0.5}
    yield table["words"]["one_and_a_half"], {"amount": 1.5}


def _compounds(form: str, ones: list[str], tens: list[str]) -> list[str]:
    return [form.format(one=one, ten=ten) for one, ten in product(ones, tens)]
