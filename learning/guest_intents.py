"""Recognises a guest's message that asks the folder nothing, such as thanks or a complaint.

A kernel ridge regression compares it with the locales' `guest_examples`. It is fitted on first use.
"""

import asyncio
import threading
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache

import numpy as np

from learning.base.model import BaseModel
from learning.similarity.features import BUCKET_BITS, Features, Floats, encoded_features
from skills.core.encoder import Encoder
from skills.language.locale import LANGUAGES, load_locale
from skills.language.vocabulary import reads_as_enquiry
from skills.language.words import words_of


class Intent(StrEnum):
    """What a guest may write other than a question."""

    GREETING = "greeting"
    THANKS = "thanks"
    GOODBYE = "goodbye"
    COMPLAINT = "complaint"
    PERSON = "person"


FOR_A_PERSON = (Intent.COMPLAINT, Intent.PERSON)
_OTHER = "other"
_RIDGE = 0.3
_ENCODER_SHARE = 0.6
_LEAST_SCORE = 0.4
_LEAD_OF_A_STATEMENT = 0.2
_WORDS_OF_A_STATEMENT = 5
_SURE_BY_BASE_MODEL = 0.9
_MOST_WORDS_OF_SMALL_TALK = 14
_fitting = threading.Lock()


class IntentClassifier:
    """Combines the example sentences with the base model's labels for thanks and greetings."""

    def __init__(self, base_model: BaseModel) -> None:
        self._base_model = base_model

    async def of(self, text: str, encoder: Encoder | None) -> Intent | None:
        scores = await asyncio.to_thread(_scores, text, encoder)
        best = max(scores, key=scores.__getitem__)
        is_clear = best != _OTHER and scores[best] >= _LEAST_SCORE
        # The folder would hardly answer a statement, so less is needed to pass one on.
        words = words_of(text)
        is_statement = len(words) >= _WORDS_OF_A_STATEMENT and not reads_as_enquiry(text)
        leads = scores[best] - max(scores[_OTHER], 0) >= _LEAD_OF_A_STATEMENT
        if best in FOR_A_PERSON and (is_clear or (leads and is_statement)):
            return Intent(best)
        # Small talk is passed to nobody, so it must hold nothing that someone has to read.
        if "?" in text or len(words) > _MOST_WORDS_OF_SMALL_TALK or any(map(str.isdigit, text)):
            return None
        if is_clear:
            return Intent(best)
        chances = await self._base_model.classify(text)
        likeliest = max((Intent.THANKS, Intent.GREETING), key=chances.__getitem__)
        is_sure = chances[Intent.THANKS] + chances[Intent.GREETING] >= _SURE_BY_BASE_MODEL
        return likeliest if is_sure and scores[_OTHER] < _LEAST_SCORE else None


class _Regression:
    def __init__(self, encoder: Encoder | None) -> None:
        examples = [
            (label, sentence)
            for code in LANGUAGES
            for label, sentences in load_locale(code).data["guest_examples"].items()
            for sentence in sentences.strip().splitlines()
        ]
        features = [encoded_features(sentence, encoder) for _, sentence in examples]
        self._rows = np.repeat(np.arange(len(features)), [len(one.grams) for one in features])
        self._grams = np.concatenate([one.grams for one in features])
        self._weights = np.concatenate([one.weights for one in features])
        self._vectors = np.array([one.vector for one in features], np.float32) if encoder else None
        self._labels: Sequence[str] = sorted({label for label, _ in examples})
        targets = np.array([[own == label for label in self._labels] for own, _ in examples], float)
        kernel = np.array([self._likeness(one) for one in features])
        self._dual = np.linalg.solve(kernel + _RIDGE * np.eye(len(kernel)), targets)

    def scores(self, features: Features) -> dict[str, float]:
        scores = self._likeness(features) @ self._dual
        return dict(zip(self._labels, scores.tolist(), strict=True))

    def _likeness(self, features: Features) -> Floats:
        dense = np.zeros(2**BUCKET_BITS)
        dense[features.grams] = features.weights
        by_letters = np.bincount(self._rows, dense[self._grams] * self._weights).astype(np.float64)
        if self._vectors is None or features.vector is None:
            return by_letters
        by_meaning: Floats = (self._vectors @ features.vector).astype(np.float64)
        return _ENCODER_SHARE * by_meaning + (1 - _ENCODER_SHARE) * by_letters


_fitted = lru_cache(maxsize=2)(_Regression)


def _scores(text: str, encoder: Encoder | None) -> dict[str, float]:
    with _fitting:
        regression = _fitted(encoder)
    return regression.scores(encoded_features(text, encoder))
