"""The encoder, as far as the search needs it."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float16]

SKETCH_BYTES = 48


class Encoder(Protocol):
    name: str
    """Changes whenever its vectors would."""

    def encode(self, text: str) -> Vectors:
        """A unit vector, with unrelated texts at about right angles. Takes milliseconds."""


def encode_all(encoder: Encoder, texts: Mapping[bytes, list[str]]) -> dict[bytes, Vectors]:
    return {digest: np.array(list(map(encoder.encode, own))) for digest, own in texts.items()}


def sketch_of(vector: Vectors) -> bytes:
    """Its signs: enough to shortlist the nearest, and small enough to keep all in memory."""
    return np.packbits(vector > 0).tobytes()[:SKETCH_BYTES].ljust(SKETCH_BYTES, b"\0")
