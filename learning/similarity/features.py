"""How alike two texts are, by their letters and by their meaning.

A text's features depend on nothing but that text. That is what lets an example be added without
retraining, and be forgotten without a trace.
"""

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

_GRAM_LENGTHS = range(2, 6)
_BUCKET_BITS = 16
_LETTERS_SHARE = 0.35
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
    """The hashes of its character n-grams."""
    vector: Vector | None


def features_of(text: str, vector: Vector | None) -> Features:
    spaced = f" {phrase_of(without_fillers(words_of(text[:LONGEST_TEXT])))[:LONGEST_TEXT]} "
    letters = np.frombuffer(spaced.encode("utf-32-le"), np.uint32).astype(np.uint64)
    hashes, found = letters * _MIXER, []
    for length in range(2, _GRAM_LENGTHS.stop):
        hashes = ((hashes[:-1] ^ (hashes[:-1] >> np.uint64(29))) + letters[length - 1 :]) * _MIXER
        if length in _GRAM_LENGTHS:
            found.append(hashes >> np.uint64(64 - _BUCKET_BITS))
    return Features(np.unique(np.concatenate(found)).astype(np.int32), vector)


class FeatureTable:
    """The features of many texts, laid out for comparing one text with all of them."""

    def __init__(self) -> None:
        self._length = 0
        self._starts = np.zeros(1, np.int32)
        self._grams = np.zeros(0, np.int32)
        self._weights = np.zeros(0, np.float32)
        self._vectors: NDArray[np.float32] | None = None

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
            self._weights[start:end] = len(row.grams) ** -0.5
            if row.vector is not None:
                if self._vectors is None:
                    self._vectors = np.zeros((len(rows), len(row.vector)), np.float32)
                self._vectors = with_room(self._vectors, self._length + 1)
                self._vectors[self._length] = row.vector
            self._length += 1

    def truncate(self, length: int) -> None:
        self._length = length

    def row(self, index: int) -> Features:
        grams = self._grams[self._starts[index] : self._starts[index + 1]].copy()
        vector = None if self._vectors is None else self._vectors[index].astype(np.float16)
        return Features(grams, vector)

    def likeness(self, text: Features) -> Floats:
        """To each row: about 0 for an unrelated text, 1 for the same."""
        present = np.zeros(2**_BUCKET_BITS, np.float32)
        present[text.grams] = len(text.grams) ** -0.5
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
    return np.asarray(_LETTERS_SHARE * letters + (1 - _LETTERS_SHARE) * meaning, np.float64)
