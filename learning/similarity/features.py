"""The features by which texts are compared: hashed character n-grams and the encoder's vector.

A text's features depend only on that text. So an example can be added without retraining, and
removed without leaving a trace.
"""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skills.core.encoder import Encoder, Vector
from skills.language.vocabulary import without_fillers
from skills.language.words import phrase_of, words_of

Floats = NDArray[np.float64]

LONGEST_TEXT = 400
"""The number of characters that are compared. A request states its purpose early."""

_LONGEST_GRAM = 5
_STEM_LENGTH = 5
# The opening of a text distinguishes a question from a command.
_OPENING_LENGTHS = (3, 4, 5, 6, 8, 10)
_SHARES = {"grams": 0.7, "stems": 0.18, "openings": 0.12}
BUCKET_BITS = 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, slots=True)
class Features:
    """A text's weighted hashes and, if there is an encoder, its vector."""

    grams: NDArray[np.int32]
    """The hashes of the text's character n-grams, word stems and opening."""
    weights: NDArray[np.float32]
    vector: Vector | None


def encoded_features(text: str, encoder: Encoder | None) -> Features:
    return features_of(text, encoder.encode(text[:LONGEST_TEXT]) if encoder else None)


def features_of(text: str, vector: Vector | None) -> Features:
    phrase = phrase_of(without_fillers(words_of(text[:LONGEST_TEXT])))[:LONGEST_TEXT]
    groups = {
        "grams": np.unique(_gram_hashes(f" {phrase} ")),
        "stems": _hashes({word[:_STEM_LENGTH] for word in phrase.split()}),
        "openings": _hashes({f"^{phrase} "[: length + 1] for length in _OPENING_LENGTHS}),
    }
    weights = np.repeat(
        [np.sqrt(_SHARES[name] / max(len(group), 1)) for name, group in groups.items()],
        [len(group) for group in groups.values()],
    )
    grams, first = np.unique(np.concatenate(list(groups.values())), return_index=True)
    unit = weights[first] / np.linalg.norm(weights[first])
    return Features(grams.astype(np.int32), unit.astype(np.float32), vector)


def _gram_hashes(text: str) -> NDArray[np.uint64]:
    """Return the hashes of all n-grams from length 2 on. Each length builds on the one before."""
    letters = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)
    hashes, found = letters * _MIXER, []
    for added in range(1, _LONGEST_GRAM):
        hashes = ((hashes[:-1] ^ (hashes[:-1] >> np.uint64(29))) + letters[added:]) * _MIXER
        found.append(hashes >> np.uint64(64 - BUCKET_BITS))
    return np.concatenate(found)


def _hashes(texts: set[str]) -> NDArray[np.uint64]:
    return np.array([zlib.crc32(text.encode()) % 2**BUCKET_BITS for text in texts], np.uint64)
