"""Whether to act on a guess: its chance of being wrong, and what the error budget has left.

A guess that the bot asked about has a known outcome. One that it acted on is known only if the
sender corrected it, and people do not correct every mistake. So the sender's diligence is
estimated too, and some confident guesses are checked on purpose.
"""

from dataclasses import dataclass

import numpy as np

from learning.signals import GuessOutcome, Signals
from learning.similarity.features import Floats

# One weight for each of `_terms` gives the log-odds of being right. The last entry is the log-odds
# that the sender corrects a mistake. A sender's own guesses move them, by about `_SPREAD`.
_PRIOR = np.array([-0.5, 7.0, 1.0, -3.0, -5.0, 6.5, 0.3, 4.5, 2.5])
_SPREAD = np.array([0.5, 1.5, 0.7, 0.7, 1.0, 1.5, 0.2, 1.0, 1.5])
_YOUNG_MODEL = 150
_USUAL_WORDS = 8
_CAUTION = 0.2

_AIM = 0.95
"""Of the budget: the risks are estimates, and the budget is meant as a ceiling."""
_HALF_TRUSTED = 100
_RECENT = 300
_RISKIEST = 10
"""Times the budget: however much of it is left, no riskier guess is acted on."""
_CHECKS_PER_RISK = 0.25
_UNCHECKED_AT_FIRST = 30
_MOST_STEPS = 25


@dataclass(frozen=True, slots=True)
class GuessHistory:
    """A sender's latest guesses, oldest first."""

    evidence: Floats
    """A row for each guess, with the fields of `Signals`."""
    writes: Floats
    outcomes: Floats


class Calibration:
    def __init__(self, history: GuessHistory) -> None:
        self._weights, self._covariance = _fit(_terms(history.evidence), history.outcomes)
        self._checks = _CHECKS_PER_RISK if len(history.outcomes) >= _UNCHECKED_AT_FIRST else 0
        # A fit on few guesses flatters the very ones that it ranks safest.
        self._trust = len(history.outcomes) / (len(history.outcomes) + _HALF_TRUSTED)
        risks = self._risks(history.evidence)
        self._recent = {kind: risks[history.writes == kind][-_RECENT:] for kind in (False, True)}

    def risk(self, evidence: Signals) -> float:
        """The chance that a guess with this evidence is wrong."""
        return float(self._risks(np.array([evidence.numbers], float))[0])

    def allows(self, risk: float, budget: float, *, writes: bool) -> bool:
        """Whether acting on every recent guess as safe as this one would have kept the budget."""
        budget = budget / 2 if writes else budget
        recent = self._recent[writes]
        risks = np.append(recent[recent <= risk], risk)
        acted = 1 - self._checks * risks
        within = risks @ acted <= self._trust * _AIM * budget * acted.sum()
        return risk < _AIM * budget or (risk < _RISKIEST * budget and bool(within))

    def check_rate(self, risk: float) -> float:
        """How often to ask all the same. Checks tell most where the mistakes are."""
        return self._checks * risk

    def _risks(self, evidence: Floats) -> Floats:
        terms = _terms(evidence)
        # While the weights are uncertain, a small risk is on average larger than it looks.
        doubt = ((terms @ self._covariance[:-1, :-1]) * terms).sum(axis=1)
        return _chance(_CAUTION * doubt - terms @ self._weights[:-1])


def _chance(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def _terms(evidence: Floats) -> Floats:
    margin, score, examples, words, form = evidence.T
    # A young model has no rival for a text of a new kind, so its margin says less than its score.
    youth = (1 + examples / _YOUNG_MODEL) ** -0.5
    ones, length = np.ones_like(form), np.log((words + 1) / _USUAL_WORDS)
    scored = (ones, margin, score, youth, youth * margin, youth * score, length)
    return np.column_stack([*(term * (1 - form) for term in scored), form])


def _fit(rows: Floats, outcomes: Floats) -> tuple[Floats, Floats]:
    """The most probable weights and their covariance, by Fisher scoring from the prior."""
    acted = outcomes >= GuessOutcome.SILENCE
    seen_wrong = (outcomes == GuessOutcome.WRONG) | (outcomes == GuessOutcome.OBJECTION)
    weights = _PRIOR.copy()
    for _ in range(_MOST_STEPS):
        risks = _chance(-rows @ weights[:-1])
        noticed = np.where(acted, _chance(weights[-1]), 1)
        chances = np.clip(risks * noticed, 1e-9, 1 - 1e-9)
        slopes = np.column_stack([rows * (risks - 1)[:, None], 1 - noticed])
        gradient = ((seen_wrong - chances) / (1 - chances)) @ slopes - (
            weights - _PRIOR
        ) / _SPREAD**2
        information = (slopes.T * (chances / (1 - chances))) @ slopes + np.diag(_SPREAD**-2)
        step = np.linalg.solve(information, gradient)
        # Far from the optimum a full step overshoots.
        longest = np.abs(step / _SPREAD).max()
        weights += step / max(longest, 1)
        if longest < 0.01:
            break
    return weights, np.linalg.inv(information)
