"""Ranks passages by how likely each is to answer a question that uses other words than they do.

It compares character n-grams and, with an encoder, meanings. A softmax over the nearest passages
and "none of them" turns their scores into chances.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skills.core.encoder import Encoder
from skills.knowledge.search.expand import PART
from skills.knowledge.search.items import name_of
from skills.knowledge.search.ngrams import ngrams_of, share_in
from skills.knowledge.search.prose import TermWeights
from skills.knowledge.search.terms import Aspect, is_chatter, stems_of
from skills.knowledge.types import Passage

MOST_RANKED = 20
# Added to the number of passages, so that rarity means the same in a tiny folder.
_UNSEEN_PASSAGES = 30


class Features(NamedTuple):
    """The inputs of a passage's score. A share is a fraction, weighted by rarity."""

    ngram_share: float
    """The root of the share of the question's n-grams that the passage holds."""
    start_share: float
    """The fraction of the question's nouns whose first letters begin a word of the passage."""
    stem_share: float
    name_share: float
    """How much of the passage's name the question holds."""
    lacks_qualifier: float
    lacks_aspect: float
    is_row: float
    is_row_for_aspect: float
    """Whether it is a row, and a price or a duration is asked for."""
    cosine: float = 0
    terms_cosine: float = 0
    """The cosine with the question's terms alone, without the "Was kostet" that any item fits."""
    bias: float = 1


# Fitted by multinomial logistic regression on `benchmarks/streams/development.jsonl`, three more
# invented businesses and some unrelated talk, and rounded.
_BY_WORDS_ALONE = Features(5.6, 0.9, 3.5, 1.9, -0.8, -2.0, -0.9, 1.4, 0, 0, bias=-4.7)
_WITH_MEANING = Features(4.4, 0.8, 3.1, 1.2, -1.2, -2.4, -1.2, 1.2, 3.9, 2.8, bias=-5.5)


@dataclass(frozen=True, slots=True)
class Ranked:
    """A passage with the estimated chance that it answers the question."""

    passage: Passage
    position: int
    chance: float
    features: Features


def rank(term_weights: TermWeights, encoder: Encoder | None) -> list[Ranked]:
    """Return the nearest passages, the likeliest first."""
    candidates = features_of(term_weights, encoder)
    if not candidates:
        return []
    # A passage whose vectors are not computed yet is scored without them.
    scores = [np.dot(f, _WITH_MEANING if f.cosine else _BY_WORDS_ALONE) for *_, f in candidates]
    odds = np.exp(scores)
    ranked = [
        Ranked(passage, position, float(chance), features)
        for (passage, position, features), chance in zip(
            candidates, odds / (1 + odds.sum()), strict=True
        )
    ]
    return sorted(ranked, key=lambda one: -one.chance)[:MOST_RANKED]


def features_of(
    term_weights: TermWeights, encoder: Encoder | None
) -> list[tuple[Passage, int, Features]]:
    """Return the passages nearest in spelling or meaning, each with its position and features."""
    query, scope, strengths = term_weights.query, term_weights.scope, term_weights.strengths
    terms = [term for term in query.terms if not is_chatter(term.word)] or query.terms
    ngrams = list(dict.fromkeys(ngram for term in terms for ngram in ngrams_of(term.stem)))
    held = scope.ngram_index.holders(ngrams)
    total = scope.size + _UNSEEN_PASSAGES
    rarity = np.log(total / (held.sum(axis=1) + 1)) / math.log(total)
    shares = rarity @ held / (rarity.sum() or 1)
    stem_shares = term_weights.weights @ strengths

    by_words = shares + stem_shares
    positions = {int(n) for n in np.argsort(-by_words, kind="stable")[:MOST_RANKED] if by_words[n]}
    vector = terms_vector = term_weights.vector
    if encoder and vector is not None:
        terms_vector = encoder.encode(" ".join(term.word.text for term in terms) or query.text)
        for one in (vector, terms_vector):
            positions.update(map(int, scope.nearest(one, np.ones(scope.size, bool), MOST_RANKED)))

    starts = [ngrams.index(ngrams_of(t.stem)[0]) for t in terms if t.is_noun and t.is_subject]
    qualifiers = [n for n, t in enumerate(query.terms) if t.is_qualifier and not t.word.is_number]
    asked, wants_row = set(ngrams), bool(query.aspects & {Aspect.PRICE, Aspect.DURATION})
    found = []
    for n in sorted(positions):
        passage = scope.passage(n)
        name = [share_in(stem, asked) for stem in stems_of(name_of(passage))] or [0]
        features = Features(
            ngram_share=math.sqrt(shares[n]),
            start_share=held[starts, n].mean() if starts else 1,
            stem_share=stem_shares[n],
            name_share=sum(name) / len(name),
            lacks_qualifier=bool((strengths[qualifiers, n] < PART).any()),
            lacks_aspect=not strengths[len(query.terms) :, n].all(),
            is_row=scope.is_row[n],
            is_row_for_aspect=scope.is_row[n] and wants_row,
        )
        cosines, of_terms = scope.cosines(n, vector), scope.cosines(n, terms_vector)
        if cosines is not None and of_terms is not None:
            features = features._replace(cosine=cosines.max(), terms_cosine=of_terms.max())
        found.append((passage, n, features))
    return found
