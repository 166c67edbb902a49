"""What comes of reading a text."""

from dataclasses import dataclass
from enum import StrEnum, auto

from skills.language.times.schedule import Schedule


class Problem(StrEnum):
    """A reason to ask."""

    MISSING = auto()
    PAST = auto()
    PARTIAL = auto()
    """Words about time that were not understood, or that name no day."""
    ZONE = auto()
    """The time is given in a zone that may not be the sender's."""
    CONFLICT = auto()
    IMPOSSIBLE = auto()
    TOO_OFTEN = auto()
    TOO_FAR = auto()


class AppliedRule(StrEnum):
    """A rule that was applied, and that the sender should hear of."""

    DEFAULT_HOUR = auto()
    SKIPPED = auto()
    REPEATED = auto()
    SHORT_MONTH = auto()


@dataclass(frozen=True, slots=True)
class ParsedTime:
    """It has either a schedule or a problem."""

    schedule: Schedule | None
    problem: Problem | None
    spans: tuple[tuple[int, int], ...]
    """Where the time words stand, with their prepositions, even if there is a problem."""
    rest: str
    """The text without them."""
    notes: tuple[AppliedRule, ...] = ()


class UnclearError(Exception):
    """Ends a reading early. It never leaves this package."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
