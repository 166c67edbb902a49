"""Test cases for a replay: a question, and the place in the folder that should answer it."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from hashlib import blake2b

from skills.core.jobs import ToolUse
from skills.knowledge.save_answer import is_saved
from skills.knowledge.search.items import heading_of, item_of, question_of
from skills.knowledge.types import Finding, Passage, SearchOutcome
from skills.workflows.traces import StoredRun

_FIGURES = re.compile(r"\d[\d.,:]*")


@dataclass(frozen=True, slots=True)
class Place:
    """Identifies a passage, even after its line number or its figures have changed."""

    source: str
    name: str
    digest: str


@lru_cache(maxsize=4096)
def place_of(passage: Passage) -> Place:
    heading = heading_of(passage)
    label = item_of(passage).label if passage.cells else ""
    rest = _FIGURES.sub("", heading if label else f"{heading} {passage.text}")
    return Place(passage.source, label, blake2b(rest.encode(), digest_size=6).hexdigest())


@dataclass(frozen=True, slots=True)
class ExpectedSource:
    """A claim by a sender or an admin that a question should be answered from this place."""

    place: Place
    question: str
    """A question that finds the place."""


def claim_in(finding: Finding | None) -> ExpectedSource | None:
    """The place that a search found, as a claim. None unless it found one clear answer.

    A saved answer is no such place, as it serves no other question.
    """
    if finding is None or finding.outcome is not SearchOutcome.FOUND:
        return None
    if is_saved((match := finding.matches[0]).passage):
        return None
    # The sender's words did not find a guess, but its own do.
    own = match.label if match.passage.cells else question_of(match.passage) or match.excerpt
    is_guess = finding.suggested or finding.by_model or finding.by_ranking
    return ExpectedSource(place_of(match.passage), own if is_guess else finding.question)


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Case:
    """A question to replay, with the place that should answer it, if there is one."""

    question: str
    within: str
    wanted: Place | None
    run: StoredRun | None = None
    """The run that it is taken from. None for a case that is generated from the folder."""
    replies: tuple[str, ...] = ()
    claimed: bool = False
    """Whether `wanted` rests only on someone's claim."""
    vouched: bool = False
    """Whether the run or the claim is an admin's."""
    takes_suggestion: bool = True
    """Whether the sender picks the wanted place when a replay only suggests it."""
    picked: bool = False
    """Whether the claim is a sender's pick among suggestions."""

    @property
    def request(self) -> str:
        return self.run.trace.request if self.run else self.question

    @property
    def after(self) -> str:
        return self.run.trace.after if self.run else ""

    @property
    def today(self) -> date | None:
        return self.run.trace.today if self.run else None

    @property
    def recordings(self) -> list[ToolUse]:
        return self.run.trace.uses if self.run else []


def from_history(run: StoredRun, *, vouched: bool = False) -> Case:
    """The case that expects a stored run to be answered from the same place again."""
    trace = run.trace
    return Case(
        question=trace.question,
        within=trace.within,
        wanted=next((place_of(match.passage) for match in trace.told), None),
        run=run,
        # A reply to a suggestion is not replayed, as its numbering changes with the aliases.
        replies=() if trace.first_finding and trace.first_finding.suggested else trace.replies,
        vouched=vouched,
    )
