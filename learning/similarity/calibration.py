"""Decides whether to act on a guess, from its risk of being wrong and the error budget.

A guess that the bot asked about has a known outcome. One that it acted on is known only if the
sender corrected it, and people do not correct every mistake. So the sender's rate of correcting is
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

_BUDGET_SHARE = 0.95
"""The share of the budget to use, since the risks are estimates and the budget is a ceiling."""
_HALF_TRUSTED = 100
_RECENT = 300
_MAX_RISK_FACTOR = 10
"""The highest risk that is acted on, as a multiple of the budget, however much of it is left."""
_CHECKS_PER_RISK = 0.25
_UNCHECKED_AT_FIRST = 30
_MOST_STEPS = 25


@dataclass(frozen=True, slots=True)
class GuessHistory:
    """A sender's latest guesses, oldest first."""

    signals: Floats
    """A row for each guess, with the fields of `Signals`."""
    writes: Floats
    outcomes: Floats


class Calibration:
    """A model of how likely a sender's guesses are to be wrong, fitted to their history."""

    def __init__(self, history: GuessHistory) -> None:
        self._weights, self._covariance = _fit(_terms(history.signals), history.outcomes)
        self._checks = _CHECKS_PER_RISK if len(history.outcomes) >= _UNCHECKED_AT_FIRST else 0
        # A fit on few guesses underestimates the risk of those that it ranks safest.
        self._trust = len(history.outcomes) / (len(history.outcomes) + _HALF_TRUSTED)
        risks = self._risks(history.signals)
        self._recent = {kind: risks[history.writes == kind][-_RECENT:] for kind in (False, True)}

    def risk(self, signals: Signals) -> float:
        """Return the probability that a guess with these signals is wrong."""
        return float(self._risks(np.array([signals.numbers], float))[0])

    def allows(self, risk: float, budget: float, *, writes: bool) -> bool:
        """Whether acting on every recent guess as safe as this one would have stayed in budget."""
        budget = budget / 2 if writes else budget
        recent = self._recent[writes]
        risks = np.append(recent[recent <= risk], risk)
        acted = 1 - self._checks * risks
        within = risks @ acted <= self._trust * _BUDGET_SHARE * budget * acted.sum()
        return risk < _BUDGET_SHARE * budget or (risk < _MAX_RISK_FACTOR * budget and bool(within))

    def check_rate(self, risk: float) -> float:
        """Return how often to ask despite an allowed risk. Checks of risky guesses teach most."""
        return self._checks * risk

    def _risks(self, signals: Floats) -> Floats:
        terms = _terms(signals)
        # While the weights are uncertain, a small risk is on average larger than it looks.
        variance = ((terms @ self._covariance[:-1, :-1]) * terms).sum(axis=1)
        return _chance(_CAUTION * variance - terms @ self._weights[:-1])


def _chance(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def _terms(signals: Floats) -> Floats:
    margin, score, examples, words, form = signals.T
    # With few examples, a new kind of text has no rival skill, so the margin says less than the
    # score.
    youth = (1 + examples / _YOUNG_MODEL) ** -0.5
    ones, length = np.ones_like(form), np.log((words + 1) / _USUAL_WORDS)
    scored = (ones, margin, score, youth, youth * margin, youth * score, length)
    return np.column_stack([*(term * (1 - form) for term in scored), form])


def _fit(rows: Floats, outcomes: Floats) -> tuple[Floats, Floats]:
    """Return the most probable weights and their covariance, by Fisher scoring from the prior."""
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
