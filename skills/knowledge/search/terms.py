"""The keys under which a text is indexed: its stems, its weekdays and its aspects."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cache, lru_cache

from skills.knowledge.search.segments import clauses_of
from skills.knowledge.sources.cells import HOURS, PHONE
from skills.language.calendar import short_weekdays, weekdays
from skills.language.locale import DEFAULT_LANGUAGE, LANGUAGES, load_locale
from skills.language.vocabulary import (
    LONGEST_STEMMED,
    any_listed,
    any_of,
    is_content,
    shortest_stem,
    word_list,
)
from skills.language.words import Word, fold, spellings, words_of

_SHORTEST_COMPOUND_PART = 5
_LONGEST_NOTICE = 8
_SHORTEST_VERB = 3
"""Keeps the `zu` of `Auszug` from being read as an infix."""
_SHORTEST_WITH_NOUN_ENDING = 7
_TO = rf"(?:[-–]|{any_of('search_to')})"
_EURO = rf"(?:EUR|{any_of('search_currencies')})"
_CURRENCY = rf"(?:[€$£]|\b(?:{_EURO}|CHF)\b|(?<=\d){_EURO}\b)"
_NUMBER = r"(?<![\d.,])\d[\d.,]{0,15}"
MONEY = re.compile(rf"({_NUMBER})[-–]? ?{_CURRENCY}|{_CURRENCY} ?({_NUMBER})")
_DAY_RANGE = re.compile(rf"\b([^\W\d]+)\.? ?{_TO} ?([^\W\d]+)")
_SEVERAL_DAYS = {
    "search_daily": range(7),
    "search_workdays": range(5),
    "search_weekend": (5, 6),
    "search_sunday": (6,),
}


class Aspect(StrEnum):
    """What can be asked about an item. The underscore keeps these keys apart from stems."""

    PRICE = "_price"
    DURATION = "_duration"
    HOURS = "_hours"
    PHONE = "_phone"
    EMAIL = "_email"
    ADDRESS = "_address"


_VALUE_PATTERNS = {
    Aspect.PRICE: MONEY,
    Aspect.HOURS: HOURS,
    Aspect.PHONE: PHONE,
    Aspect.EMAIL: re.compile(r"\w@\w"),
    Aspect.ADDRESS: re.compile(rf"\d[a-z]?(?:,| {any_of('search_in')}|\n) ?\d{{5}} [A-ZÀ-Þ]"),
}


@lru_cache(maxsize=65536)
def stem(folded: str) -> str:
    """The word's key in the index.

    It is always stemmed in the default language. A row or a question of two words does not show
    its language, and both must still give the same key.
    """
    if len(folded) > LONGEST_STEMMED or not folded.isalpha():
        return folded[:LONGEST_STEMMED]
    if folded in weekdays():
        return _day_keys()[weekdays()[folded]]
    folded = shortest_stem(folded)
    endings = word_list("search_noun_endings", DEFAULT_LANGUAGE)
    if len(folded) < _SHORTEST_WITH_NOUN_ENDING:
        return folded
    return min((folded.removesuffix(ending) for ending in endings), key=len, default=folded)


def search_words(text: str) -> list[Word]:
    """Return the text's words, with "Check-in" as one word, since it is no "Check-out"."""
    words: list[Word] = []
    for word in words_of(text):
        if word.after_hyphen and any_listed([word], "search_particles"):
            first = words.pop()
            typed, folded = text[first.start : word.end], first.folded + word.folded
            words.append(replace(first, text=typed, folded=folded, end=word.end))
        else:
            words.append(word)
    return words


def is_keyword(word: Word) -> bool:
    """Whether the word is worth indexing and searching for."""
    if word.folded in word_list("search_qualifiers"):
        return True
    return is_content(word) and word.folded not in word_list("search_little_words")


def is_chatter(word: Word) -> bool:
    return word.folded in word_list("search_chatter")


def plain_verbs(key: str) -> set[str]:
    """Return the possible stems of a verb like `einzulagern` or `eingelagert`, without infix."""
    return {
        stem(prefix + key.removeprefix(prefix + infix).removesuffix(ending))
        for prefix in word_list("search_verb_prefixes")
        for infix in word_list("search_verb_infixes")
        if key.startswith(prefix + infix) and len(key) >= len(prefix + infix) + _SHORTEST_VERB
        for ending in ("", *word_list("search_participle_endings"))
    }


@cache
def fittings() -> frozenset[str]:
    """Return the stems of the words for fitting a part, such as "wechseln"."""
    return frozenset(map(stem, word_list("search_fitting")))


def stems_of(text: str) -> frozenset[str]:
    return frozenset(stem(word.folded) for word in search_words(text) if is_keyword(word))


