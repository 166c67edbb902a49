"""How alike a text is to each of many others."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from learning.similarity.features import BUCKET_BITS, Features, Floats, Vector

_SHARPNESS = 1.5


class FeatureTable:
    """The features of many texts, laid out for comparing one text with all of them."""

    def __init__(self, base: "FeatureTable | None" = None) -> None:
        """The rows of `base` come first. It is shared, has no base itself, and must not change."""
        self._base = base
        self._shared = 0 if base is None else len(base)
        self._length = 0
        """Of its own rows."""
        self._starts = np.zeros(1, np.int32)
        self._grams = np.zeros(0, np.int32)
        self._weights = np.zeros(0, np.float32)
        self._vectors: NDArray[np.float32] | None = None
        self._matrix: csr_array | None = None
        self._last: tuple[Features, Floats] | None = None

    def __len__(self) -> int:
        return self._shared + self._length

    @property
    def size(self) -> int:
        """In bytes, without the base."""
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
            self._matrix = self._last = None

    def truncate(self, length: int) -> None:
        self._length = length - self._shared
        self._matrix = None

    def row(self, index: int) -> Features:
        """One of its own, counted from the base's first."""
        index -= self._shared
        span = slice(self._starts[index], self._starts[index + 1])
        vector = None if self._vectors is None else self._vectors[index].astype(np.float16)
        return Features(self._grams[span].copy(), self._weights[span].copy(), vector)

    def likeness(self, text: Features) -> Floats:
        """To each row: about 0 for an unrelated text, 1 for the same."""
        # A text is mostly learned right after it was routed.
        if self._last is None or self._last[0] is not text:
            present = np.zeros(2**BUCKET_BITS, np.float32)
            present[text.grams] = text.weights
            parts = [part._compare(present, text.vector) for part in self._parts()]
            self._last = text, np.concatenate(parts)
        return self._last[1][: len(self)]

    def likeness_between(self, rows: slice, columns: slice) -> Floats:
        parts = self._parts()
        matrix = vstack([part._letters() for part in parts], format="csr")
        letters = (matrix[rows] @ matrix[columns].T).toarray()
        meanings = [part._vectors[: part._length] for part in parts if part._vectors is not None]
        if not meanings:
            return _kernel(letters, None)
        vectors = np.concatenate(meanings)
        return _kernel(letters, vectors[rows] @ vectors[columns].T)

    def _parts(self) -> list["FeatureTable"]:
        return [self] if self._base is None else [self._base, self]

    def _compare(self, present: NDArray[np.float32], vector: Vector | None) -> Floats:
        letters = self._letters() @ present
        if self._vectors is None or vector is None:
            return _kernel(letters, None)
        return _kernel(letters, self._vectors[: self._length] @ vector.astype(np.float32))

    def _letters(self) -> csr_array:
        if self._matrix is None:
            end = self._starts[self._length]
            parts = self._weights[:end], self._grams[:end], self._starts[: self._length + 1]
            self._matrix = csr_array(parts, shape=(self._length, 2**BUCKET_BITS))
        return self._matrix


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
