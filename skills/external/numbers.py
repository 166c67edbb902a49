"""Finds the numbers in a request, and marks those that cannot be read safely."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skills.language.numbers import cardinals, read_digits
from skills.language.times.lexicon import Tags, lexicon
from skills.language.vocabulary import word_list
from skills.language.words import Word, fold

_MINUS = re.compile(r"(?<!\w)[-−–]$")
_BARE_POINT = re.compile(r"(?<!\w)[.,]$")
# "two and a half"
_LONGEST_SPOKEN = 4
_TOO_LARGE = 10**18


@dataclass(frozen=True, slots=True)
class NumberMention:
    """A number in a request."""

    first: int
    last: int
    """The number covers the words from index `first` to `last`, inclusive."""
    value: int | float | None
    """None if it cannot be read safely, as `7:30` and "ein paar"."""


def numbers_in(text: str, words: Sequence[Word]) -> Iterator[NumberMention]:
    at = 0
    while at < len(words):
        word = words[at]
        number = _digits(text, word, at) if word.text[0].isdigit() else _spoken(text, words, at)
        if number is None:
            at += 1
            continue
        dashed = _MINUS.search(text[max(word.start - 2, 0) : word.start]) and word.is_number
        if number.value and (dashed or (at and words[at - 1].folded in word_list("minus"))):
            number = NumberMention(number.first, number.last, -number.value)
        yield number
        at = number.last + 1


def is_one(word: Word) -> bool:
    """Whether the word is like "eine" or "one", a number only where a number is expected."""
    return "a" in tags_of(word) or cardinals().get(word.folded) == 1


def tags_of(word: Word) -> Tags:
    return lexicon().tags.get(word.folded, {})


def _digits(text: str, word: Word, at: int) -> NumberMention:
    before = text[max(word.start - 2, 0) : word.start]
    number = read_digits(word.text)
    if not number or number.ambiguous or number.value >= _TOO_LARGE or _BARE_POINT.search(before):
        return NumberMention(at, at, None)
    return NumberMention(at, at, number.plain)


def _spoken(text: str, words: Sequence[Word], at: int) -> NumberMention | None:
    word = words[at]
    if word.folded in word_list("vague_amounts") or any(
        s in word.folded for s in word_list("scales")
    ):
        return NumberMention(at, at, None)
    for last in range(min(at + _LONGEST_SPOKEN, len(words)) - 1, at, -1):
        phrase = fold(text[word.start : words[last].end])
        if (amount := cardinals().get(phrase)) is not None:
            return NumberMention(at, last, amount)
    if is_one(word):
        has_unit = any("unit" in tags_of(following) for following in words[at + 1 : at + 2])
        return NumberMention(at, at, 1) if has_unit or len(words) == 1 else None
    amount = None if word.folded in word_list("no_numbers") else cardinals().get(word.folded)
    return None if amount is None else NumberMention(at, at, amount)
