"""Cuts a message into clauses."""

import re
from collections.abc import Sequence

from skills.core.text import Word, phrase_of
from skills.core.vocabulary import heard

Clause = tuple[Word, ...]

_BREAK = re.compile(r"[,;!?\n]|\s[-–—]\s")


def clauses_of(text: str, words: Sequence[Word]) -> list[Clause]:
    starts = [n for n in range(len(words)) if not n or _starts_clause(text, words, n)]
    return [tuple(words[a:b]) for a, b in zip(starts, [*starts[1:], None], strict=False)]


def opening(words: Sequence[Word], key: str) -> int:
    """How many of the first words make one of the phrases of this list."""
    lengths = range(min(len(words), 6), 0, -1)
    return next((n for n in lengths if phrase_of(words[:n]) in heard(key)), 0)


def says(clause: Clause, key: str) -> bool:
    return any(opening(clause[n:], key) for n in range(len(clause)))


def _starts_clause(text: str, words: Sequence[Word], n: int) -> bool:
    last = words[n - 1]
    gap = text[last.end : words[n].start]
    is_short = len(last.text) == 1 or last.folded in heard("search_abbreviations")
    if _BREAK.search(gap) or ("." in gap and not is_short):
        return True
    return bool(opening(words[n:], "search_clause_openers"))
