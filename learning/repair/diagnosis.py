"""Diagnosing an incident: reproducing the failure in a replay, and finding the step at fault.

That step, the root, is the earliest one where substituting the right output makes the run succeed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any

from learning.repair.cases import Case, claim_in, place_of
from learning.repair.changes import available_tools, role_of
from learning.repair.incidents import Incident
from learning.repair.judge import Comparison, RunOutcome, fault_in, judge
from learning.repair.replay import (
    Doubt,
    ExecutorOverride,
    InconclusiveError,
    ModelUse,
    ReplayEnvironment,
)
from learning.repair.reports import RepairResult
from learning.repair.signature import Signature, signature_of
from skills.core.jobs import End, Job, JobResult, Worker
from skills.knowledge.aliases import AliasedKnowledge
from skills.knowledge.types import Finding, Knowledge, SearchOutcome
from skills.language.reply import Text
from skills.workflows.executor import Executor, narrowed_to, without_excluded
from skills.workflows.graph import (
    END,
    OUTCOMES,
    SEARCH,
    Condition,
    Role,
    Transition,
    When,
    Workflow,
    endless_cycle,
)
from skills.workflows.traces import Trace, TraceStep

REPEATS = 3
"""With a model, a failure and its repair must each show in this many replays in a row."""
# The roles that may follow each outcome, the best first. As a role, None is the end.
_SENSIBLE_ROLES: dict[When | None, tuple[Role | None, ...]] = {
    None: (Role.RETRIEVE, Role.ANSWER, Role.ACT, Role.CLARIFY),
    When.FOUND: (Role.ANSWER, Role.ACT),
    When.SEVERAL: (Role.CLARIFY, Role.ANSWER, Role.ACT),
    When.CONFLICT: (Role.ANSWER, Role.HAND_OFF),
    When.NOTHING: (Role.HAND_OFF, Role.CLARIFY, Role.RETRIEVE, Role.ACT),
    When.DONE: (None, Role.ACT, Role.HAND_OFF),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnosis:
    """A reproduced failure, with the step at fault and its signature."""

    workflow: Workflow
    case: Case
    truth: Finding
    """What the folder says on the question now."""
    failed: RunOutcome
    needs_model: bool
    root: int
    """The index of the step at fault."""
    signature: Signature

    @property
    def steps(self) -> list[TraceStep]:
        """The failed run's steps, up to and including the root."""
        return self.failed.trace.steps[: self.root + 1]

    @property
    def node(self) -> str:
        """The name of the root's node."""
        return self.steps[-1].node


async def diagnose(
    environment: ReplayEnvironment, workflow: Workflow, incident: Incident
) -> Diagnosis | RepairResult:
    """The diagnosis, or the reason why there is none."""
    if (prepared := await case_of(environment, workflow, incident)) is None:
        return RepairResult.OUTDATED
    case, truth = prepared
    if not (case.claimed or judge(incident.run.trace, workflow, case.wanted).fault):
        return RepairResult.NOT_REPRODUCED
    failed = await environment.play(workflow, case, ModelUse.NONE)
    if needs_model := depends_on_model(incident.run.trace, failed.trace, workflow):
        failed = await _reproduced(environment, workflow, case)
    if failed.fault is None:
        return RepairResult.NOT_REPRODUCED
    model = ModelUse.AFRESH if needs_model else ModelUse.NONE
    root = await root_of(environment, workflow, case, failed, truth, model)
    if root is None:
        return RepairResult.ROOT_UNKNOWN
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
    environment: ReplayEnvironment, workflow: Workflow, incident: Incident
) -> tuple[Case, Finding] | None:
    """The incident's case, and what the folder now says on it. None if the place meant is gone."""
    case, trace = incident.case, incident.run.trace
    knowledge = AliasedKnowledge(environment, workflow.aliases)
    if incident.claim:
        truth = await knowledge.look_up(
            incident.claim.question, within=trace.within, today=trace.today
        )
    else:
        after = "" if trace.finding else trace.after
        question = claim.question if (claim := claim_in(trace.finding)) else trace.whole_question
        truth = await knowledge.look_up(
            question, within=trace.within, after=after, today=trace.today
        )
        truth = without_excluded(truth, trace.question)
    if case.wanted is None:
        # A workflow that only acts is not expected to answer from the folder.
        expects_answer = truth.outcome is SearchOutcome.FOUND and (
            workflow.has(Role.ANSWER) or truth.sure
        )
        wanted = (
            place_of(truth.matches[0].passage) if expects_answer and workflow.may_search else None
        )
        return replace(case, wanted=wanted), truth
    labels = [match.label for match in truth.matches if place_of(match.passage) == case.wanted]
    return (case, narrowed_to(truth, labels)) if labels else None


def depends_on_model(recorded: Trace, without_model: Trace, workflow: Workflow) -> bool:
    """Whether the failure is in the model's text, or on a path that only the model takes."""
    # A replay ends at suggestions, before whatever the model wrote after them.
    if recorded.first_finding and recorded.first_finding.suggested:
        return False
    if any(fault_in(step, recorded, workflow) for step in recorded.steps):
        return True
    paths = [
        [(step.node, step.outcome, bool(step.findings)) for step in trace.steps]
        for trace in (recorded, without_model)
    ]
    # A replay without the replies ends early.
    differ = any(ours != theirs and theirs[1] for ours, theirs in zip(*paths, strict=False))
    used = (workflow.nodes.get(step.node) for step in recorded.steps if step.worked)
    return differ and any(node and node.instruction for node in used)


