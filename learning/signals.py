"""A guess, as numbers that the calibration can learn from."""

from dataclasses import dataclass
from enum import IntEnum


@dataclass(frozen=True, slots=True)
class Signals:
    """What speaks for a guess."""

    margin: float
    """Its score less the next best."""
    score: float
    examples: int
    """How many the sender's model had. With few, the right skill may have none yet."""
    words: int
    fits_form: bool = False
    """The text fits a learned frame, or one of the skill's example sentences."""

    @property
    def numbers(self) -> tuple[float, ...]:
        return self.margin, self.score, self.examples, self.words, self.fits_form


class GuessOutcome(IntEnum):
    RIGHT = 0
    WRONG = 1
    SILENCE = 2
    """The bot acted, and nobody objected."""
    OBJECTION = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Guess:
    """Made before the answer was known, whether or not the bot then acted on it."""

    skill: str
    evidence: Signals
    encoder: str
    writes: bool
    acted: bool

    def outcome(self, meant: str | None) -> GuessOutcome:
        """A question that is never answered counts as wrong: most likely no choice fitted."""
        if self.acted:
            return GuessOutcome.SILENCE if meant == self.skill else GuessOutcome.OBJECTION
        return GuessOutcome.RIGHT if meant == self.skill else GuessOutcome.WRONG
