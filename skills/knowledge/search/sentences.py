"""Cuts a paragraph into sentences and lines."""

import regex

from skills.core.text import fold
from skills.core.vocabulary import heard

LONGEST_EXCERPT = 440

_END = regex.compile(r"""[.!?]["“”»«)\]]* +(?=["„“»«(]?[\p{Lu}\d])""")
_LAST_WORD = regex.compile(r"(?r)\w*")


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
    return not is_short and fold(word) not in heard("search_abbreviations")


def _cut(sentence: str) -> list[str]:
    pieces, start = [], 0
    while len(sentence) - start > LONGEST_EXCERPT:
        low, high = start + LONGEST_EXCERPT // 4, start + LONGEST_EXCERPT * 2 // 3
        breaks = (sentence.rfind(mark, low, high) + 1 for mark in ("; ", ", ", " "))
        end = next(filter(None, breaks), high)
        pieces.append(sentence[start:end].strip())
        start = end
    return [*pieces, sentence[start:].strip()]
