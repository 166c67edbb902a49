"""Logistic regression on the sentence vectors, refitted on all rows so far as they grow."""

import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.peers.threshold import Ranking
from benchmarks.peers.vectors import Vectors

# Chosen among 3, 10, 30, 100 and 300 on the rows after 9,000 of both data sets.
C = 10.0
# Every row at first, when one example matters most; every 60 rows near 3,000.
GROWTH_BETWEEN_FITS = 1.02


class Logistic:
    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._texts: list[str] = []
        self._labels: list[str] = []
        self._model = LogisticRegression(C=C, max_iter=1_000)
        self._fitted_on = 0

    def rank(self, text: str) -> Ranking | None:
        if not self._fitted_on:
            return None
        probabilities = self._model.predict_proba([self._vectors[text]])[0]
        best = np.argsort(-probabilities, kind="stable")[:3]
        # On the tuning rows, the lead over the runner-up did better than the probability itself.
        lead = float(probabilities[best[0]] - probabilities[best[1]])
        return Ranking(tuple(self._model.classes_[best].tolist()), lead)

    def learn(self, text: str, label: str) -> None:
        self._texts.append(text)
        self._labels.append(label)
        due = len(self._labels) >= self._fitted_on * GROWTH_BETWEEN_FITS
        if due and len(set(self._labels)) > 1:
            self._fit()

    def _fit(self) -> None:
        with warnings.catch_warnings():
            # Early in a stream most labels are new, which looks like a regression problem.
            warnings.filterwarnings("ignore", "The number of unique classes")
            self._model.fit(np.stack([self._vectors[text] for text in self._texts]), self._labels)
        self._fitted_on = len(self._labels)
