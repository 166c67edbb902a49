"""What a search of the folder hands back."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    """A table's row, or a paragraph."""

    source: str
    """The file, relative to the folder, with `/`."""
    line: int
    text: str
    """A paragraph as written; a row as `Leistung: Ölwechsel; Preis: 89,00 €`."""
    title: str = ""
    """The headings above it, or the lines above a table's header."""
    cells: tuple[tuple[str, str], ...] = ()
    """A row's headers and values."""


class SearchOutcome(StrEnum):
    FOUND = "found"
    SEVERAL = "several"
    """Rows for different items fit equally well."""
    CONFLICT = "conflict"
    """Two places give different values for one item."""
    NOTHING = "nothing"


@dataclass(frozen=True, slots=True)
class Match:
    passage: Passage
    excerpt: str
    """The source's own words that answer the question."""
    label: str = ""
    """What tells it from the other matches, without its values."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    outcome: SearchOutcome
    question: str
    """Standing alone: a follow-up has been joined with the question before it."""
    matches: tuple[Match, ...] = ()
    """One if found, none if nothing."""
    rivals: tuple[Passage, ...] = ()
    """Others that are near, such as the next rows, whose values a draft might take by mistake."""
    sure: bool = False
    """So clear a match that the text is a question for the folder, though nobody said so."""
    by_alias: bool = False
    suggested: bool = False
    """The question found nothing, and these only may be meant. None is given unless picked."""


class Knowledge(Protocol):
    async def look_up(self, question: str, *, within: str = "", after: str = "") -> Finding:
        """`within` is a subfolder, outside of which nothing counts or shows.

        `after` is the `Finding.question` that this one may follow up or narrow down.
        """


class Judgement(StrEnum):
    CORRECT = "correct"
    """It states a value, and the source gives each one that it states, for that item."""
    UNVERIFIED = "unverified"
    """It states nothing that can be checked."""
    WRONG = "wrong"


class Failure(StrEnum):
    INVENTED = "invented"
    OTHER_ITEM = "other_item"
    QUALIFIER = "qualifier"
    """Such as net for gross, or a fixed price for one "ab"."""
    UNIT = "unit"
    NEGATED = "negated"
    NO_EVIDENCE = "no_evidence"
    MISSED_HAND_OFF = "missed_hand_off"


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    judgement: Judgement
    grounded: bool
    failure: Failure | None = None
    stated: str = ""
    """The first value at fault, as drafted."""
    true_value: str = ""
    source: str = ""
    reason: str = ""
    """One English sentence, for admins."""
    hand_off_due: bool = False
