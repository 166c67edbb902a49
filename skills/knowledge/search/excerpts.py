"""The sentences of a paragraph that are shown."""

from collections.abc import Sequence

import numpy as np

from skills.core.text import words_of
from skills.core.vocabulary import is_negated
from skills.knowledge.findings import Passage
from skills.knowledge.search.evidence import Evidence
from skills.knowledge.search.items import question_of
from skills.knowledge.search.lexicon import PART
from skills.knowledge.search.scope import Floats
from skills.knowledge.search.sentences import LONGEST_EXCERPT
from skills.knowledge.search.wording import Aspect, keys_of

_GAP = " … "
# An answer often goes on in the next sentence, less often it began in the one before.
_FROM_PREVIOUS, _FROM_NEXT = 0.15, 0.05
_LEAST_ROOM = 40
_WORTH_CUTTING = 120


def excerpt_of(passage: Passage, sentences: list[str], scores: Floats, evidence: Evidence) -> str:
    text = passage.text
    spans = _spans(text, sentences)
    allowed = _lines_of_item(passage, sentences, evidence) or range(len(sentences))
    if len(sentences) > 1 and sentences[0] == question_of(passage):
        allowed = [n for n in allowed if n] or range(1, len(sentences))
    padded = np.pad(scores, 1)
    worth = scores + _FROM_PREVIOUS * padded[:-2] + _FROM_NEXT * padded[2:]
    chosen = {max(allowed, key=lambda n: scores[n])}
    too_long: list[int] = []
    for n in sorted(allowed, key=lambda n: -worth[n]):
        if len(_joined(text, spans, chosen | {n})) <= LONGEST_EXCERPT:
            chosen.add(n)
            continue
        too_long.append(n)
        if LONGEST_EXCERPT - len(_joined(text, spans, chosen)) > _WORTH_CUTTING:
            break
    whole = _joined(text, spans, chosen)
    if not too_long:
        return whole
    n = too_long[0]
    opening = _opening(sentences[n], LONGEST_EXCERPT - len(whole) - 2 * len(_GAP))
    if not opening:
        return whole
    before, after = ({m for m in chosen if m < n}, {m for m in chosen if m > n})
    spans[n] = (spans[n][0], spans[n][0] + len(opening))
    return f"{_joined(text, spans, before | {n})}{_GAP}{_joined(text, spans, after)}".strip()


def _opening(sentence: str, room: int) -> str:
    """As much as fits, but no figure without its unit, and nothing that the rest denies."""
    words = words_of(sentence)
    ends = [word.end for word in words if word.end <= room and not word.is_number]
    if room < _LEAST_ROOM or not ends or is_negated(w for w in words if w.end > ends[-1]):
        return ""
    return sentence[: ends[-1]]


def _lines_of_item(passage: Passage, sentences: list[str], evidence: Evidence) -> Sequence[int]:
    """Of a list of prices, only the lines of the item asked for."""
    if Aspect.PRICE not in evidence.query.aspects or "\n" not in passage.text:
        return ()
    counts = [
        sum(strength >= PART for _, strength in evidence.terms_held_by(keys))
        if Aspect.PRICE in (keys := keys_of(sentence))
        else 0
        for sentence in sentences
    ]
    most = max(counts)
    return [n for n, count in enumerate(counts) if count == most] if most else ()


def _spans(text: str, sentences: list[str]) -> list[tuple[int, int]]:
    spans, end = [], 0
    for sentence in sentences:
        start = text.index(sentence, end)
        end = start + len(sentence)
        spans.append((start, end))
    return spans


def _joined(text: str, spans: list[tuple[int, int]], chosen: set[int]) -> str:
    pieces: list[str] = []
    for n in sorted(chosen):
        start, end = spans[n]
        if n - 1 in chosen:
            start = spans[n - 1][1]
        elif pieces:
            pieces.append("\n" if text[start - 1] == "\n" else _GAP)
        pieces.append(text[start:end])
    return "".join(pieces)
