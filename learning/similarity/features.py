"""How alike two texts are, by their letters and by their meaning.

A text's features depend on nothing but that text. That is what lets an example be added without
retraining, and be forgotten without a trace.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from skills.core.text import phrase_of, words_of
from skills.core.vocabulary import without_fillers

Floats = NDArray[np.float64]
Vector = NDArray[np.float16]

LONGEST_TEXT = 400
"""A request says what it wants early on."""

_LONGEST_GRAM = 5
_STEM_LENGTH = 5
# How a text opens tells a question from an order.
_OPENING_LENGTHS = (3, 4, 5, 6, 8, 10)
_SHARES = {"grams": 0.7, "stems": 0.18, "openings": 0.12}
_BUCKET_BITS = 16
_SHARPNESS = 1.5
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Encoder(Protocol):
    name: str
    """Changes whenever its vectors would."""

    def encode(self, text: str) -> Vector:
        """A unit vector, with unrelated texts at about right angles. Takes milliseconds."""


@dataclass(frozen=True, slots=True)
class Features:
    grams: NDArray[np.int32]
    """The hashes of its character n-grams, its words' stems and its opening."""
    weights: NDArray[np.float32]
    vector: Vector | None


def features_of(text: str, vector: Vector | None) -> Features:
    phrase = phrase_of(without_fillers(words_of(text[:LONGEST_TEXT])))[:LONGEST_TEXT]
    groups = {
        "grams": np.unique(_gram_hashes(f" {phrase} ")),
        "stems": _hashes({word[:_STEM_LENGTH] for word in phrase.split()}),
        "openings": _hashes({f"^{phrase} "[: length + 1] for length in _OPENING_LENGTHS}),
    }
    weights = np.repeat(
        [np.sqrt(_SHARES[name] / max(len(group), 1)) for name, group in groups.items()],
        [len(group) for group in groups.values()],
    )
    grams, first = np.unique(np.concatenate(list(groups.values())), return_index=True)
    unit = weights[first] / np.linalg.norm(weights[first])
    return Features(grams.astype(np.int32), unit.astype(np.float32), vector)


def _gram_hashes(text: str) -> NDArray[np.uint64]:
    """Of all its n-grams from length 2 on. Each length's hashes build on the last one's."""
    letters = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)
    hashes, found = letters * _MIXER, []
    for added in range(1, _LONGEST_GRAM):
        hashes = ((hashes[:-1] ^ (hashes[:-1] >> np.uint64(29))) + letters[added:]) * _MIXER
        found.append(hashes >> np.uint64(64 - _BUCKET_BITS))
    return np.concatenate(found)


def _hashes(texts: set[str]) -> NDArray[np.uint64]:
    return np.array([zlib.crc32(text.encode()) % 2**_BUCKET_BITS for text in texts], np.uint64)


class FeatureTable:
    """The features of many texts, laid out for comparing one text with all of them."""

    def __init__(self) -> None:
        self._length = 0
        self._starts = np.zeros(1, np.int32)
        self._grams = np.zeros(0, np.int32)
        self._weights = np.zeros(0, np.float32)
        self._vectors: NDArray[np.float32] | None = None
        self._last: tuple[Features, Floats] | None = None

    def __len__(self) -> int:
        return self._length

    @property
    def size(self) -> int:
        """In bytes."""
        return 2 * self._grams.nbytes + (0 if self._vectors is None else self._vectors.nbytes)

    def extend(self, rows: Sequence[Features]) -> None:
        for row in rows:
            start = self._starts[self._length]
            end = start + len(row.grams)
            self._starts = with_room(self._starts, self._length + 2)
            self._grams, self._weights = with_room(self._grams, end), with_room(self._weights, end)
            self._starts[self._length + 1] = end
            self._grams[start:end] = row.grams
            self._weights[start:end] = row.weights
            if row.vector is not None:
                if self._vectors is None:
                    self._vectors = np.zeros((len(rows), len(row.vector)), np.float32)
                self._vectors = with_room(self._vectors, self._length + 1)
                self._vectors[self._length] = row.vector
            self._length += 1
            self._last = None

    def truncate(self, length: int) -> None:
        self._length = length

    def row(self, index: int) -> Features:
        span = slice(self._starts[index], self._starts[index + 1])
        vector = None if self._vectors is None else self._vectors[index].astype(np.float16)
        return Features(self._grams[span].copy(), self._weights[span].copy(), vector)

    def likeness(self, text: Features) -> Floats:
        """To each row: about 0 for an unrelated text, 1 for the same."""
        # A text is mostly learned right after it was routed.
        if self._last is None or self._last[0] is not text:
            self._last = text, self._compare(text)
        return self._last[1][: self._length]

    def _compare(self, text: Features) -> Floats:
        present = np.zeros(2**_BUCKET_BITS, np.float32)
        present[text.grams] = text.weights
        letters = self._letters() @ present
        if self._vectors is None or text.vector is None:
            return _kernel(letters, None)
        return _kernel(letters, self._vectors[: self._length] @ text.vector.astype(np.float32))

    def likeness_between(self, rows: slice, columns: slice) -> Floats:
        matrix = self._letters()
        letters = (matrix[rows] @ matrix[columns].T).toarray()
        if self._vectors is None:
            return _kernel(letters, None)
        return _kernel(letters, self._vectors[rows] @ self._vectors[columns].T)

    def _letters(self) -> csr_array:
        end = self._starts[self._length]
        parts = self._weights[:end], self._grams[:end], self._starts[: self._length + 1]
        return csr_array(parts, shape=(self._length, 2**_BUCKET_BITS))


def with_room(array: NDArray[Any], length: int) -> NDArray[Any]:
    """The array, or a longer copy with room to spare, so that appending seldom copies."""
    if length <= len(array):
        return array
    grown = np.zeros((length + length // 4, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


def _kernel(letters: NDArray[np.float32], cosines: NDArray[np.float32] | None) -> Floats:
    if cosines is None:
        return letters.astype(np.float64)
    meaning = np.expm1(_SHARPNESS * cosines) / np.float32(np.expm1(_SHARPNESS))
    return np.asarray(0.5 * meaning + letters * (0.3 + 0.2 * cosines), np.float64)
