"""Incremental kernel ridge regression, with its Cholesky factor and its table of features.

A sample can be added, or the last one removed, without retraining. Time and memory grow with the
square of the samples that are solved together, so they are solved in blocks: each block fits the
residuals of the earlier ones, and only the last keeps its Cholesky factor.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, cho_solve, cholesky
from scipy.sparse import csr_array, vstack

from learning.similarity.features import BUCKET_BITS, Features, Floats
from skills.core.encoder import Vector

BLOCK = 3000
# Beyond this many changes, solving the block anew is quicker.
_MOST_SINGLE_STEPS = 24
_CHUNK = 256
_SHARPNESS = 1.5

_Packed = NDArray[np.float32]
"""A triangular matrix, row after row. It is float32 because reading it dominates an update."""


@dataclass(frozen=True, slots=True)
class Sample:
    """One training text's features, label and regularisation."""

    features: Features
    label: int | None
    """The label's index, or None to pull every score towards zero."""
    noise: float
    """The regularisation term. The larger it is, the less this sample counts."""


class Ridge:
    """A kernel ridge regression with one output for each label."""

    def __init__(self, labels: int, block: int = BLOCK) -> None:
        self.table = FeatureTable()
        self._block = block
        self._targets: list[tuple[int | None, float]] = []
        self._weights = np.zeros((0, labels))
        self._factor = CholeskyFactor()
        """The Cholesky factor of the last block."""
        self._base: Ridge | None = None

    def branch(self) -> "Ridge":
        """Return a copy that shares this ridge's memory and never removes the shared samples.

        This ridge must not be a branch itself, and must not change afterwards.
        """
        branch = Ridge(self._weights.shape[1], self._block)
        branch.table = FeatureTable(self.table)
        branch._targets = self._targets.copy()
        branch._weights = self._weights[: len(self)].copy()
        branch._factor = CholeskyFactor(self._factor)
        branch._base = self
        return branch

    def __len__(self) -> int:
        return len(self._targets)

    @property
    def size(self) -> int:
        """The size in bytes, without shared memory."""
        return self.table.size + self._weights.nbytes + self._factor.size

    def scores(self, likeness: Floats) -> Floats:
        """Return a score for each label: about 1 if the text belongs to it, about 0 if not."""
        return likeness @ self._weights[: len(self)]

    def rewrite(self, keep: int, samples: Sequence[Sample]) -> None:
        """Keep the first `keep` samples and replace the rest with `samples`."""
        factored_from = self._last_block
        steps = len(self) - keep + len(samples)
        if steps <= _MOST_SINGLE_STEPS and (keep > factored_from or keep == len(self)):
            while len(self) > keep:
                self._pop()
            for sample in samples:
                self._append(sample)
            return
        self._truncate(keep)
        self._store(samples)
        first = min(keep // self._block * self._block, self._last_block)
        for start in range(first, len(self), self._block):
            self._solve(start, min(start + self._block, len(self)))

    @property
    def _last_block(self) -> int:
        """The index of the last block's first sample."""
        return max(len(self) - 1, 0) // self._block * self._block

    def _append(self, sample: Sample) -> None:
        index = len(self)
        inside = index % self._block
        if not inside:
            self._factor = CholeskyFactor()
        likeness = self.table.likeness(sample.features)
        residual = -self.scores(likeness)
        if sample.label is not None:
            residual[sample.label] += 1
        row = self._factor.solve(likeness[index - inside :])
        pivot = 1 + sample.noise - row @ row
        self._store([sample])
        self._weights[index] = residual / pivot
        self._shift_block(index, row, -1)
        self._factor.append(row, float(np.sqrt(pivot)))

    def _pop(self) -> None:
        index = len(self) - 1
        self._shift_block(index, self._factor.pop(), +1)
        self._truncate(index)

    def _shift_block(self, index: int, row: Floats, sign: int) -> None:
        """Adjust the block's earlier weights for adding (-1) or removing (+1) sample `index`."""
        if len(row):
            earlier = self._weights[index - len(row) : index].T
            shares = self._factor.solve_transposed(row)
            blas.dger(sign, self._weights[index], shares, a=earlier, overwrite_a=True)

    def _solve(self, start: int, end: int) -> None:
        count = end - start
        gram, residuals = np.empty((count, count)), np.zeros((count, self._weights.shape[1]))
        for first in range(0, count, _CHUNK):
            rows = slice(first, min(first + _CHUNK, count))
            likeness = self.table.likeness_between(
                slice(start + rows.start, start + rows.stop), slice(0, end)
            )
            gram[rows] = likeness[:, start:]
            residuals[rows] = -likeness[:, :start] @ self._weights[:start]
        for row, (label, noise) in enumerate(self._targets[start:end]):
            gram[row, row] = 1 + noise
            if label is not None:
                residuals[row, label] += 1
        # The transpose is the layout that LAPACK can overwrite without a copy.
        upper = cholesky(gram.T, overwrite_a=True, check_finite=False)
        self._weights[start:end] = cho_solve((upper, False), residuals, check_finite=False)
        base = self._base
        self._factor = CholeskyFactor(base._factor if base and start == base._last_block else None)
        self._factor.fill(upper.T)

    def _store(self, samples: Sequence[Sample]) -> None:
        self.table.extend([sample.features for sample in samples])
        self._targets += [(sample.label, sample.noise) for sample in samples]
        self._weights = with_room(self._weights, len(self))

    def _truncate(self, length: int) -> None:
        self.table.truncate(length)
        del self._targets[length:]


class CholeskyFactor:
    """A lower triangular factor that grows and shrinks by rows and can share its first rows.

    It is stored in three parts: the base's triangle, the rectangle below it, and the triangle
    beside that.
    """

    def __init__(self, base: "CholeskyFactor | None" = None) -> None:
        """Start with the rows of `base`, which must have no base itself and must not change."""
        self._shared: int = 0 if base is None else base._length
        self._head: _Packed = np.zeros(0, np.float32) if base is None else base._tail
        self._length: int = self._shared
        self._below = np.zeros((0, self._shared), np.float32)
        self._tail: _Packed = np.zeros(0, np.float32)

    @property
    def size(self) -> int:
        """The size in bytes, without the base."""
        return self._below.nbytes + self._tail.nbytes

    def fill(self, lower: Floats) -> None:
        """Replace the contents with this matrix, whose first rows must equal the base's."""
        first, self._length = self._shared, len(lower)
        self._below = lower[first:, :first].astype(np.float32)
        rows = [lower[index, first : index + 1] for index in range(first, len(lower))]
        self._tail = np.concatenate([self._tail[:0], *rows], dtype=np.float32)

    def append(self, row: Floats, diagonal: float) -> None:
        own = self._length - self._shared
        start = _packed_length(own)
        self._below = with_room(self._below, own + 1)
        self._tail = with_room(self._tail, start + own + 1)
        self._below[own] = row[: self._shared]
        self._tail[start : start + own] = row[self._shared :]
        self._tail[start + own] = diagonal
        self._length += 1

    def pop(self) -> Floats:
        """Remove the last row and return it without its diagonal entry."""
        self._length -= 1
        own = self._length - self._shared
        start = _packed_length(own)
        return np.concatenate([self._below[own], self._tail[start : start + own]], dtype=float)

    def solve(self, values: Floats) -> Floats:
        head = _substitute(self._head, values[: self._shared], transposed=False)
        rest = values[self._shared :] - self._below[: self._length - self._shared] @ head
        return np.concatenate([head, _substitute(self._tail, rest, transposed=False)], dtype=float)

    def solve_transposed(self, values: Floats) -> Floats:
        tail = _substitute(self._tail, values[self._shared :], transposed=True)
        rest = values[: self._shared] - tail @ self._below[: len(tail)]
        return np.concatenate([_substitute(self._head, rest, transposed=True), tail], dtype=float)


def _packed_length(rows: int) -> int:
    return rows * (rows + 1) // 2


def _substitute(triangle: _Packed, values: Floats, *, transposed: bool) -> NDArray[np.float32]:
    if not len(values):
        return np.zeros(0, np.float32)
    # BLAS reads the same numbers as an upper triangle, column after column.
    return np.asarray(blas.stpsv(len(values), triangle, values, trans=int(not transposed)))


class FeatureTable:
    """The features of many texts, laid out for comparing one text with all of them."""

    def __init__(self, base: "FeatureTable | None" = None) -> None:
        """Start with the shared rows of `base`, which has no base itself and must not change."""
        self._base = base
        self._shared = 0 if base is None else len(base)
        self._length = 0
        """The number of rows, without the base's."""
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
        """The size in bytes, without the base."""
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
        """Return a row that is not the base's. `index` counts from the base's first row."""
        index -= self._shared
        span = slice(self._starts[index], self._starts[index + 1])
        vector = None if self._vectors is None else self._vectors[index].astype(np.float16)
        return Features(self._grams[span].copy(), self._weights[span].copy(), vector)

    def likeness(self, text: Features) -> Floats:
        """Return the text's similarity to each row: about 0 if unrelated, 1 if identical."""
        # The last result is cached, because a text is usually learned right after it was routed.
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
    """Return the array, or a longer copy with spare room, so that appending seldom copies."""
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
