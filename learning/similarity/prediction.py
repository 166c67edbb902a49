"""What a sender's model answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from learning.similarity.examples import Example
from learning.similarity.frames import SlotValue


@dataclass(frozen=True, slots=True)
class FrameMatch:
    example: Example
    argument: str
    filling: SlotValue


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction:
    """What a sender's examples say about one text."""

    scores: Mapping[str | None, float]
    """By skill; None stands for "no skill is meant"."""
    examples: int
    best: str | None
    """The skill with the highest score, if any has one above zero."""
    support: Example | None
    """That skill's nearest example."""
    likeness: float
    """Of the text to `support`."""
    lessons: Sequence[Example]
    """The nearest that the sender taught."""
    overruling: Example | None
    """A lesson so near that nothing weaker may say otherwise."""
    doubted: frozenset[str | None]
    """Skills that the sender undid or declined for much the same text."""
    framed: FrameMatch | None
