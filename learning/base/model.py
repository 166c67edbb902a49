"""The fitted base model: a linear classifier, and CRF taggers for the slots.

`scripts/fit_base_model.py` writes both of its files. `letters.npz` needs no encoder, and
`encoder.npz` also uses the default encoder's states.
"""

import asyncio
import logging
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import numpy as np
import pycrfsuite

from learning.base.features import (
    CLASSIFIED_LENGTH,
    Floats,
    Token,
    hashed,
    letter_features,
    sentence_features,
    sentence_vector,
    times_in,
    token_features,
    tokens_of,
    word_vectors,
)
from skills.core.encoder import TokenEncoder, TokenStates
from skills.core.scheduling import aside
from skills.core.slots import Slot, Tagged
from skills.language.times.result import ParsedTime
from skills.language.vocabulary import is_content
from skills.language.words import MESSAGES_IN_HAND, is_overlong, words_of

log = logging.getLogger(__name__)

OUTSIDE = "O"
BEGIN = "B-"
INSIDE = "I-"
PROBE = "Gemerkt 123"
"""An encoder fits `encoder.npz` if its states for this text are those stored there."""

# A lost word costs more than a stray one. These are the chances from which a word is kept.
_KEPT_FROM = {
    "what": 0.15,
    "fact": 0.15,
    "meant": 0.15,
    "meaning": 0.15,
    "phrase": 0.2,
    "item": 0.3,
    "task": 0.3,
}
_EVEN = 0.6
_SAME_ENCODER = 0.98
_CLEAR_LANGUAGE = 0.97


def family_of(label: str) -> str:
    """The labels of one family share a tagger."""
    return label.partition(".")[0]


@dataclass(frozen=True, slots=True)
class _Analysis:
    tokens: list[Token]
    times: ParsedTime
    encoded: TokenStates | None


class _Classifier:
    def __init__(self, arrays: Mapping[str, Any], name: str) -> None:
        self._labels: list[str] = arrays[f"{name}.labels"].tolist()
        self._buckets, self._weights = arrays[f"{name}.buckets"], arrays[f"{name}.weights"]
        self._step, self._bias = arrays[f"{name}.step"], arrays[f"{name}.bias"]
        self._dense = arrays[f"{name}.dense"]

    def chances(self, features: Mapping[str, float], vector: Floats | None) -> dict[str, float]:
        buckets, values = hashed(features)
        rows = np.searchsorted(self._buckets, buckets).clip(max=len(self._buckets) - 1)
        known = self._buckets[rows] == buckets
        scores = self._step * (values[known] @ self._weights[rows[known]]) + self._bias
        if vector is not None:
            scores += vector @ self._dense
        odds = np.exp(scores - scores.max())
        return dict(zip(self._labels, (odds / odds.sum()).tolist(), strict=True))


class Weights:
    """One of the model's files."""

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self.arrays = dict(arrays)
        self.labels = _Classifier(self.arrays, "label")
        self._taggers: dict[str, tuple[Any, bytes]] = {}
        # A CRFsuite tagger keeps the sequence that it was given.
        self._tagging = threading.Lock()

    def has_tagger(self, label: str) -> bool:
        with self._tagging:
            return family_of(label) in self._taggers or f"crf.{family_of(label)}" in self.arrays

    def tags(self, label: str, rows: list[dict[str, float]]) -> tuple[list[str], list[float]]:
        """Each token's tag, and its chance of being outside every slot."""
        family = family_of(label)
        with self._tagging:
            if family not in self._taggers:
                # It reads from these bytes without a copy, so they must stay.
                tagger, data = pycrfsuite.Tagger(), self.arrays.pop(f"crf.{family}").tobytes()
                tagger.open_inmemory(data)
                self._taggers[family] = tagger, data
            tagger, _ = self._taggers[family]
            tags, outside = (
                tagger.tag(rows),
                [tagger.marginal(OUTSIDE, at) for at in range(len(rows))],
            )
            return [_widened(tagger, at, tag) for at, tag in enumerate(tags)], outside


def _widened(tagger: Any, at: int, tag: str) -> str:
    """The likeliest tag, unless the word may well belong to a text that is to be written."""
    if tag != OUTSIDE or tagger.marginal(OUTSIDE, at) > 1 - min(_KEPT_FROM.values()):
        return tag
    chances = {other: tagger.marginal(other, at) for other in tagger.labels() if other != OUTSIDE}
    best = max(chances, key=chances.__getitem__)
    name = best[len(BEGIN) :]
    chance = sum(chances.get(prefix + name, 0) for prefix in (BEGIN, INSIDE))
    return str(best) if chance >= _KEPT_FROM.get(name, 1) else tag


@cache
def shipped(name: str) -> Weights:
    with files("learning.base").joinpath(f"{name}.npz").open("rb") as file, np.load(file) as arrays:
        return Weights(arrays)


def _classify_by_letters(text: str) -> dict[str, float]:
    features = sentence_features(tokens_of(text), times_in(text))
    return shipped("letters").labels.chances(features, None)


