"""Where a text holds numbers, in digits or in words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skills.language.times.lexicon import Tags, lexicon
from skills.language.vocabulary import word_list
from skills.language.words import Word, fold

_READABLE = re.compile(r"\d{1,18}([.,]\d{1,18})?")
# A thousand to one reader, and one to another.
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_MINUS = re.compile(r"(?<!\w)[-−–]$")
_BARE_POINT = re.compile(r"(?<!\w)[.,]$")
# "two and a half"
_LONGEST_SPOKEN = 4


@dataclass(frozen=True, slots=True)
class Number:
    first: int
    last: int
    """Indexes of words."""
    value: int | float | None
    """None if it cannot be read safely, as `7:30` and "ein paar"."""


def numbers_in(text: str, words: Sequence[Word]) -> Iterator[Number]:
    at = 0
    while at < len(words):
        word = words[at]
        number = _digits(text, word, at) if word.text[0].isdigit() else _spoken(text, words, at)
        if number is None:
            at += 1
            continue
        dashed = _MINUS.search(text[max(word.start - 2, 0) : word.start]) and word.is_number
        if number.value and (dashed or (at and words[at - 1].folded in word_list("minus"))):
            number = Number(number.first, number.last, -number.value)
        yield number
        at = number.last + 1


def is_one(word: Word) -> bool:
    """ "eine" and "one" are numbers only where one is expected."""
    return "a" in tags_of(word) or tags_of(word).get("number") == 1


def tags_of(word: Word) -> Tags:
    return lexicon().tags.get(word.folded, {})


def _digits(text: str, word: Word, at: int) -> Number:
    before = text[max(word.start - 2, 0) : word.start]
    unsafe = _AMBIGUOUS.fullmatch(word.text) or _BARE_POINT.search(before)
    if unsafe or not _READABLE.fullmatch(word.text):
        return Number(at, at, None)
    digits = word.text.replace(",", ".")
    return Number(at, at, float(digits) if "." in digits else int(digits))


def _spoken(text: str, words: Sequence[Word], at: int) -> Number | None:
    word = words[at]
    if word.folded in word_list("vague_amounts") or any(
        s in word.folded for s in word_list("scales")
    ):
        return Number(at, at, None)
    for last in range(min(at + _LONGEST_SPOKEN, len(words)) - 1, at, -1):
        phrase = fold(text[word.start : words[last].end])
        if (amount := lexicon().tags.get(phrase, {}).get("amount")) is not None:
            return Number(at, last, amount)
    if is_one(word):
        has_unit = any("unit" in tags_of(following) for following in words[at + 1 : at + 2])
        return Number(at, at, 1) if has_unit or len(words) == 1 else None
    amount = None if word.folded in word_list("no_numbers") else tags_of(word).get("amount")
    return None if amount is None else Number(at, at, amount)
