"""What the classifier and the tagger see of a text. A change here needs the models fitted anew."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time
from itertools import pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from skills.core.encoder import TokenStates
from skills.language.times.parse import read_time
from skills.language.times.result import ParsedTime
from skills.language.words import cached_by_text, fold

Floats = NDArray[np.float32]
BUCKETS = 2**20
CLASSIFIED_LENGTH = 400
"""A request says what it wants early on."""

_TOKEN = regex.compile(
    r"\d++(?:[.,:]\d++)*+(?!\p{L})|[\p{L}\p{N}][\p{L}\p{M}\p{N}]*+(?:['’-][\p{L}\p{M}\p{N}]++)*+|\n|\S"
)
_DIGITS = regex.compile(r"\d+")
_SHAPES = tuple(
    (regex.compile(pattern), shape)
    for pattern, shape in ((r"\p{Lu}+", "A"), (r"\p{Ll}+", "a"), (r"\d+", "0"))
)
# Features must not depend on the day on which a text is written.
_NOW = datetime(2027, 1, 1, tzinfo=UTC)
_TIME = "<time>"
_NEAR = 8
"""So many tokens on either side are a token's wider context."""


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    key: str
    """Folded, with 0 for every number."""
    start: int
    end: int

    @property
    def is_word(self) -> bool:
        return self.text[0].isalnum()


def tokens_of(text: str) -> list[Token]:
    """Words, numbers, line breaks and single signs."""
    found = _TOKEN.finditer(text)
    return [Token(m[0], _DIGITS.sub("0", fold(m[0])), *m.span()) for m in found]


@cached_by_text
def times_in(text: str) -> ParsedTime:
    return read_time(text[:CLASSIFIED_LENGTH], _NOW, time(9))


def letter_features(tokens: Sequence[Token]) -> dict[str, float]:
    """Character n-grams, words and word pairs, each group with a fixed length."""
    words = _keys(tokens)
    line = f" {' '.join(words)} "
    grams = {line[at : at + n] for n in (3, 4, 5) for at in range(len(line) - n + 1)}
    return (
        _group("c", grams, 1)
        | _group("w", set(words), 0.7)
        | _group("p", map(" ".join, pairwise(["^", *words, "$"])), 0.7)
        | _group("first", words[:1], 0.25)
        | _group("last", words[-1:], 0.25)
        | {f"length {min(len(words), 8)}": 0.2}
    )


def sentence_features(tokens: Sequence[Token], times: ParsedTime) -> dict[str, float]:
    """The letter features, and what the time grammar finds and what stands around that."""
    words = ["^"]
    for token in tokens:
        if not _is_inside(token, times.spans):
            words += _keys([token])
        elif words[-1] != _TIME:
            words.append(_TIME)
    beside = {f"t {a} {b}": 0.2 for a, b in pairwise([*words, "$"]) if _TIME in (a, b)}
    repeats = bool(times.schedule and times.schedule.rule)
    others = min(len(words) - words.count(_TIME), 6)
    kinds = {
        f"time {times.problem} {bool(times.spans)} {repeats} {bool(times.notes)}": 0.4,
        f"rest {others} {bool(times.spans)}": 0.3,
    }
    return letter_features(tokens) | beside | kinds


def hashed(features: Mapping[str, float]) -> tuple[NDArray[np.int32], Floats]:
    buckets = [zlib.crc32(name.encode(errors="replace")) % BUCKETS for name in features]
    return np.array(buckets, np.int32), np.array(list(features.values()), np.float32)


def sentence_vector(encoded: TokenStates, centre: Floats) -> Floats:
    """Each layer's mean state, as a unit vector."""
    layers = encoded.states.mean(axis=1) - centre
    return np.ravel(layers / np.maximum(np.linalg.norm(layers, axis=1, keepdims=True), 1e-9))


def word_vectors(tokens: Sequence[Token], encoded: TokenStates) -> Floats:
    """For each token, the mean state of the encoder's pieces that overlap it."""
    starts, ends = np.array([(token.start, token.end) for token in tokens]).T[:, :, None]
    overlap = (encoded.spans[:, 0] < ends) & (encoded.spans[:, 1] > starts)
    shares = overlap / np.maximum(overlap.sum(axis=1, keepdims=True), 1)
    return np.asarray(shares @ np.hstack(list(encoded.states[:, 1:-1])), np.float32)


def token_features(
    label: str, tokens: Sequence[Token], times: ParsedTime, vectors: Floats | None
) -> list[dict[str, float]]:
    """For each token. `vectors` has a short row for each, if there is an encoder."""
    keys = ["^^", "^", *(token.key for token in tokens), "$", "$$"]
    shapes = ["^", *(_shape(token.text) for token in tokens), "$"]
    timed = ["^", *("T" if _is_inside(token, times.spans) else "-" for token in tokens), "$"]
    # Where nobody writes capitals, their absence says nothing.
    has_capitals = any(shape.startswith("A") for shape in shapes[2:])
    rows = []
    for at in range(len(tokens)):
        far_left, left, key, right, far_right = keys[at : at + 5]
        names = (
            *("bias", label, f"{label} {key}", f"w {key}", f"length {min(len(tokens), 6)}"),
            *(f"pre {key[:3]}", f"pre {key[:5]}", *(f"suf {key[-n:]}" for n in (2, 3, 5))),
            *(f"-1 {left}", f"-2 {far_left}", f"+1 {right}", f"+2 {far_right}"),
            *(f"-1 0 {left} {key}", f"0 +1 {key} {right}"),
            *(f"-2 -1 {far_left} {left}", f"+1 +2 {right} {far_right}"),
            *(f"-1 suf {left[-3:]}", f"+1 suf {right[-3:]}"),
            f"shape {shapes[at + 1]} {has_capitals} {at == 0}",
            *(f"-shape {shapes[at]} {shapes[at + 1]}", f"+shape {shapes[at + 1]} {shapes[at + 2]}"),
            *(f"time {timed[at + 1]}", f"times {''.join(timed[at : at + 3])}"),
        )
        row = dict.fromkeys(names, 1.0)
        row |= {f"< {word}": 0.3 for word in keys[max(at + 2 - _NEAR, 2) : at + 2]}
        row |= {f"> {word}": 0.3 for word in keys[at + 3 : min(at + 3 + _NEAR, len(keys) - 2)]}
        if vectors is not None:
            row |= {str(n): value for n, value in enumerate(vectors[at].tolist())}
        rows.append(row)
    return rows


def _keys(tokens: Iterable[Token]) -> list[str]:
    kept = (token for token in tokens if token.start < CLASSIFIED_LENGTH)
    return [token.key for token in kept if token.is_word or token.text in "?:\n"]


def _group(name: str, members: Iterable[str], length: float) -> dict[str, float]:
    distinct = sorted(set(members))
    return {f"{name} {member}": length / len(distinct) ** 0.5 for member in distinct}


def _is_inside(token: Token, spans: Iterable[tuple[int, int]]) -> bool:
    return any(start <= token.start < end for start, end in spans)


def _shape(text: str) -> str:
    for pattern, shape in _SHAPES:
        text = pattern.sub(shape, text)
    return text
