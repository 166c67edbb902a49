"""Splits a message into clauses, and a passage into sentences that fit an excerpt."""

import re
from collections.abc import Sequence

from skills.language.sentences import is_full_stop, split_sentences
from skills.language.vocabulary import word_list
from skills.language.words import Word, phrase_of

Clause = tuple[Word, ...]
_BREAK = re.compile(r"[,;!?\n]|\s[-–—]\s")
LONGEST_EXCERPT = 440
LONGEST_RULE = 1500
"""The limit for what must be quoted whole: a tiered rule, or a small table."""


def clauses_of(text: str, words: Sequence[Word]) -> list[Clause]:
    starts = [n for n in range(len(words)) if not n or _starts_clause(text, words, n)]
    return [tuple(words[a:b]) for a, b in zip(starts, [*starts[1:], None], strict=False)]


def opening(words: Sequence[Word], key: str) -> int:
    """Return the number of leading words that form a phrase of the word list `key`, or 0."""
    lengths = range(min(len(words), 6), 0, -1)
    return next((n for n in lengths if phrase_of(words[:n]) in word_list(key)), 0)


def says(clause: Clause, key: str) -> bool:
    """Whether the clause contains a phrase from the word list `key`."""
    return any(opening(clause[n:], key) for n in range(len(clause)))


def _starts_clause(text: str, words: Sequence[Word], n: int) -> bool:
    last = words[n - 1]
    gap = text[last.end : words[n].start]
    if _BREAK.search(gap) or ("." in gap and is_full_stop(text, text.index(".", last.end))):
        return True
    return bool(opening(words[n:], "search_clause_openers"))


def sentences_of(text: str) -> list[str]:
    """Return the text's sentences verbatim, with long ones cut into pieces that fit an excerpt."""
    return [piece for sentence in split_sentences(text) for piece in _cut(sentence)]


def _cut(sentence: str) -> list[str]:
    pieces, start = [], 0
    while len(sentence) - start > LONGEST_EXCERPT:
        low, high = start + LONGEST_EXCERPT // 4, start + LONGEST_EXCERPT * 2 // 3
        breaks = (sentence.rfind(mark, low, high) + 1 for mark in ("; ", ", ", " "))
        end = next(filter(None, breaks), high)
        pieces.append(sentence[start:end].strip())
        start = end
    return [*pieces, sentence[start:].strip()]