@lru_cache(maxsize=2048)
def keys_of(text: str) -> frozenset[str]:
    words = search_words(text)
    keys = {stem(w.folded) for w in words if is_keyword(w) or any_listed([w], "search_sizes")}
    keys.update(_separated_verbs(text, words))
    keys.update([aspect for key in keys if (aspect := _named_aspect(key))])
    keys.update(aspect for aspect, pattern in _VALUE_PATTERNS.items() if pattern.search(text))
    return frozenset(keys.union(_days_in(text, words)))


def shows(aspect: Aspect, text: str) -> bool:
    """Whether the text has an actual value for the aspect, not only a word such as "Preis"."""
    return bool(_VALUE_PATTERNS[aspect].search(text))


def states_amount(text: str) -> bool:
    """Whether the text says how much is to be paid, and not only that something is."""
    has_figure = any(map(str.isdigit, text)) and Aspect.PRICE in keys_of(text)
    is_share = "%" in text or any_listed(words_of(text), "search_amounts")
    return has_figure or is_share or any_listed(words_of(text), "search_on_request")


def aspect_at(words: Sequence[Word]) -> tuple[Aspect | None, int]:
    """Return the aspect that the first words ask for, and the number of those words."""
    # A function word alone is no aspect, though `eure` has the stem of `EUR`.
    for length in range(len(words), 0 if is_keyword(words[0]) else 1, -1):
        if aspect := _aspects().get(" ".join(stem(word.folded) for word in words[:length])):
            return aspect, length
    return None, 0


@cache
def qualifiers() -> frozenset[str]:
    return frozenset(map(stem, word_list("search_qualifiers")))


def day_key(weekday: int) -> str:
    return _day_keys()[weekday % 7]


def is_day(key: str) -> bool:
    return key in _day_keys()


@cache
def synonyms() -> Mapping[str, frozenset[str]]:
    groups = [frozenset(map(stem, group)) for code in LANGUAGES for group in _synonym_groups(code)]
    return {
        key: frozenset().union(*(group for group in groups if key in group))
        for key in frozenset().union(*groups)
        if not is_day(key)
    }


@lru_cache(maxsize=65536)
def _named_aspect(key: str) -> Aspect | None:
    """Return the aspect that the key names, also by a compound's last part, as in `Nettopreis`."""
    ends = (key[n:] for n in range(len(key) - _SHORTEST_COMPOUND_PART + 2))
    return _aspects().get(key) or next(filter(None, map(_aspects().get, ends)), None)


@cache
def _aspects() -> Mapping[str, Aspect]:
    return {
        " ".join(map(stem, phrase.split())): aspect
        for aspect in Aspect
        for phrase in word_list(f"search{aspect}")
    }


def _separated_verbs(text: str, words: Sequence[Word]) -> Iterator[str]:
    """Yield the stem of `abholen` for "Bitte holen Sie das Paket bis 11 Uhr ab"."""
    if not any_listed(words, "search_verb_prefixes"):
        return
    for *before, last in clauses_of(text, words):
        if last.text in word_list("search_verb_prefixes"):
            verbs = [word for word in before if word.text.islower() and is_keyword(word)]
            yield from (stem(last.folded + verb.folded) for verb in verbs[:1])


def _days_in(text: str, words: Sequence[Word]) -> Iterator[str]:
    """Yield the keys of the text's weekdays. `Sa` is Saturday, and `Mo–Fr` includes Wednesday."""
    named = [_any_weekday(word.folded) for word in words if word.text.istitle()]
    is_list = sum(day is not None for day in named) > len(words) / 2
    is_notice = len(words) <= _LONGEST_NOTICE and any_listed(words, "search_hours")
    if len(words) < 4 or is_list or is_notice or HOURS.search(text):
        yield from (day_key(day) for day in named if day is not None)
        for key, days in _SEVERAL_DAYS.items():
            if any_listed(words, key):
                yield from map(day_key, days)
    for found in _DAY_RANGE.finditer(text):
        first, last = (_any_weekday(fold(end)) for end in found.groups())
        if first is not None and last is not None:
            yield from (day_key(first + n) for n in range((last - first) % 7 + 1))


def _any_weekday(folded: str) -> int | None:
    return weekdays().get(folded, short_weekdays().get(folded))


@cache
def _day_keys() -> tuple[str, ...]:
    """Return one key for each weekday, Monday first. A day's names in all languages share it."""
    return tuple(
        spellings(day)[0] for day in load_locale(DEFAULT_LANGUAGE).data["times"]["weekdays"]
    )


def _synonym_groups(code: str) -> list[list[str]]:
    return [spellings(line) for line in load_locale(code).data["hear"]["search_synonyms"]]
