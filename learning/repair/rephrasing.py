"""Whether two questions are near enough in meaning for one to rephrase the other."""

import numpy as np

from learning.similarity.features import encoded_features
from skills.core.encoder import Encoder
from skills.knowledge.search.query import query_of
from skills.knowledge.search.terms import is_chatter

# Each lets 2 % of unrelated pairs through, in `benchmarks.rephrasing`.
_LEAST_GRAM_COSINE = 0.22
_LEAST_ENCODER_COSINE = 0.61


def is_near(question: str, other: str, encoder: Encoder | None) -> bool:
    """Whether their key words are alike in spelling or, with an encoder, in meaning.

    Whole sentences would be alike by their "Was kostet" alone.
    """
    if not all(texts := (_key_words(question), _key_words(other))):
        return False
    ours, theirs = (encoded_features(text, encoder) for text in texts)
    _, here, there = np.intersect1d(ours.grams, theirs.grams, return_indices=True)
    if ours.weights[here] @ theirs.weights[there] >= _LEAST_GRAM_COSINE:
        return True
    if ours.vector is None or theirs.vector is None:
        return False
    return bool(ours.vector.astype(np.float32) @ theirs.vector >= _LEAST_ENCODER_COSINE)


def _key_words(question: str) -> str:
    words = (term.word for term in query_of(question).terms)
    return " ".join(word.text for word in words if not is_chatter(word))