class BaseModel:
    """Answers from the first message on, and better once it has the default encoder."""

    def __init__(self) -> None:
        self._encoder: TokenEncoder | None = None
        # Several skills ask about the message in hand.
        self._analysis = lru_cache(MESSAGES_IN_HAND)(self._analyse)
        self._tagged = lru_cache(MESSAGES_IN_HAND)(self._tag)
        self._by_letters = lru_cache(MESSAGES_IN_HAND)(_classify_by_letters)

    async def use(self, encoder: TokenEncoder) -> None:
        if await asyncio.to_thread(_fits, encoder):
            self._encoder = encoder
            self.forget_cached_texts()
        else:
            log.warning("The base model was fitted on another encoder, so it uses letters alone")

    def forget_cached_texts(self) -> None:
        self._analysis.cache_clear()
        self._tagged.cache_clear()
        self._by_letters.cache_clear()

    async def classify(self, text: str) -> dict[str, float]:
        """The chance of each label."""
        if self._encoder is None:
            return await aside(text, lambda: self.classify_by_letters(text))
        return await asyncio.to_thread(self._classify, text)

    def classify_by_letters(self, text: str) -> dict[str, float]:
        """The chance of each label without the encoder, which is quick enough not to wait for."""
        return dict(self._by_letters(text[:CLASSIFIED_LENGTH]))

    async def tag(self, label: str, text: str) -> Tagged:
        # A thread helps only the encoder, which releases the interpreter lock, and a long text.
        if self._encoder is None:
            return await aside(text, lambda: self._tagged(label, text))
        return await asyncio.to_thread(self._tagged, label, text)

    def language_of(self, text: str) -> str | None:
        """The code of the text's language, if that is clear."""
        features = letter_features(tokens_of(text[:CLASSIFIED_LENGTH]))
        chances = _Classifier(shipped("letters").arrays, "language").chances(features, None)
        return next((code for code, chance in chances.items() if chance >= _CLEAR_LANGUAGE), None)

    def _analyse(self, text: str) -> _Analysis:
        encoder = self._encoder
        encoded = encoder.token_states(text[:CLASSIFIED_LENGTH]) if encoder else None
        return _Analysis(tokens_of(text), times_in(text), encoded)

    def _classify(self, text: str) -> dict[str, float]:
        analysis = self._analysis(text[:CLASSIFIED_LENGTH])
        features = sentence_features(analysis.tokens, analysis.times)
        if analysis.encoded is None:
            return shipped("letters").labels.chances(features, None)
        weights = shipped("encoder")
        vector = sentence_vector(analysis.encoded, weights.arrays["centre"])
        return weights.labels.chances(features, vector)

    def _tag(self, label: str, text: str) -> Tagged:
        if is_overlong(text):
            # What is not read belongs to the last slot, so that none of it is lost unnoticed.
            opening = self._tag(label, text[:CLASSIFIED_LENGTH])
            last = (replace(slot, end=len(text)) for slot in opening.slots[-1:])
            return replace(opening, text=text, slots=(*opening.slots[:-1], *last))
        analysis = self._analysis(text)
        tokens, encoded = analysis.tokens, analysis.encoded
        if not tokens or not shipped("letters").has_tagger(label):
            return Tagged(text)
        weights, vectors = shipped("letters"), None
        if encoded and reaches_end(tokens, encoded):
            weights = shipped("encoder")
            centred = word_vectors(tokens, encoded) - weights.arrays["word_centre"]
            vectors = centred @ weights.arrays["word_axes"]
        tags, outside = weights.tags(label, token_features(label, tokens, analysis.times, vectors))
        # A stray article or comma would be a slot of its own.
        tags = [
            OUTSIDE if chance > _EVEN and not _has_weight(token) else tag
            for token, tag, chance in zip(tokens, tags, outside, strict=True)
        ]
        certainties = (
            max(chance, 1 - chance)
            for token, chance in zip(tokens, outside, strict=True)
            if _has_weight(token)
        )
        return Tagged(text, _slots(tokens, tags), min(certainties, default=1))


def reaches_end(tokens: Sequence[Token], encoded: TokenStates) -> bool:
    """Whether the encoder, which reads only so many tokens, has read the whole text."""
    return len(encoded.spans) > 0 and encoded.spans[-1, 1] > tokens[-1].start


def _has_weight(token: Token) -> bool:
    return token.is_word and any(map(is_content, words_of(token.text)))


def _fits(encoder: TokenEncoder) -> bool:
    stored, own = shipped("encoder").arrays["probe"], encoder.token_states(PROBE).states
    if own.shape != stored.shape:
        return False
    return bool(np.corrcoef(own.ravel(), stored.ravel())[0, 1] >= _SAME_ENCODER)


def _slots(tokens: Sequence[Token], tags: Sequence[str]) -> tuple[Slot, ...]:
    slots: list[Slot] = []
    for token, tag, previous in zip(tokens, tags, [OUTSIDE, *tags], strict=False):
        name = tag[len(BEGIN) :]
        if tag.startswith(INSIDE) and previous[len(BEGIN) :] == name:
            slots[-1] = Slot(name, slots[-1].start, token.end)
        elif tag != OUTSIDE:
            slots.append(Slot(name, token.start, token.end))
    return tuple(slots)
