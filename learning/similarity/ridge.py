"""Kernel ridge regression that takes one example more, or its last one less, without retraining.

Time and memory grow with the square of the examples that are solved together. So they come in
blocks: each fits what the earlier ones got wrong, and only the last keeps its Cholesky factor.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, cho_solve, cholesky

from learning.similarity.features import Features, FeatureTable, Floats, with_room

BLOCK = 3000
# Beyond this many changes, solving the block anew is quicker.
_MOST_SINGLE_STEPS = 24
_CHUNK = 256


@dataclass(frozen=True, slots=True)
class Sample:
    features: Features
    label: int | None
    """None pulls every score towards zero."""
    noise: float
    """The ridge. The larger, the less this sample is believed."""


class Ridge:
    def __init__(self, labels: int, block: int = BLOCK) -> None:
        self.table = FeatureTable()
        self._block = block
        self._targets: list[tuple[int | None, float]] = []
        self._weights = np.zeros((0, labels))
        self._factor = np.zeros(0, np.float32)
        """The last block's lower triangle, row after row. Reading it is most of an update."""

    def __len__(self) -> int:
        return len(self._targets)

    @property
    def size(self) -> int:
        """In bytes."""
        return self.table.size + self._weights.nbytes + self._factor.nbytes

    def scores(self, likeness: Floats) -> Floats:
        """For each label: about 1 if the text is one of its kind, about 0 if not."""
        return likeness @ self._weights[: len(self)]

    def rewrite(self, keep: int, samples: Sequence[Sample]) -> None:
        """Keep the first `keep` samples, and let these follow."""
        factored_from = max(len(self) - 1, 0) // self._block * self._block
        steps = len(self) - keep + len(samples)
        if steps <= _MOST_SINGLE_STEPS and (keep > factored_from or keep == len(self)):
            while len(self) > keep:
                self._pop()
            for sample in samples:
                self._append(sample)
            return
        self._truncate(keep)
        self._store(samples)
        first = min(keep, max(len(self) - 1, 0)) // self._block * self._block
        for start in range(first, len(self), self._block):
            self._solve(start, min(start + self._block, len(self)))

    def _append(self, sample: Sample) -> None:
        index = len(self)
        inside = index % self._block
        likeness = self.table.likeness(sample.features)
        residual = -self.scores(likeness)
        if sample.label is not None:
            residual[sample.label] += 1
        row = self._substitute(likeness[index - inside :], forward=True)
        pivot = 1 + sample.noise - row @ row
        self._store([sample])
        self._weights[index] = residual / pivot
        self._shift_block(index, row, -1)
        offset = inside * (inside + 1) // 2
        self._factor = with_room(self._factor, offset + inside + 1)
        self._factor[offset : offset + inside] = row
        self._factor[offset + inside] = np.sqrt(pivot)

    def _pop(self) -> None:
        index = len(self) - 1
        inside = index % self._block
        offset = inside * (inside + 1) // 2
        self._shift_block(index, self._factor[offset : offset + inside].astype(float), +1)
        self._truncate(index)

    def _shift_block(self, index: int, row: Floats, sign: int) -> None:
        """Take from the block's earlier samples what sample `index` explains, or give it back."""
        if len(row):
            earlier = self._weights[index - len(row) : index].T
            shares = self._substitute(row, forward=False)
            blas.dger(sign, self._weights[index], shares, a=earlier, overwrite_a=True)

    def _substitute(self, values: Floats, *, forward: bool) -> Floats:
        if not len(values):
            return values
        return np.asarray(blas.stpsv(len(values), self._factor, values, trans=int(forward)), float)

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
        self._factor = np.concatenate([upper[: n + 1, n] for n in range(count)], dtype=np.float32)

    def _store(self, samples: Sequence[Sample]) -> None:
        self.table.extend([sample.features for sample in samples])
        self._targets += [(sample.label, sample.noise) for sample in samples]
        self._weights = with_room(self._weights, len(self))

    def _truncate(self, length: int) -> None:
        self.table.truncate(length)
        del self._targets[length:]
