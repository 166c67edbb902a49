"""The result types of a sender's model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from learning.similarity.examples import Example
from learning.similarity.frames import SlotValue


@dataclass(frozen=True, slots=True)
class FrameMatch:
    """An example whose frame fits the text, and the argument value that it found."""

    example: Example
    argument: str
    filling: SlotValue


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction:
    """The skill scores and the nearest examples for one text."""

    scores: Mapping[str | None, float]
    """The score of each skill. None stands for "no skill is meant"."""
    examples: int
    best: str | None
    """The skill with the highest score, if any has one above zero."""
    support: Example | None
    """That skill's nearest example."""
    likeness: float
    """The similarity of the text to `support`."""
    lessons: Sequence[Example]
    """The nearest examples that the sender taught."""
    overruling: Example | None
    """A lesson so similar to the text that no weaker example may override it."""
    doubted: frozenset[str | None]
    """Skills that the sender undid or declined for much the same text."""
    framed: FrameMatch | None
