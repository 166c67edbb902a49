"""Kernel ridge regression that takes one example more, or its last one less, without retraining.

Time and memory grow with the square of the examples that are solved together. So they come in
blocks: each fits what the earlier ones got wrong, and only the last keeps its Cholesky factor.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, cho_solve, cholesky

from learning.similarity.factor import Factor
from learning.similarity.features import Features, Floats
from learning.similarity.table import FeatureTable, with_room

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
        self._factor = Factor()
        """Of the last block."""
        self._base: Ridge | None = None

    def branch(self) -> "Ridge":
        """A ridge that starts as this one, shares its memory, and always keeps its samples.

        This one is no branch itself, and must not change afterwards.
        """
        branch = Ridge(self._weights.shape[1], self._block)
        branch.table = FeatureTable(self.table)
        branch._targets = self._targets.copy()
        branch._weights = self._weights[: len(self)].copy()
        branch._factor = Factor(self._factor)
        branch._base = self
        return branch

    def __len__(self) -> int:
        return len(self._targets)

    @property
    def size(self) -> int:
        """In bytes, without what it shares."""
        return self.table.size + self._weights.nbytes + self._factor.size

    def scores(self, likeness: Floats) -> Floats:
        """For each label: about 1 if the text is one of its kind, about 0 if not."""
        return likeness @ self._weights[: len(self)]

    def rewrite(self, keep: int, samples: Sequence[Sample]) -> None:
        """Keep the first `keep` samples, and let these follow."""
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
        """Where it starts."""
        return max(len(self) - 1, 0) // self._block * self._block

    def _append(self, sample: Sample) -> None:
        index = len(self)
        inside = index % self._block
        if not inside:
            self._factor = Factor()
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
        """Take from the block's earlier samples what sample `index` explains, or give it back."""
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
        self._factor = Factor(base._factor if base and start == base._last_block else None)
        self._factor.fill(upper.T)

    def _store(self, samples: Sequence[Sample]) -> None:
        self.table.extend([sample.features for sample in samples])
        self._targets += [(sample.label, sample.noise) for sample in samples]
        self._weights = with_room(self._weights, len(self))

    def _truncate(self, length: int) -> None:
        self.table.truncate(length)
        del self._targets[length:]
