"""A text as words, and the classes of words in `languages/*/lists.toml`."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from skills.core.text import Word, words_of
from skills.core.vocabulary import heard

VERBS = ("add", "create", "remove", "delete", "empty", "show")

_CLOSING = tuple(f"{verb}_last" for verb in VERBS)
_MARKS = frozenset(",;:.!?\n–—")


@cache
def words_in(*classes: str) -> frozenset[str]:
    return frozenset().union(*(heard(f"list_{name}") for name in classes))


def is_a(word: Word, *classes: str) -> bool:
    return word.folded in words_in(*classes)


def any_is(words: Iterable[Word], *classes: str) -> bool:
    return any(is_a(word, *classes) for word in words)


def is_filler(word: Word) -> bool:
    return word.folded in heard("fillers")


def is_joining(word: Word) -> bool:
    return word.folded in heard("joining")


def is_asking(word: Word) -> bool:
    return word.folded in heard("question_words") or is_a(word, "asking")


def is_opening_verb(word: Word) -> bool:
    return is_a(word, *VERBS, "other_verbs")


def is_closing_verb(word: Word) -> bool:
    return is_a(word, *_CLOSING)


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    words: list[Word]

    @classmethod
    def of(cls, text: str) -> "Line":
        return cls(text, words_of(text))

    def __len__(self) -> int:
        return len(self.words)

    def has(self, index: int, *classes: str) -> bool:
        return 0 <= index < len(self) and is_a(self.words[index], *classes)

    def gap(self, index: int) -> str:
        """What stands before this word."""
        return self.between(index, index)

    def breaks_at(self, index: int) -> bool:
        return not _MARKS.isdisjoint(self.gap(index))

    def between(self, start: int, end: int) -> str:
        """These words as typed, with the quotes, brackets and emoji around them."""
        left = self.words[start - 1].end if start else 0
        return self.text[left : self.words[end].start if end < len(self) else None]

    def skip(self, index: int, *classes: str) -> int:
        """The first word from here on that is neither a filler nor of these classes."""
        while self.has(index, *classes) or (index < len(self) and is_filler(self.words[index])):
            index += 1
        return index

    def skip_back(self, start: int, end: int, *classes: str) -> int:
        while end > start and (self.has(end - 1, *classes) or is_filler(self.words[end - 1])):
            end -= 1
        return end
