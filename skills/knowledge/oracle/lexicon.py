"""The catalogues' words for values and their qualifiers, in every language at once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import regex

from skills.core.language import LANGUAGES, language
from skills.core.text import fold
from skills.core.vocabulary import heard
from skills.times.lexicon import lexicon as time_lexicon

Tags = Mapping[str, Any]
"""A word's classes, each with what the word means in it."""

_PIECE = regex.compile(r"[\p{L}\p{M}]+|[^\s.]")
_DAYS = {"workdays": range(5), "weekend": range(5, 7), "all": range(7)}
_LENGTHS = ("quarter_hour", "three_quarter_hour")
_TIME_WORDS = ("a", "am", "pm", "half_to", "quarter", "three_quarters", "past", "before", "for")


def _entries(spellings: str) -> list[tuple[str, ...]]:
    return [key for entry in spellings.split(",") if (key := tuple(_PIECE.findall(fold(entry))))]


@cache
def listed(key: str) -> frozenset[str]:
    lines = (language(code).catalogue["oracle"][key] for code in LANGUAGES)
    return frozenset("".join(entry) for line in lines for entry in _entries(line))


@cache
def phrases() -> Mapping[tuple[str, ...], Tags]:
    """By the folded words and signs of each phrase."""
    table: dict[tuple[str, ...], dict[str, Any]] = defaultdict(dict)
    for code in LANGUAGES:
        catalogue = language(code).catalogue
        for spellings, tags in (*_own(catalogue["oracle"]), *_of_time(catalogue["times"])):
            for key in _entries(spellings):
                table[key].update(tags)
    for word in heard("negations"):
        table[word,]["negation"] = True
    return dict(table)


def _own(table: Mapping[str, Any]) -> Iterator[tuple[str, Tags]]:
    yield from ((words, {tag: True}) for tag, words in table["words"].items())
    yield from ((words, {"days": frozenset(_DAYS[name])}) for name, words in table["days"].items())
    for section, tag in (("units", "unit"), ("rates", "rate"), ("concepts", "concept")):
        yield from ((words, {tag: name}) for name, words in table[section].items())


def _of_time(table: Mapping[str, Any]) -> Iterator[tuple[str, Tags]]:
    for key in ("weekdays", "weekly"):
        yield from ((words, {"days": frozenset({day})}) for day, words in enumerate(table[key]))
    for day, words in enumerate(table["short_weekdays"]):
        yield words, {"days": frozenset({day}), "short": True}
    yield from ((words, {"month": month}) for month, words in enumerate(table["months"], 1))
    yield from ((words, {"unit": name}) for name, words in table["units"].items())
    yield from ((table["lengths"][name], {"length": name}) for name in _LENGTHS)
    yield from ((table["words"][tag], {tag: True}) for tag in _TIME_WORDS)


@cache
def numerals() -> Mapping[str, Fraction]:
    """The words from which spoken numbers are built. A scale is 100 or more."""
    spoken = time_lexicon().tags.items()
    # Longer words are put together from these, as is everything above a hundred.
    table = {word: Fraction(tags["amount"]) for word, tags in spoken if "amount" in tags}
    table |= {word: Fraction(1) for word, tags in spoken if "one" in tags}
    worth = {"hundred": 100, "thousand": 1000, "million": 10**6, "and_a_half": 0.5, "twice": 2}
    for (word, *rest), tags in phrases().items():
        table.update((word, Fraction(worth[tag])) for tag in worth if tag in tags and not rest)
    return {
        word: amount
        for word, amount in table.items()
        if word.isalpha() and word not in heard("no_numbers")
    }


@lru_cache(maxsize=4096)
def last_concept(word: str) -> str:
    """What a compound is a kind of: a "Vorderachse" is an axle."""
    # A shorter part is there by chance.
    endings = (phrases().get((word[at:],), {}) for at in range(3, min(len(word) - 3, 40)))
    return next((str(tags["concept"]) for tags in endings if "concept" in tags), "")


def ordinal(word: str) -> int | None:
    number: int | None = time_lexicon().tags.get(word, {}).get("ordinal")
    return number


@cache
def contrasts() -> Mapping[str, tuple[str, str]]:
    """By word, its group and its side in the group."""
    return {
        "".join(entry): (group, side)
        for code in LANGUAGES
        for group, sides in language(code).catalogue["oracle"]["contrasts"].items()
        for side, words in sides.items()
        for entry in _entries(words)
    }
