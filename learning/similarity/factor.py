"""A lower triangular matrix that grows by rows, and whose first rows may be shared."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas

from learning.similarity.features import Floats
from learning.similarity.table import with_room

_Packed = NDArray[np.float32]
"""A triangle, row after row. Reading it is most of an update, hence the short floats."""


class Factor:
    """In three parts: the base's triangle, the rectangle below it, and the triangle beside that."""

    def __init__(self, base: "Factor | None" = None) -> None:
        """`base` has no base itself, and must not change."""
        self._shared: int = 0 if base is None else base._length
        self._head: _Packed = np.zeros(0, np.float32) if base is None else base._tail
        self._length: int = self._shared
        self._below = np.zeros((0, self._shared), np.float32)
        self._tail: _Packed = np.zeros(0, np.float32)

    @property
    def size(self) -> int:
        """In bytes, without the base."""
        return self._below.nbytes + self._tail.nbytes

    def fill(self, lower: Floats) -> None:
        """Become this matrix, which starts as the base does."""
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
        """The last row, without its diagonal."""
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
