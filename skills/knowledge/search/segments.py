"""Cuts a message into clauses."""

import re
from collections.abc import Sequence

import regex

from skills.language.vocabulary import word_list
from skills.language.words import Word, fold, phrase_of

Clause = tuple[Word, ...]
_BREAK = re.compile(r"[,;!?\n]|\s[-–—]\s")
LONGEST_EXCERPT = 440
_END = regex.compile(r"""[.!?]["“”»«)\]]* +(?=["„“»«(]?[\p{Lu}\d])""")
_LAST_WORD = regex.compile(r"(?r)\w*")


def clauses_of(text: str, words: Sequence[Word]) -> list[Clause]:
    starts = [n for n in range(len(words)) if not n or _starts_clause(text, words, n)]
    return [tuple(words[a:b]) for a, b in zip(starts, [*starts[1:], None], strict=False)]


def opening(words: Sequence[Word], key: str) -> int:
    """How many of the first words make one of the phrases of this list."""
    lengths = range(min(len(words), 6), 0, -1)
    return next((n for n in lengths if phrase_of(words[:n]) in word_list(key)), 0)


def says(clause: Clause, key: str) -> bool:
    return any(opening(clause[n:], key) for n in range(len(clause)))


def _starts_clause(text: str, words: Sequence[Word], n: int) -> bool:
    last = words[n - 1]
    gap = text[last.end : words[n].start]
    is_short = len(last.text) == 1 or last.folded in word_list("search_abbreviations")
    if _BREAK.search(gap) or ("." in gap and not is_short):
        return True
    return bool(opening(words[n:], "search_clause_openers"))


def sentences_of(text: str) -> list[str]:
    """Each is a piece of the text, and short enough for an excerpt."""
    return [
        piece for line in text.split("\n") for whole in _sentences(line) for piece in _cut(whole)
    ]


def _sentences(line: str) -> list[str]:
    ends = [found.end() for found in _END.finditer(line) if _closes(line, found.start())]
    pieces = (line[a:b].strip() for a, b in zip([0, *ends], [*ends, None], strict=True))
    return list(filter(None, pieces))


def _closes(line: str, mark: int) -> bool:
    """Not the full stop of an initial, an ordinal or an abbreviation."""
    if line[mark] != ".":
        return True
    word = next(_LAST_WORD.finditer(line, 0, mark))[0]
    is_short = len(word) == 1 or (len(word) == 2 and word.isdigit())
    return not is_short and fold(word) not in word_list("search_abbreviations")


def _cut(sentence: str) -> list[str]:
    pieces, start = [], 0
    while len(sentence) - start > LONGEST_EXCERPT:
        low, high = start + LONGEST_EXCERPT // 4, start + LONGEST_EXCERPT * 2 // 3
        breaks = (sentence.rfind(mark, low, high) + 1 for mark in ("; ", ", ", " "))
        end = next(filter(None, breaks), high)
        pieces.append(sentence[start:end].strip())
        start = end
    return [*pieces, sentence[start:].strip()]
