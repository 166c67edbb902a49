"""Splits a text into words, folds spellings for comparison, and shortens or cleans text."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar, cast

import regex

from skills.language.locale import DEFAULT_LANGUAGE, load_locale

# `12,50` and `7:30` are one number. Combining marks stay with their letter, in every script.
_WORD = regex.compile(
    r"(?P<number>\d++(?:[.,:]\d++)*+(?![\p{L}\p{N}]))"
    r"|(?P<clitic>(?<=[\p{L}\p{M}])['’´`][sS](?![\p{L}\p{N}]))"
    r"|[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}]|['’](?![sS](?![\p{L}\p{N}]))(?=\p{L}))*+"
)
_SURROGATE = regex.compile(r"[\ud800-\udfff]")
_MOST_MARKS = 30
_PILED_MARKS = regex.compile(rf"(\p{{M}}{{{_MOST_MARKS}}})\p{{M}}+")
_LONGEST_SHORT = 200
MESSAGES_IN_HAND = 256
"""So many chats may be served at once, and each asks about its message many times."""
_CACHES: list[Callable[[], None]] = []
_Function = TypeVar("_Function", bound=Callable[..., object])
LONGEST_SENTENCE = 1200
"""A longer text is stored or passed on, but only its beginning is interpreted."""
_HYPHENS = ("-", "\u2010", "\u2011")
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "'": "", "’": ""})


@dataclass(frozen=True, slots=True)
class Word:
    """A word or a number, with its position in the text."""

    text: str
    """The word as typed, except that `'s` is spelled out as a word of its own."""
    folded: str
    start: int
    end: int
    is_number: bool = False
    after_hyphen: bool = False
    """Whether a hyphen joins it to the word before, as with the "in" of "Check-in"."""


def fold(text: str) -> str:
    """Return the spelling used for comparing: it ignores case, Unicode form, ü/ue and ß/ss."""
    if text.isascii():
        return text.lower().replace("'", "")
    lowered = unicodedata.normalize("NFKC", without_piled_marks(text)).casefold()
    return unicodedata.normalize("NFC", lowered).translate(_SPELLED_OUT)


def spellings(entry: str) -> list[str]:
    """Return the folded words or phrases of a comma-separated entry in a locale file."""
    return [" ".join(word.split()) for word in fold(entry).split(",") if word.strip()]


def without_piled_marks(text: str) -> str:
    """Shorten long runs of combining marks, because normalising them takes quadratic time."""
    return _PILED_MARKS.sub(r"\1", text) if len(text) > _MOST_MARKS else text


def words_of(text: str) -> list[Word]:
    """Return the words and numbers of a text, without punctuation and emoji."""
    return list((_cached_words if len(text) <= _LONGEST_SHORT else _cached_long_words)(text))


def cached_by_text(function: _Function) -> _Function:
    """Cache a function of a sender's text for the messages in hand. An erasure empties it."""
    cached = lru_cache(maxsize=MESSAGES_IN_HAND)(function)
    _CACHES.append(cached.cache_clear)
    return cast("_Function", cached)


def forget_cached_texts() -> None:
    for clear in (_cached_words.cache_clear, _cached_long_words.cache_clear, *_CACHES):
        clear()


@lru_cache(maxsize=1024)
def _cached_words(text: str) -> list[Word]:
    """Cache `_words`, because every routing stage and skill rule splits the same message."""
    return _words(text)


@lru_cache(maxsize=8)
def _cached_long_words(text: str) -> list[Word]:
    return _words(text)


def _words(text: str) -> list[Word]:
    words: list[Word] = []
    for match in _WORD.finditer(text):
        typed = load_locale(DEFAULT_LANGUAGE).data["apostrophe_s"] if match["clitic"] else match[0]
        joined = bool(words) and text[words[-1].end : match.start()] in _HYPHENS
        words.append(Word(typed, fold(typed), *match.span(), bool(match["number"]), joined))
    return words


def whole_words(words: Iterable[Word]) -> list[list[Word]]:
    """Group the words so that the parts of a hyphenated word are together."""
    groups: list[list[Word]] = []
    for word in words:
        if groups and word.after_hyphen:
            groups[-1].append(word)
        else:
            groups.append([word])
    return groups


def whole_word(part: Word, text: str) -> str:
    """Return a word of the text as typed, with all that hyphens join to it."""
    return as_typed(text, next((one for one in whole_words(words_of(text)) if part in one), [part]))


def phrase_of(words: Iterable[Word]) -> str:
    return " ".join(word.folded for word in words)


def is_overlong(text: str) -> bool:
    return len(text) > LONGEST_SENTENCE


def is_question(text: str) -> bool:
    return "?" in text or "？" in text or "؟" in text


def shorten(text: str, limit: int = 80) -> str:
    """Return the text on one line, at most `limit` characters long."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def storable(text: str) -> str:
    """Replace lone surrogates, which JSON can carry but UTF-8, and so SQLite, cannot."""
    return _SURROGATE.sub("\ufffd", text)


def as_typed(text: str, words: Sequence[Word]) -> str:
    """Return the text from the first of these words to the last."""
    return text[words[0].start : words[-1].end] if words else ""


def with_replaced(text: str, swaps: Mapping[str, str], *, most: int | None = None) -> str:
    """Replace whole words or phrases, in any spelling, the longest first and in one pass."""
    right = {phrase_of(words_of(wrong)): new for wrong, new in swaps.items()}
    lengths = sorted({len(wrong.split()) for wrong in right} - {0}, reverse=True)
    words, position = words_of(text), 0
    pieces: list[str] = []
    for at, word in enumerate(words):
        runs = (words[at : at + length] for length in lengths)
        found = next((run for run in runs if phrase_of(run) in right), None)
        if found and word.start >= position and len(pieces) != most:
            pieces.append(text[position : word.start] + right[phrase_of(found)])
            position = found[-1].end
    return "".join(pieces) + text[position:]
