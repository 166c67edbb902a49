"""The result types of the search (`Finding`) and of the oracle (`Verdict`)."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Protocol

from skills.documents.blocks import Location


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    """The unit that is searched: a table's row, or a paragraph."""

    source: str
    """The file, relative to the folder, with `/`."""
    line: int
    """Its line, or a running number where the file has no lines or several passages on one."""
    text: str
    """A paragraph as written; a row as `Leistung: Ölwechsel; Preis: 89,00 €`."""
    title: str = ""
    """The headings above it, or the lines above a table's header."""
    cells: tuple[tuple[str, str], ...] = ()
    """A row's headers and values. An empty cell is kept, since a missing price is a fact too."""
    location: Location | None = None
    """Where a person finds it. None means at `line`."""


class SearchOutcome(StrEnum):
    """What kind of result a search had."""

    FOUND = "found"
    SEVERAL = "several"
    """Rows for different items fit equally well."""
    CONFLICT = "conflict"
    """Two places give different values for one item."""
    NOTHING = "nothing"


@dataclass(frozen=True, slots=True)
class Match:
    """A passage that answers the question."""

    passage: Passage
    excerpt: str
    """The source's own words that answer the question. Of a row, the item and its value."""
    label: str = ""
    """A name that tells it from the other matches and holds none of its values."""

    @property
    def content(self) -> str:
        """What it quotes from. A row is the same whichever of its values was asked for."""
        return self.passage.text if self.passage.cells else self.excerpt


@dataclass(frozen=True, slots=True)
class Guess:
    """A passage that may answer the question, with the estimated chance that it does."""

    match: Match
    chance: float
    is_near: bool
    """Whether it resembles the question, and does not merely lead a poor field."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """The result of one search."""

    outcome: SearchOutcome
    question: str
    """The question in full: a follow-up has been joined with the question before it."""
    matches: tuple[Match, ...] = ()
    """Exactly one for `FOUND`, and none for `NOTHING`."""
    rivals: tuple[Passage, ...] = ()
    """Nearby passages, such as the next rows, whose values a draft might take by mistake."""
    sure: bool = False
    """Whether the match is clear enough to treat an unprompted message as a knowledge question."""
    by_alias: bool = False
    by_ranking: bool = False
    """Whether the rules found nothing, and the match is the ranking's clear first place."""
    suggested: bool = False
    """Whether the matches are only suggestions, each shown in full only if the sender picks it."""
    by_model: bool = False
    """Whether the language model chose the match among the guesses."""
    guesses: tuple[Guess, ...] = ()
    """For `NOTHING`: the nearest passages, the likeliest first. No two have the same label."""

    @property
    def is_interpreted(self) -> bool:
        """Whether the match rests on a guess at what the sender's words mean."""
        return self.by_alias or self.by_model or self.by_ranking or self.suggested


class Knowledge(Protocol):
    """Anything that can be searched like the knowledge folder."""

    async def look_up(
        self, question: str, *, within: str = "", after: str = "", today: date | None = None
    ) -> Finding:
        """Search for the answer to a question.

        `within` limits the search to a subfolder: nothing outside it is shown or affects the
        result. `after` is the `Finding.question` that this one may follow up or narrow down.
        `today` is the asker's date. Without it, "morgen" and "im Juli" are words like any other.
        """


class Judgement(StrEnum):
    """The oracle's overall result for a draft."""

    CORRECT = "correct"
    """The draft states at least one value, and the source gives each of them for that item."""
    UNVERIFIED = "unverified"
    """The draft states nothing that can be checked."""
    WRONG = "wrong"


class Failure(StrEnum):
    """Why the oracle judged a draft wrong."""

    INVENTED = "invented"
    OTHER_ITEM = "other_item"
    QUALIFIER = "qualifier"
    """The qualifier differs, such as net for gross, or a fixed price for one with "ab"."""
    UNIT = "unit"
    NEGATED = "negated"
    NO_EVIDENCE = "no_evidence"
    MISSED_HAND_OFF = "missed_hand_off"


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """The oracle's judgement of a draft, with its reason."""

    judgement: Judgement
    grounded: bool
    failure: Failure | None = None
    stated: str = ""
    """The first wrong value, as the draft writes it."""
    true_value: str = ""
    source: str = ""
    reason: str = ""
    """One English sentence, for admins."""
    hand_off_due: bool = False
