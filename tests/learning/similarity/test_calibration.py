"""Simulated guesses whose true risk is known, and is not what the prior expects."""

import numpy as np
import pytest
from scipy.special import expit

from learning.signals import Guess, Signals
from learning.similarity.calibration import Calibration, GuessHistory

BUDGET = 0.05


def simulate(*, corrects=1.0, writes=False, budget=BUDGET, slope=7, count=4000):
    """The share acted on, and the true risk of those."""
    dice = np.random.default_rng(0)
    rows, outcomes, risks = [], [], []
    for number in range(count):
        if number % 20 == 0:
            evidence = np.reshape(rows, (-1, 5)).astype(float)
            calibration = Calibration(
                GuessHistory(evidence, np.full(number, writes), np.array(outcomes))
            )
        margin = dice.random()
        evidence = Signals(margin, min(margin + 0.2, 1), number, 7)
        true_risk, risk = expit(1.5 - slope * margin), calibration.risk(evidence)
        acted = calibration.allows(risk, budget, writes=writes)
        acted = acted and dice.random() >= calibration.check_rate(risk)
        noticed = dice.random() < true_risk and (not acted or dice.random() < corrects)
        guess = Guess(skill="a", evidence=evidence, encoder="", writes=writes, acted=acted)
        rows.append(evidence.numbers)
        outcomes.append(guess.outcome("b" if noticed else "a"))
        risks += [true_risk] * acted
    return len(risks) / count, np.mean(risks or [0])


def test_it_uses_most_of_the_budget_and_no_more():
    share, risk = simulate()
    assert 0.7 * BUDGET < risk < 1.1 * BUDGET
    assert share > 0.45


def test_a_write_has_half_the_budget():
    share, risk = simulate(writes=True)
    assert risk < 0.6 * BUDGET
    assert share > 0.25


def test_a_sender_who_seldom_corrects_does_not_make_it_reckless():
    assert simulate(corrects=0.3)[1] < 1.6 * BUDGET


def test_it_stops_acting_where_its_scores_say_nothing():
    assert simulate(slope=0, count=1000)[0] < 0.02


def test_with_no_budget_it_never_acts():
    assert simulate(budget=0, count=200)[0] == 0


@pytest.mark.parametrize(("score", "acts"), [(0.9, True), (0.5, False)])
def test_the_prior_acts_only_on_a_near_match(score, acts):
    calibration = Calibration(GuessHistory(np.zeros((0, 5)), np.zeros(0), np.zeros(0)))
    risk = calibration.risk(Signals(score, score, 60, 7))
    assert calibration.allows(risk, BUDGET, writes=False) == acts