async def _reproduced(environment: ReplayEnvironment, workflow: Workflow, case: Case) -> RunOutcome:
    first = await environment.play(workflow, case, ModelUse.AFRESH)
    for _ in range(REPEATS - 1 if first.fault else 0):
        if (await environment.play(workflow, case, ModelUse.AFRESH)).fault is None:
            raise InconclusiveError(Doubt.NOISY)
    return first


async def root_of(
    environment: ReplayEnvironment,
    workflow: Workflow,
    case: Case,
    failed: RunOutcome,
    truth: Finding,
    model: ModelUse,
) -> int | None:
    """The index of the step at fault, if any. `truth` is what the folder says on the question."""
    steps = failed.trace.steps
    # A sensible transition is suspected last, since changing it could bypass a later fault.
    for overrides in (
        partial(_corrected_outputs, case=case, truth=truth),
        _redirections_to_answers,
    ):
        for number in range(len(steps)):
            for override in overrides(workflow, steps[: number + 1]):
                outcome = await environment.play(workflow, case, model, override)
                if Comparison(case, failed, outcome).is_fixed:
                    return number
    return None


def sensible_targets(workflow: Workflow, steps: Sequence[TraceStep]) -> list[str]:
    """The nodes that may follow the last step, given what the run has found and said by then."""
    last_outcome = None
    for step in steps:
        role = workflow.nodes[step.node].role
        if role is Role.HAND_OFF or (role is Role.ANSWER and step.outcome == When.DONE):
            last_outcome = When.DONE
        elif step.outcome in OUTCOMES[Role.RETRIEVE]:
            last_outcome = When(step.outcome)
    targets = [*workflow.nodes, END]
    sensible = [
        t for role in _SENSIBLE_ROLES[last_outcome] for t in targets if role_of(workflow, t) is role
    ]
    can_only_end = last_outcome is When.NOTHING and not workflow.has(Role.HAND_OFF)
    return sensible + [END] * can_only_end


def _corrected_outputs(
    workflow: Workflow, steps: Sequence[TraceStep], *, case: Case, truth: Finding
) -> Iterator[ExecutorOverride]:
    """Overrides that each correct one output of the last step: finding, draft or transition."""
    step = steps[-1]
    node = workflow.nodes[step.node]
    searches = step.findings or SEARCH in available_tools(workflow, node)
    if searches and not _has_found(steps, case):
        yield partial(_with_finding, step.node, truth)
    if step.worked and step.worked.answer and node.role is not Role.RETRIEVE:
        yield partial(_without_draft, step.node)
    targets = sensible_targets(workflow, steps)
    if step.outcome and node.way_on(When(step.outcome))[1] not in targets:
        yield from _redirections(workflow, steps, targets)


def _redirections_to_answers(
    workflow: Workflow, steps: Sequence[TraceStep]
) -> Iterator[ExecutorOverride]:
    """Overrides that lead from the last step to an answer node that the run skipped."""
    if steps[-1].outcome == When.FOUND:
        answers = [name for name, node in workflow.nodes.items() if node.role is Role.ANSWER]
        yield from _redirections(workflow, steps, answers)


def _redirections(
    workflow: Workflow, steps: Sequence[TraceStep], targets: Sequence[str]
) -> Iterator[ExecutorOverride]:
    """Overrides that each send the last step's outcome to another of the targets."""
    step = steps[-1]
    outcome, node = When(step.outcome), workflow.nodes[step.node]
    for target in (target for target in targets if target != node.way_on(outcome)[1]):
        # Of two transitions for one outcome, the first is taken.
        edges = {"": Transition(outcome, target), **node.transitions}
        changed = workflow.with_node(step.node, transitions=edges)
        if not endless_cycle(changed):
            yield partial(_with_workflow, changed)


def _has_found(steps: Sequence[TraceStep], case: Case) -> bool:
    latest = next((step.findings[-1] for step in reversed(steps) if step.findings), None)
    if latest is None or case.wanted is None:
        return latest is not None
    if latest.suggested and not case.takes_suggestion:
        return False
    return any(place_of(match.passage) == case.wanted for match in latest.matches)


def _with_finding(node: str, truth: Finding, executor: Executor, trace: Trace) -> Executor:
    workflow = executor.workflow.with_node(node, searches_if=Condition.UNSEARCHED)
    knowledge = executor.knowledge and _CorrectedKnowledge(executor.knowledge, trace, node, truth)
    return replace(executor, workflow=workflow, knowledge=knowledge)


def _without_draft(node: str, executor: Executor, trace: Trace) -> Executor:
    """Drops the node's draft, which leaves the words of the sources and tools. Those are right."""
    return replace(executor, worker=_DraftlessWorker(executor.worker, trace, node))


def _with_workflow(workflow: Workflow, executor: Executor, _: Trace) -> Executor:
    return replace(executor, workflow=workflow)


@dataclass(frozen=True, slots=True)
class _CorrectedKnowledge:
    """Returns the right finding at one node, and searches as usual at the others."""

    knowledge: Knowledge
    trace: Trace
    node: str
    truth: Finding

    async def look_up(
        self, question: str, *, within: str = "", after: str = "", today: date | None = None
    ) -> Finding:
        if self.trace.steps[-1].node == self.node:
            return self.truth
        return await self.knowledge.look_up(question, within=within, after=after, today=today)


@dataclass(frozen=True, slots=True)
class _DraftlessWorker:
    """A worker that drops the model's answer at one node."""

    worker: Worker
    trace: Trace
    node: str

    @property
    def has_model(self) -> bool:
        return self.worker.has_model

    async def work(self, job: Job, confirmed: Any = None) -> JobResult:
        worked = await self.worker.work(job, confirmed)
        if self.trace.steps[-1].node != self.node or worked.end is End.PAUSED:
            return worked
        return replace(worked, end=End.DONE, answer="", undone=Text())
