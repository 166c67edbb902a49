"""Judging a live or replayed run, and comparing a case's runs without and with a patch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from learning.repair.cases import Case, Place, place_of
from skills.core.jobs import End
from skills.knowledge import oracle
from skills.knowledge.types import Failure, SearchOutcome
from skills.workflows.graph import Role, Workflow
from skills.workflows.traces import Trace, TraceStep


class Lapse(StrEnum):
    """A fault other than a wrong value: no answer, another source, or an unfinished task."""

    UNANSWERED = "unanswered"
    OTHER_SOURCE = "other_source"
    UNFINISHED = "unfinished"


Fault = Failure | Lapse


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOutcome:
    """What a run gave its sender and did, and its fault if it has one."""

    fault: Fault | None
    told: frozenset[str]
    """The excerpts that the sender got; with a wanted place, only those from there."""
    places: int
    """How many passages the sender got in all."""
    handed_off: bool
    waits: bool
    """Whether the run ends on a question to the sender."""
    actions: tuple[str, ...]
    """The tool of each write, and an entry for each confirmation."""
    worded: bool = field(compare=False)
    """Whether the model's own wording was sent."""
    trace: Trace = field(compare=False)


def judge(
    trace: Trace,
    workflow: Workflow,
    wanted: Place | None,
    *,
    waits: bool = False,
    confirmations: int = 0,
) -> RunOutcome:
    """The outcome of a run that should have answered from `wanted`, if that is given."""
    told = frozenset(m.content for m in trace.told if wanted in (None, place_of(m.passage)))
    worked = [step.worked for step in trace.steps if step.worked]
    writes = (use.tool for use in trace.uses if use.wrote)
    fault = next(filter(None, (fault_in(step, trace, workflow) for step in trace.steps)), None)
    if not (fault or told or trace.escalated_by):
        fault = _lapse(trace, workflow, wanted, waits=waits)
    return RunOutcome(
        fault=fault,
        told=told,
        places=len(trace.told),
        handed_off=trace.handed_off,
        waits=waits,
        actions=(*sorted(writes), *["confirmation"] * confirmations),
        worded=any(w.answer and w.answer in said.plain for w in worked for said in trace.said),
        trace=trace,
    )


def fault_in(step: TraceStep, trace: Trace, workflow: Workflow) -> Fault | None:
    """What is wrong with the model's text at this step, if anything."""
    if step.verdict:
        return step.verdict.failure
    node, worked = workflow.nodes.get(step.node), step.worked
    if not (worked and worked.answer and node and node.role is Role.ACT):
        return None
    if worked.end is End.LIMIT:
        return Lapse.UNFINISHED
    given = [*(use.result.plain for use in trace.uses), *(match.excerpt for match in trace.told)]
    if not oracle.unbacked(worked.answer, [trace.request, *given]):
        return None
    return Failure.INVENTED if given else Failure.NO_EVIDENCE


def _lapse(trace: Trace, workflow: Workflow, wanted: Place | None, *, waits: bool) -> Fault | None:
    if wanted:
        return Lapse.OTHER_SOURCE if trace.told else Lapse.UNANSWERED
    is_due = any(step.verdict and step.verdict.hand_off_due for step in trace.steps)
    is_due |= trace.finding is not None and trace.finding.outcome is SearchOutcome.CONFLICT
    is_missed = is_due and workflow.has(Role.HAND_OFF) and not (trace.handed_off or waits)
    return Failure.MISSED_HAND_OFF if is_missed else None


@dataclass(frozen=True, slots=True)
class Comparison:
    """The outcomes of one case, before and after a patch is applied."""

    case: Case
    before: RunOutcome
    after: RunOutcome

    @property
    def is_protected(self) -> bool:
        """Whether the case was right without the patch, and so must stay right."""
        return self.before.fault is None

    @property
    def is_fixed(self) -> bool:
        if self.before.fault is Failure.MISSED_HAND_OFF and not self.after.handed_off:
            return False
        return self.before.fault is not None and self.after.fault is None

    @property
    def is_broken(self) -> bool:
        before, after = self.before, self.after
        if not self.is_protected:
            return self.contradicts and self.case.vouched
        if self._is_passed_on_as_before:
            return False
        left_alone = not (after.handed_off or after.told or after.waits)
        return bool(
            after.fault
            or (before.told and (after.told != before.told or after.places > before.places))
            or (left_alone and (before.handed_off or before.waits))
        )

    @property
    def contradicts(self) -> bool:
        """Whether the patch makes it answer from another place than the one that was meant."""
        return self.after.fault is Lapse.OTHER_SOURCE and self.before.fault is not self.after.fault

    @property
    def is_newly_answered(self) -> bool:
        """Whether only the patched run answers, where nobody has said what the answer is."""
        return self.case.wanted is None and bool(self.after.told) and not self.before.told

    @property
    def alters_actions(self) -> bool:
        """Whether the writes or confirmations differ.

        A run that gets its answer only with the patch may add what the workflow does after one.
        """
        if self.is_protected and not self.is_newly_answered:
            return self.before.actions != self.after.actions
        return bool(Counter(self.before.actions) - Counter(self.after.actions))

    @property
    def loses_wording(self) -> bool:
        """Whether the sender is served as well as before, but the model's draft is stopped."""
        is_stopped = self._is_passed_on_as_before and self.after.fault is not None
        return self.is_protected and (is_stopped or (self.before.worded and not self.after.worded))

    @property
    def _is_passed_on_as_before(self) -> bool:
        return all(one.handed_off and not one.told for one in (self.before, self.after))


def more_hand_offs(comparisons: Sequence[Comparison]) -> int:
    """How many needless hand-offs the patch adds.

    One is needless where there is an answer, or a question to the sender would have led to one.
    """
    answerable = (c for c in comparisons if c.case.wanted or c.before.waits)
    return sum(_is_needless(c.after) - _is_needless(c.before) for c in answerable)


def _is_needless(outcome: RunOutcome) -> bool:
    finding = outcome.trace.finding
    return outcome.handed_off and not (finding and finding.outcome is SearchOutcome.CONFLICT)
