"""The sentence encoder, as the skills and the learner use it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float16]


@dataclass(frozen=True, slots=True)
class TokenStates:
    """The encoder's states for the first tokens of a text."""

    states: NDArray[np.float32]
    """By layer and token. The first and the last token mark the ends of the text."""
    spans: NDArray[np.intp]
    """Where each token between those two starts and ends. Empty if the tokenizer cannot tell."""


class Encoder(Hashable, Protocol):
    name: str
    """Changes whenever its vectors would."""

    def encode(self, text: str) -> Vector:
        """A unit vector, with unrelated texts at about right angles. Takes milliseconds."""


class TokenEncoder(Encoder, Protocol):
    def token_states(self, text: str) -> TokenStates: ...
