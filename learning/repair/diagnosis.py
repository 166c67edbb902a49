"""From an incident to a failure that replays, with its root and its signature."""

from dataclasses import dataclass, replace

from learning.repair.attribution import root_of
from learning.repair.cases import Case, claim_in, place_of
from learning.repair.incidents import Incident
from learning.repair.judging import Outcome, fault_in, judge
from learning.repair.replay import Doubt, InconclusiveError, Model, Stage
from learning.repair.reports import Ending
from learning.repair.signature import Signature, signature_of
from skills.knowledge.aliases import Aliased
from skills.knowledge.findings import Finding
from skills.knowledge.findings import Outcome as Found
from skills.workflows.choosing import among, without_excluded
from skills.workflows.graph import Role, Workflow
from skills.workflows.traces import Step, Trace

REPEATS = 3
"""With a model, a failure and its cure must each show so many times in a row."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnosis:
    workflow: Workflow
    case: Case
    truth: Finding
    failed: Outcome
    needs_model: bool
    root: int
    signature: Signature

    @property
    def steps(self) -> list[Step]:
        """Up to the root."""
        return self.failed.trace.steps[: self.root + 1]

    @property
    def node(self) -> str:
        return self.steps[-1].node


async def diagnose(stage: Stage, workflow: Workflow, incident: Incident) -> Diagnosis | Ending:
    if (prepared := await case_of(stage, workflow, incident)) is None:
        return Ending.OUTDATED
    case, truth = prepared
    if not (case.claimed or judge(incident.run.trace, workflow, case.wanted).fault):
        return Ending.NOT_REPRODUCED
    failed = await stage.play(workflow, case, Model.NONE)
    if needs_model := took_a_model(incident.run.trace, failed.trace, workflow):
        failed = await _reproduced(stage, workflow, case)
    if failed.fault is None:
        return Ending.NOT_REPRODUCED
    model = Model.AFRESH if needs_model else Model.NONE
    root = await root_of(stage, workflow, case, failed, truth, model)
    if root is None:
        return Ending.ROOT_UNKNOWN
    return Diagnosis(
        workflow=workflow,
        case=case,
        truth=truth,
        failed=failed,
        needs_model=needs_model,
        root=root,
        signature=signature_of(failed.fault, failed.trace, root, workflow),
    )


async def case_of(
    stage: Stage, workflow: Workflow, incident: Incident
) -> tuple[Case, Finding] | None:
    """With what the folder now says on it. None if the place that was meant is gone."""
    case, trace, knowledge = incident.case, incident.run.trace, Aliased(stage, workflow.aliases)
    if incident.claim:
        truth = await knowledge.look_up(incident.claim.question, within=trace.within)
    else:
        after = "" if trace.finding else trace.after
        question = claim.question if (claim := claim_in(trace.finding)) else trace.whole_question
        truth = await knowledge.look_up(question, within=trace.within, after=after)
        truth = without_excluded(truth, trace.question)
    if case.wanted is None:
        # A workflow that only acts owes nobody an answer from the folder.
        owed = truth.outcome is Found.FOUND and (workflow.has(Role.ANSWER) or truth.sure)
        wanted = place_of(truth.matches[0].passage) if owed and workflow.may_search else None
        return replace(case, wanted=wanted), truth
    labels = [match.label for match in truth.matches if place_of(match.passage) == case.wanted]
    return (case, among(truth, labels)) if labels else None


def took_a_model(recorded: Trace, without_model: Trace, workflow: Workflow) -> bool:
    """Whether the failure is the model's, or lies on a way that only the model takes."""
    if any(fault_in(step, recorded, workflow) for step in recorded.steps):
        return True
    ways = [
        [(step.node, step.outcome, bool(step.findings)) for step in trace.steps]
        for trace in (recorded, without_model)
    ]
    # A replay without the replies ends early.
    differ = any(ours != theirs and theirs[1] for ours, theirs in zip(*ways, strict=False))
    used = (workflow.nodes.get(step.node) for step in recorded.steps if step.worked)
    return differ and any(node and node.instruction for node in used)


async def _reproduced(stage: Stage, workflow: Workflow, case: Case) -> Outcome:
    first = await stage.play(workflow, case, Model.AFRESH)
    for _ in range(REPEATS - 1 if first.fault else 0):
        if (await stage.play(workflow, case, Model.AFRESH)).fault is None:
            raise InconclusiveError(Doubt.NOISY)
    return first
