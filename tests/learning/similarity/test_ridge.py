import random

import numpy as np
import pytest

from learning.similarity.features import features_of
from learning.similarity.ridge import FeatureTable, Ridge, Sample
from tests.learning.similarity.sentences import TOPICS, labelled

LABELS = list(TOPICS)
QUERY = features_of("wie steht es um die Heizung im Auto", None)


def samples(count):
    return [
        Sample(features_of(text, None), LABELS.index(label) if n % 7 else None, 0.1 + n % 2 / 10)
        for n, (text, label) in enumerate(labelled(count))
    ]


def scores(ridge, features=QUERY):
    return ridge.scores(ridge.table.likeness(features))


def test_one_by_one_it_solves_the_ridge_equations():
    ridge, table, added = Ridge(4), FeatureTable(), samples(60)
    for sample in added:
        ridge.rewrite(len(ridge), [sample])
    table.extend([sample.features for sample in added])
    gram = table.likeness_between(slice(None), slice(None)) + np.diag([s.noise for s in added])
    targets = [[sample.label == label for label in range(4)] for sample in added]
    expected = table.likeness(QUERY) @ np.linalg.solve(gram, np.array(targets, float))
    assert scores(ridge) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("block", [10, 1000])
@pytest.mark.parametrize("seed", range(5))
def test_any_way_to_the_same_samples_gives_the_same_scores(seed, block):
    dice, pool = random.Random(seed), samples(200)
    ridge, held = Ridge(4, block), []
    for _ in range(60):
        keep = max(len(held) - dice.choice([0, 0, 0, 1, 1, 3, 40]), 0)
        added = dice.sample(pool, dice.choice([0, 1, 1, 1, 4, 30]))
        ridge.rewrite(keep, added)
        held = held[:keep] + added
        rebuilt = Ridge(4, block)
        rebuilt.rewrite(0, held)
        assert scores(ridge) == pytest.approx(scores(rebuilt), abs=1e-4)


@pytest.mark.parametrize(("shared", "block"), [(0, 10), (10, 10), (25, 10), (25, 1000)])
def test_branches_score_as_if_each_had_solved_the_base_itself(shared, block):
    dice, pool = random.Random(shared), samples(200)
    base = Ridge(4, block)
    base.rewrite(0, pool[:shared])
    before = scores(base)
    branches = [(base.branch(), pool[:shared]) for _ in range(2)]
    for branch, held in branches * 40:
        keep = max(len(held) - dice.choice([0, 0, 1, 1, 3, 40]), shared)
        held[keep:] = dice.sample(pool, dice.choice([0, 1, 1, 4, 30]))
        branch.rewrite(keep, held[keep:])
        alone = Ridge(4, block)
        alone.rewrite(0, held)
        assert scores(branch) == pytest.approx(scores(alone), abs=1e-4)
    assert scores(base.branch()) == pytest.approx(before)


def test_a_branch_holds_little_beyond_its_own_samples():
    base, pool = Ridge(4), samples(200)
    base.rewrite(0, pool[:195])
    branch = base.branch()
    branch.rewrite(195, pool[195:])
    assert branch.size < base.size / 10


def test_the_first_sample_of_a_new_block_counts_at_once():
    ridge = Ridge(5, block=50)
    ridge.rewrite(0, samples(50))
    ridge.rewrite(50, [Sample(QUERY, 4, 0.1)])
    assert scores(ridge)[4] > 0.9


@pytest.mark.parametrize("text", ["", "bitte", "ü", "Привет мир", "x" * 16_000, "ﷺ" * 400])
def test_any_text_is_fully_like_itself(text):
    table = FeatureTable()
    table.extend([features_of(text, None)])
    assert table.likeness(features_of(text.upper(), None)) == pytest.approx([1], abs=1e-5)
