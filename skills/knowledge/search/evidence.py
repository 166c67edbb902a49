"""Where in a scope the words of a question occur, and what each of them weighs."""

import math
from collections.abc import Set as AbstractSet
from dataclasses import dataclass

import numpy as np

from skills.knowledge.search.lexicon import SAME, Likeness
from skills.knowledge.search.query import Query, Term
from skills.knowledge.search.scope import Floats, Scope
from skills.knowledge.search.vectors import Vectors
from skills.knowledge.search.wording import Aspect

# As if there were this many passages more, so that rarity means the same in a tiny folder.
_UNSEEN_PASSAGES = 30
_OTHER_THAN_NOUN = 0.6
_ASPECT = 0.6


@dataclass(frozen=True, slots=True)
class Evidence:
    query: Query
    scope: Scope
    vector: Vectors | None
    likenesses: tuple[Likeness, ...]
    """One for each of the query's terms, then one for each aspect."""
    weights: Floats
    """They add up to 1."""
    mass: float
    """What they added up to at first: a rare noun counts 1."""
    strengths: Floats
    """By word, then by passage."""

    def held_by(self, keys: AbstractSet[str]) -> Floats:
        return np.array([likeness.within(keys) for likeness in self.likenesses])

    def terms_held_by(self, keys: AbstractSet[str]) -> list[tuple[Term, float]]:
        pairs = zip(self.query.terms, self.likenesses, strict=False)
        return [(term, likeness.within(keys)) for term, likeness in pairs]


def gather(query: Query, scope: Scope, vector: Vectors | None) -> Evidence:
    stems = [term.stem for term in query.terms]
    of_job = bool(query.aspects & {Aspect.PRICE, Aspect.DURATION})
    likenesses = [
        scope.lexicon.likeness(stem, stems[max(n - 1, 0) : n] + stems[n + 1 : n + 2], of_job=of_job)
        for n, stem in enumerate(stems)
    ]
    likenesses += [Likeness(aspect, {aspect: SAME}) for aspect in sorted(query.aspects)]
    strengths = np.array([scope.strengths(likeness) for likeness in likenesses])
    priors = [1 if term.is_noun else _OTHER_THAN_NOUN for term in query.terms]
    priors += [_ASPECT] * len(query.aspects)
    total = scope.size + _UNSEEN_PASSAGES
    weights = priors * np.log(total / ((strengths**2).sum(axis=1) + 1)) / math.log(total)
    mass = float(weights.sum())
    return Evidence(query, scope, vector, tuple(likenesses), weights / mass, mass, strengths)
