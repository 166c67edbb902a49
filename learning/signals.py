"""The router's guesses, with the signals and outcomes that the calibration learns from."""

from dataclasses import dataclass
from enum import IntEnum


@dataclass(frozen=True, slots=True)
class Signals:
    """The measurements from which the risk of a guess is estimated."""

    margin: float
    """The guess's score minus the next best."""
    score: float
    examples: int
    """How many examples the sender's model had. With few, the right skill may have none yet."""
    words: int
    fits_form: bool = False
    """Whether the text fits a learned frame, or one of the skill's example sentences."""

    @property
    def numbers(self) -> tuple[float, ...]:
        return self.margin, self.score, self.examples, self.words, self.fits_form


class GuessOutcome(IntEnum):
    """How a guess turned out: right or wrong if the bot asked, else whether anyone objected."""

    RIGHT = 0
    WRONG = 1
    SILENCE = 2
    """The bot acted, and nobody objected."""
    OBJECTION = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Guess:
    """A skill guessed before the answer was known, whether or not the bot then acted on it."""

    skill: str
    evidence: Signals
    encoder: str
    writes: bool
    acted: bool

    def outcome(self, meant: str | None) -> GuessOutcome:
        """How the guess turned out, given the skill that was meant.

        A question that is never answered counts as wrong: most likely no choice fitted.
        """
        if self.acted:
            return GuessOutcome.SILENCE if meant == self.skill else GuessOutcome.OBJECTION
        return GuessOutcome.RIGHT if meant == self.skill else GuessOutcome.WRONG
