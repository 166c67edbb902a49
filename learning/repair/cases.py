"""A question to replay, and the place in the folder that should answer it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

from skills.core.jobs import ToolUse
from skills.knowledge.search.items import heading_of, item_of
from skills.knowledge.types import Finding, Passage, SearchOutcome
from skills.workflows.traces import StoredRun

_FIGURES = re.compile(r"\d[\d.,:]*")


@dataclass(frozen=True, slots=True)
class Place:
    """A passage, known again after its line or its figures have changed."""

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
    """Someone's word that a question meant this place."""

    place: Place
    question: str
    """One that finds it."""


def claim_in(finding: Finding | None) -> ExpectedSource | None:
    if finding is None or finding.outcome is not SearchOutcome.FOUND:
        return None
    match = finding.matches[0]
    return ExpectedSource(
        place_of(match.passage), match.label if finding.suggested else finding.question
    )


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Case:
    question: str
    within: str
    wanted: Place | None
    run: StoredRun | None = None
    """None for one that is generated from the folder."""
    replies: tuple[str, ...] = ()
    claimed: bool = False
    """Only someone's word says that `wanted` is right."""
    vouched: bool = False
    """An admin stands behind it."""
    takes_suggestion: bool = True

    @property
    def request(self) -> str:
        return self.run.trace.request if self.run else self.question

    @property
    def after(self) -> str:
        return self.run.trace.after if self.run else ""

    @property
    def recordings(self) -> list[ToolUse]:
        return self.run.trace.uses if self.run else []


def from_history(run: StoredRun, *, vouched: bool = False) -> Case:
    trace = run.trace
    return Case(
        question=trace.question,
        within=trace.within,
        wanted=next((place_of(match.passage) for match in trace.told), None),
        run=run,
        # A suggestion's numbers change with the aliases.
        replies=() if trace.first_finding and trace.first_finding.suggested else trace.replies,
        vouched=vouched,
    )
