"""The result of parsing a time: a schedule with notes, or the problem to ask about."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from skills.language.times.schedule import Schedule


class Problem(StrEnum):
    """A reason to ask the sender for the time."""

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
    LEAD = auto()
    """The reminder is wanted some time before the time that is given."""
    OTHER_PERSON = auto()
    """Someone else is to be reminded."""


class AppliedRule(StrEnum):
    """A rule that was applied and that the sender should be told about."""

    DEFAULT_HOUR = auto()
    DEFAULT_HOURS = auto()
    """The times of "zweimal am Tag" were chosen."""
    SKIPPED = auto()
    REPEATED = auto()
    SHORT_MONTH = auto()


@dataclass(frozen=True, slots=True)
class ParsedTime:
    """The time found in a text: either a schedule or a problem."""

    schedule: Schedule | None
    problem: Problem | None
    spans: tuple[tuple[int, int], ...]
    """The character ranges of the time words and their prepositions, even if there is a problem."""
    rest: str
    """The text without the time words."""
    notes: tuple[AppliedRule, ...] = ()
    end: datetime | None = None
    """When the first occurrence ends, if a span was said. Days end at the following midnight."""


class UnclearError(Exception):
    """Raised to stop parsing when the sender must be asked. It is caught inside this package."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
