"""Words of a text, and the spelling in which two of them are compared."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import regex

from skills.language.locale import DEFAULT_LANGUAGE, load_locale

# `12,50` and `7:30` are one number. Marks belong to their letter, in every script.
_WORD = regex.compile(
    r"(?P<number>\d++(?:[.,:]\d++)*+(?![\p{L}\p{N}]))"
    r"|(?P<clitic>(?<=[\p{L}\p{M}])['’´`][sS](?![\p{L}\p{N}]))"
    r"|[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}]|['’](?![sS](?![\p{L}\p{N}]))(?=\p{L}))*+"
)
_SURROGATE = regex.compile(r"[\ud800-\udfff]")
_MOST_MARKS = 30
_PILED_MARKS = regex.compile(rf"(\p{{M}}{{{_MOST_MARKS}}})\p{{M}}+")
_LONGEST_CACHED = 200
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "'": "", "’": ""})


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    """As typed, but for `'s`, which is spelled out as a word."""
    folded: str
    start: int
    end: int
    is_number: bool = False


def fold(text: str) -> str:
    """One spelling for upper and lower case, composed and decomposed, ü and ue, ß and ss."""
    if text.isascii():
        return text.lower().replace("'", "")
    lowered = unicodedata.normalize("NFKC", without_piled_marks(text)).casefold()
    return unicodedata.normalize("NFC", lowered).translate(_SPELLED_OUT)


def spellings(entry: str) -> list[str]:
    """The folded words or phrases of a locale's comma-separated entry."""
    return [" ".join(word.split()) for word in fold(entry).split(",") if word.strip()]


def without_piled_marks(text: str) -> str:
    """Normalising a run of combining marks takes the square of its length."""
    return _PILED_MARKS.sub(r"\1", text) if len(text) > _MOST_MARKS else text


def words_of(text: str) -> list[Word]:
    """The words and numbers of a text, without punctuation and emoji."""
    return list(_cached_words(text) if len(text) <= _LONGEST_CACHED else _words(text))


def forget_cached_texts() -> None:
    _cached_words.cache_clear()


@lru_cache(maxsize=1024)
def _cached_words(text: str) -> list[Word]:
    """Every stage and every skill's rule asks for the words of the message in hand."""
    return _words(text)


def _words(text: str) -> list[Word]:
    words = []
    for match in _WORD.finditer(text):
        typed = load_locale(DEFAULT_LANGUAGE).data["apostrophe_s"] if match["clitic"] else match[0]
        words.append(Word(typed, fold(typed), *match.span(), is_number=bool(match["number"])))
    return words


def phrase_of(words: Iterable[Word]) -> str:
    return " ".join(word.folded for word in words)


def is_question(text: str) -> bool:
    return any(mark in text for mark in "?？؟")


def shorten(text: str, limit: int = 80) -> str:
    """The text on one line, at most `limit` characters long."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def storable(text: str) -> str:
    """JSON can carry half a surrogate pair; UTF-8, and so SQLite, cannot."""
    return _SURROGATE.sub("\ufffd", text)
