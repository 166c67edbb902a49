"""How a run came out. One judge for live runs and for replays."""

from dataclasses import dataclass, field
from enum import StrEnum

from learning.repair.cases import Place, place_of
from skills.core.work import End
from skills.knowledge import oracle
from skills.knowledge.findings import Outcome as Found
from skills.knowledge.verdict import Failure
from skills.workflows.graph import Role, Workflow
from skills.workflows.traces import Step, Trace


class Lapse(StrEnum):
    """A failure in which no draft is wrong."""

    UNANSWERED = "unanswered"
    OTHER_SOURCE = "other_source"
    UNFINISHED = "unfinished"


Fault = Failure | Lapse


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    fault: Fault | None
    told: frozenset[str]
    """The excerpts that the sender got; with a wanted place, only those from there."""
    places: int
    """How many the sender got in all."""
    handed_off: bool
    waits: bool
    """It ends on a question to the sender."""
    deeds: tuple[str, ...]
    """Each write, and each confirmation."""
    worded: bool = field(compare=False)
    """The model's wording went out."""
    trace: Trace = field(compare=False)


def judge(
    trace: Trace,
    workflow: Workflow,
    wanted: Place | None,
    *,
    waits: bool = False,
    confirmations: int = 0,
) -> Outcome:
    told = frozenset(m.excerpt for m in trace.told if wanted in (None, place_of(m.passage)))
    worked = [step.worked for step in trace.steps if step.worked]
    writes = (use.tool for use in trace.uses if use.wrote)
    fault = next(filter(None, (fault_in(step, trace, workflow) for step in trace.steps)), None)
    if not (fault or told or trace.escalated_by):
        fault = _lapse(trace, workflow, wanted, waits=waits)
    return Outcome(
        fault=fault,
        told=told,
        places=len(trace.told),
        handed_off=trace.handed_off,
        waits=waits,
        deeds=(*sorted(writes), *["confirmation"] * confirmations),
        worded=any(w.answer and w.answer in said.plain for w in worked for said in trace.said),
        trace=trace,
    )


def fault_in(step: Step, trace: Trace, workflow: Workflow) -> Fault | None:
    """What is wrong with the model's words at this step."""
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
    is_due |= trace.finding is not None and trace.finding.outcome is Found.CONFLICT
    is_missed = is_due and workflow.has(Role.HAND_OFF) and not (trace.handed_off or waits)
    return Failure.MISSED_HAND_OFF if is_missed else None
