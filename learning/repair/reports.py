"""The results of a repair and of each candidate's trial. Stored as JSON, and shown to admins."""

from dataclasses import dataclass
from enum import StrEnum

from learning.repair.changes import PatchChange
from learning.repair.judge import RunOutcome
from skills.language.words import shorten

_LONGEST_SHOWN = 400


class RepairResult(StrEnum):
    """How the work on an incident ended."""

    PATCHED = "patched"
    NO_SURVIVOR = "no_survivor"
    ROOT_UNKNOWN = "root_unknown"
    NOT_REPRODUCED = "not_reproduced"
    OUTDATED = "outdated"
    INCONCLUSIVE = "inconclusive"


class GateResult(StrEnum):
    """Whether a candidate passed the gate, or why it did not."""

    PASSED = "passed"
    MISFIT = "misfit"
    FORBIDDEN = "forbidden"
    REFUSED_BEFORE = "refused_before"
    NOT_CURED = "not_cured"
    OTHER_FAILURE = "other_failure"
    REFUSES = "refuses"
    BREAKS_CASES = "breaks_cases"
    ALTERS_DEEDS = "alters_deeds"
    MORE_HAND_OFFS = "more_hand_offs"
    COSTS_WORDING = "costs_wording"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, slots=True)
class RunSummary:
    """What an admin is shown of a run."""

    way: tuple[str, ...]
    """The nodes that it passed."""
    reply: str
    stopped_draft: str
    handed_off: bool


def summary_of(outcome: RunOutcome) -> RunSummary:
    trace = outcome.trace
    reply = " ".join(text.plain for text in trace.said)
    drafts = [s.worked.answer for s in trace.steps if s.worked and s.worked.answer not in reply]
    stopped = shorten(drafts[-1], _LONGEST_SHOWN) if outcome.fault and drafts else ""
    way = tuple(step.node for step in trace.steps)
    return RunSummary(way, shorten(reply, _LONGEST_SHOWN), stopped, trace.handed_off)


@dataclass(frozen=True, slots=True, kw_only=True)
class PairedRuns:
    """The totals from replaying the cases without and with a patch.

    A case that was replayed both with and without the model counts twice.
    """

    cases: int = 0
    protected: int = 0
    """Cases that were right without the patch."""
    broken: int = 0
    fixed: int = 0
    newly_answered: int = 0
    by_folder: bool = False
    """Whether the patch fixes a case that was generated from the folder."""
    by_admin: bool = False
    senders: int = 0
    """Senders whose cases the patch fixes."""
    dissenters: int = 0
    """Senders who meant something else by the same words."""


@dataclass(frozen=True, slots=True)
class Trial:
    """The result of testing one change at the gate."""

    ruling: GateResult
    why: str = ""
    """The limit that was crossed, the reason for doubt, or the failure that remains."""
    evidence: PairedRuns = PairedRuns()
    after: RunSummary | None = None


@dataclass(frozen=True, slots=True)
class Candidate:
    """A proposed change, with the result of its trial."""

    change: PatchChange
    trial: Trial
    learned_from: tuple[str, int] | None = None
    """The workflow and the number of the remembered patch."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """The result of working on one incident, with every candidate that was tried."""

    ending: RepairResult
    why: str = ""
    root: str = ""
    before: RunSummary | None = None
    candidates: tuple[Candidate, ...] = ()
    winner: PatchChange | None = None
