"""Turns a ranking into a decision, by a threshold taken from the ranker's own recent results."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Protocol

from benchmarks.peers.stream import ERROR_BUDGET, NO_GUESS, Decision

WINDOW = 1_000
# Fewer results cannot show a share as small as the budget.
FEWEST_RESULTS = math.ceil(1 / ERROR_BUDGET)


@dataclass(frozen=True, slots=True)
class Ranking:
    top3: tuple[str, ...]
    confidence: float


class Ranker(Protocol):
    def rank(self, text: str) -> Ranking | None: ...

    def learn(self, text: str, label: str) -> None: ...


class Thresholded:
    def __init__(self, ranker: Ranker) -> None:
        self._ranker = ranker
        self._results: deque[tuple[float, bool]] = deque(maxlen=WINDOW)
        self._latest: Ranking | None = None

    def decide(self, text: str) -> Decision:
        self._latest = ranking = self._ranker.rank(text)
        if ranking is None:
            return NO_GUESS
        return Decision(ranking.confidence >= self._threshold(), ranking.top3[0], ranking.top3)

    def learn(self, text: str, label: str) -> None:
        # Deferred guesses count too, or the threshold could never come down.
        if self._latest is not None:
            self._results.append((self._latest.confidence, self._latest.top3[0] != label))
        self._ranker.learn(text, label)

    def _threshold(self) -> float:
        """The lowest confidence that would have kept the recent results within the budget."""
        threshold, acted, wrong = math.inf, 0, 0
        for confidence, tied in groupby(sorted(self._results, reverse=True), itemgetter(0)):
            for _, mistaken in tied:
                acted += 1
                wrong += mistaken
            if acted >= FEWEST_RESULTS and wrong <= ERROR_BUDGET * acted:
                threshold = confidence
        return threshold
