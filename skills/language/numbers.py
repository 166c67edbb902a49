"""Reads numbers: digits, number words, and selections such as "1, 3 und 4"."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product
from typing import Any

import regex

from skills.language.locale import LANGUAGES, load_locale
from skills.language.vocabulary import word_list
from skills.language.words import Word, spellings, words_of

MOST_WORDS = 24
"""The most words that `read_words` reads as one number, including hyphens and "and"."""
SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6}

_DIGITS = regex.compile(
    r"""
    (?P<sign>[-−+])?
    (?: (?P<whole>[1-9]\d{0,2}(?P<group>[.,\s'’])\d{3}(?:(?P=group)\d{3})*)
        (?:(?!(?P=group))[.,](?P<decimals>\d+))?
      | (?P<whole>\d+)(?:[.,](?P<decimals>\d+))?
      | [.,](?P<decimals>\d+)
    )
    (?:[.,][-–—]{0,2})?
    """,
    regex.VERBOSE,
)
_LONGEST = 60
# The values of the entries in the locale files' lists of cardinals and ordinals.
_VALUES = (*range(20), *range(20, 100, 10))
_LAST_ORDINAL = 31
# At most 18 digits, so that the number fits into an SQLite integer.
_CHOICE = regex.compile(r"\d{1,18}")
_SELECTED = regex.compile(r"(?!0\d\d)\d{1,4}(?:,(?!0\d\d)\d{1,4})*")
_RANGE = regex.compile(r"(\d+)(?:\s*[-–]\s*(\d+))?")
_MOST_SELECTED = 200


@dataclass(frozen=True, slots=True)
class Number:
    """The exact value of a number that was written in digits."""

    value: Fraction
    ambiguous: bool = False
    """Whether the writer may have meant decimals, as in `1.000`. If so, ask before acting."""

    @property
    def plain(self) -> int | float:
        return int(self.value) if self.value.denominator == 1 else float(self.value)


@lru_cache(maxsize=1024)
def read_digits(text: str) -> Number | None:
    """Return the value of a text that is one number in digits, by the same rules in every language.

    A dot, comma, apostrophe or space before each group of three digits marks thousands: `1'000`,
    `1.000,50`, `1,000.50`. Any other dot or comma marks decimals: `1,5`, `0.125`. `1.000` and
    `1,000` fit both rules; they are a thousand, and `ambiguous`. `89,-` is 89.
    """
    if len(text) == 1 and 0 < unicodedata.numeric(text, 0) < 1:
        return Number(Fraction(unicodedata.numeric(text)).limit_denominator(10))
    if len(text) > _LONGEST or not (match := _DIGITS.fullmatch(text)):
        return None
    groups = (match["whole"] or "").split(match["group"])
    decimals = match["decimals"] or ""
    value = Fraction(int("".join(groups) + decimals), 10 ** len(decimals))
    ambiguous = match["group"] in (".", ",") and len(groups) == 2 and not decimals
    return Number(-value if match["sign"] in ("-", "−") else value, ambiguous)


def read_words(words: Sequence[str]) -> tuple[Fraction, int] | None:
    """Return the number that the leading folded words spell, and how many words it takes."""
    if not words or not (parts := _parts(words[0])):
        return None
    length = 1
    while length < min(len(words), MOST_WORDS):
        joined = words[length] == "-" or (parts[-1] >= 100 and words[length] in _joints())
        more = _parts(words[length + joined]) if length + joined < len(words) else ()
        if not more or not _continues(parts[-1], more[0]):
            break
        parts += more
        length += 1 + joined
    return _total(parts), length


def read_position(folded: str) -> int | None:
    """Return the list position that one word names: `2`, "zwei", "zweite" or "2nd"."""
    return int(folded) if _CHOICE.fullmatch(folded) else _positions().get(folded)


def read_choice(words: Sequence[Word]) -> int | None:
    """Return the position in `2`, "Nr. 2" or "die zweite", or None if anything else is said."""
    rest = [word.folded for word in words if word.folded not in word_list("number_words")]
    if len(rest) == 2 and rest[0] in _positions() and rest[1] in word_list("number_pronouns"):
        rest.pop()
    return read_position(rest[0]) if len(rest) == 1 else None


def read_selection(text: str, *, skip_words: bool = False) -> list[int]:
    """Return the list positions in "1, 3 und 4", `1,3`, `2-4` or "die zweite".

    Any other word makes the result empty, unless `skip_words` is set.
    """
    pieces, end = [], 0
    for word in words_of(text):
        gap, end = text[end : word.start], word.end
        if word.is_number and not _SELECTED.fullmatch(word.folded):
            return []
        if word.is_number or word.folded in _positions():
            pieces.append(f"{gap}{_positions().get(word.folded, word.folded)}")
        elif word.folded in word_list("through"):
            pieces.append("-")
        elif word.folded not in _words_allowed_in_selection():
            if not skip_words:
                return []
            pieces.append(",")
    numbers: dict[int, None] = {}
    for first, last in _RANGE.findall("".join(pieces))[:_MOST_SELECTED]:
        low, high = sorted((int(first), int(last or first)))
        numbers |= dict.fromkeys(range(low, min(high, low + _MOST_SELECTED) + 1))
    return list(numbers)[:_MOST_SELECTED]


@cache
def cardinals(*codes: str) -> Mapping[str, int | float]:
    """Map the folded words for 0 to 99 and for halves to values, in these languages or in all."""
    found: dict[str, int | float] = {}
    for table in _tables(codes):
        simple = _simple_cardinals(table)
        found |= {word: value for value, words in simple.items() for word in words}
        for one, words in _ones(table).items():
            for form, ten in product(table["compounds"], _VALUES[20:]):
                found |= dict.fromkeys(_compounds(form, words, simple[ten]), ten + one)
            for form in table["halves"]:
                found |= dict.fromkeys(_compounds(form, words, [""]), one + 0.5)
        found |= dict.fromkeys(spellings(table["one_and_a_half"]), 1.5)
    return found


@cache
def ordinals(*codes: str) -> Mapping[str, int]:
    """Map the folded words for 1st to 31st to values, in these languages or in all."""
    tables = _tables(codes)
    return {w: n for table in tables for w, n in _ordinals(table, table["ordinal_endings"]).items()}


@cache
def numerals() -> Mapping[str, Fraction]:
    """Map the single words from which longer number words are built to their values."""
    found = {word: Fraction(value) for word, value in cardinals().items()}
    for table, (key, value) in product(_tables(), {**SCALES, "one": 1, "and_a_half": 0.5}.items()):
        found |= dict.fromkeys(spellings(table[key]), Fraction(value))
    return {w: n for w, n in found.items() if w.isalpha() and w not in word_list("no_numbers")}


def _tables(codes: Sequence[str] = ()) -> list[Mapping[str, Any]]:
    return [load_locale(code).data["numbers"] for code in codes or LANGUAGES]


def _simple_cardinals(table: Mapping[str, Any]) -> dict[int, list[str]]:
    return dict(zip(_VALUES, map(spellings, table["cardinals"]), strict=True))


def _ones(table: Mapping[str, Any]) -> dict[int, list[str]]:
    """Return the spellings of 1 to 9 inside a compound number word."""
    simple = _simple_cardinals(table)
    return {value: simple[value] for value in range(1, 10)} | {1: spellings(table["one"])}


def _ordinals(table: Mapping[str, Any], endings: Sequence[str]) -> dict[str, int]:
    simple = {
        value: ["".join(pair) for pair in product(spellings(stems), endings)]
        for value, stems in zip(_VALUES[1:], table["ordinals"], strict=False)
    }
    found = {word: value for value, words in simple.items() for word in words}
    ones, tens = _ones(table), _simple_cardinals(table)
    for form, one, ten in product(table["compounds"], ones, _VALUES[20:]):
        if ten + one <= _LAST_ORDINAL:
            pair = (ones[one], simple[ten]) if form.endswith("{ten}") else (simple[one], tens[ten])
            found |= dict.fromkeys(_compounds(form, *pair), ten + one)
    return found


def _compounds(form: str, ones: list[str], tens: list[str]) -> list[str]:
    return [form.format(one=one, ten=ten) for one, ten in product(ones, tens)]


@cache
def _positions() -> Mapping[str, int]:
    found = {word: n for word, n in cardinals().items() if isinstance(n, int) and n}
    found.update(ordinals())
    for table in _tables():
        found |= _ordinals(table, table["choice_endings"])
        written = product(range(1, _LAST_ORDINAL + 1), table["digit_endings"])
        found |= {f"{number}{ending}": number for number, ending in written}
    return found


@cache
def _words_allowed_in_selection() -> frozenset[str]:
    return word_list("fillers") | word_list("number_words") | word_list("selection_words")


@cache
def _joints() -> list[str]:
    return [joint for table in _tables() for joint in spellings(table["joint"])]


def _parts(word: str) -> tuple[Fraction, ...]:
    return _parts_of(word) if len(word) <= _LONGEST else ()


@lru_cache(maxsize=4096)
def _parts_of(word: str) -> tuple[Fraction, ...]:
    match = _compound().fullmatch(word)
    return tuple(numerals()[part] for part in match.captures("part")) if match else ()


@cache
def _compound() -> regex.Pattern[str]:
    return regex.compile(
        r"(?P<part>\L<numerals>)(?:\L<joints>?(?P<part>\L<numerals>))*",
        numerals=list(numerals()),
        joints=_joints(),
    )


def _continues(last: Fraction, following: Fraction) -> bool:
    is_ten = last >= 20 and last % 10 == 0
    return last >= 100 or following >= 100 or (is_ten and following < 10)


def _total(parts: tuple[Fraction, ...]) -> Fraction:
    total = group = Fraction(0)
    for part in parts:
        if part >= 1000:
            total, group = total + (group or 1) * part, Fraction(0)
        else:
            group = (group or Fraction(1)) * part if part == 100 else group + part
    return total + group
