"""`NgramIndex`, which tells the passages that hold a character n-gram in one of their stems."""

from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LENGTHS = (3, 4, 5)


def ngrams_of(stem: str) -> list[str]:
    padded = f" {stem} "
    return [padded[at : at + n] for n in _LENGTHS for at in range(len(padded) - n + 1)]


def share_in(stem: str, ngrams: AbstractSet[str]) -> float:
    """Return the fraction of the stem's n-grams that are among these."""
    own = ngrams_of(stem)
    return sum(ngram in ngrams for ngram in own) / len(own)


class NgramIndex:
    """Passages by stem, and stems by n-gram. Their product would take ten times the memory."""

    def __init__(self, passages: Iterable[Iterable[str]]) -> None:
        stems: dict[str, int] = {}
        self._passages = _incidence(passages, stems).T.tocsr()
        self._ngrams: dict[str, int] = {}
        self._stems = _incidence(map(ngrams_of, stems), self._ngrams).T.tocsr()

    def holders(self, ngrams: Sequence[str]) -> NDArray[np.bool_]:
        """Return whether each passage (column) holds each n-gram (row)."""
        held = np.zeros((len(ngrams), self._passages.shape[1]), bool)
        if known := [n for n, ngram in enumerate(ngrams) if ngram in self._ngrams]:
            stems = self._stems[[self._ngrams[ngrams[n]] for n in known]]
            held[known] = (stems @ self._passages).toarray()
        return held


def _incidence(rows: Iterable[Iterable[str]], numbers: dict[str, int]) -> "csr_array":
    """Return a matrix with a column for each distinct string, and note its number in `numbers`."""
    # Imported here, so that a start does not wait for SciPy.
    from scipy.sparse import csr_array

    columns: list[int] = []
    starts = [0]
    for row in rows:
        columns += [numbers.setdefault(one, len(numbers)) for one in row]
        starts.append(len(columns))
    shape = (len(starts) - 1, len(numbers))
    return csr_array((np.ones(len(columns), bool), columns, starts), shape=shape)
