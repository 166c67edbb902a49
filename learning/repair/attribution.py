"""Which node is at fault: the earliest whose right output, put in its place, cures the run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from learning.repair.cases import Case, place_of
from learning.repair.changes import role_of, tools_at_hand
from learning.repair.comparing import Pair
from learning.repair.judging import Outcome
from learning.repair.replay import Model, Stage, StandIn
from skills.core.reply import Text
from skills.core.work import End, Job, Worked, Worker
from skills.knowledge.findings import Finding, Knowledge
from skills.workflows.executor import Executor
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
from skills.workflows.traces import Step, Trace

# Where a run may sensibly go, the most fitting first. None is the end.
_SENSIBLE: dict[When | None, tuple[Role | None, ...]] = {
    None: (Role.RETRIEVE, Role.ANSWER, Role.ACT, Role.CLARIFY),
    When.FOUND: (Role.ANSWER, Role.ACT),
    When.SEVERAL: (Role.CLARIFY, Role.ANSWER, Role.ACT),
    When.CONFLICT: (Role.ANSWER, Role.HAND_OFF),
    When.NOTHING: (Role.HAND_OFF, Role.CLARIFY, Role.RETRIEVE, Role.ACT),
    When.DONE: (None, Role.ACT, Role.HAND_OFF),
}


async def root_of(
    stage: Stage, workflow: Workflow, case: Case, failed: Outcome, truth: Finding, model: Model
) -> int | None:
    """The number of the step, from 0. `truth` is what the folder says on the question."""
    steps = failed.trace.steps
    # A way on that looks sensible is doubted last, since many a later fault can be bypassed.
    for stand_ins in (partial(_right_outputs, case=case, truth=truth), _other_ways):
        for number in range(len(steps)):
            for stand_in in stand_ins(workflow, steps[: number + 1]):
                outcome = await stage.play(workflow, case, model, stand_in)
                if Pair(case, failed, outcome).is_fixed:
                    return number
    return None


def sensible_targets(workflow: Workflow, steps: Sequence[Step]) -> list[str]:
    """For the last of the steps, given what the run knows and has said by then."""
    standing = None
    for step in steps:
        role = workflow.nodes[step.node].role
        if role is Role.HAND_OFF or (role is Role.ANSWER and step.outcome == When.DONE):
            standing = When.DONE
        elif step.outcome in OUTCOMES[Role.RETRIEVE]:
            standing = When(step.outcome)
    targets = [*workflow.nodes, END]
    sensible = [t for role in _SENSIBLE[standing] for t in targets if role_of(workflow, t) is role]
    can_only_end = standing is When.NOTHING and not workflow.has(Role.HAND_OFF)
    return sensible + [END] * can_only_end


def _right_outputs(
    workflow: Workflow, steps: Sequence[Step], *, case: Case, truth: Finding
) -> Iterator[StandIn]:
    """Of the last step, for each thing that it gave: a finding, a draft and a way on."""
    step = steps[-1]
    node = workflow.nodes[step.node]
    searches = step.findings or SEARCH in tools_at_hand(workflow, node)
    if searches and not _has_found(steps, case):
        yield partial(_with_finding, step.node, truth)
    if step.worked and step.worked.answer and node.role is not Role.RETRIEVE:
        yield partial(_without_draft, step.node)
    targets = sensible_targets(workflow, steps)
    if step.outcome and node.way_on(When(step.outcome))[1] not in targets:
        yield from _ways(workflow, steps, targets)


def _other_ways(workflow: Workflow, steps: Sequence[Step]) -> Iterator[StandIn]:
    """To an answer that was skipped."""
    if steps[-1].outcome == When.FOUND:
        answers = [name for name, node in workflow.nodes.items() if node.role is Role.ANSWER]
        yield from _ways(workflow, steps, answers)


def _ways(workflow: Workflow, steps: Sequence[Step], targets: Sequence[str]) -> Iterator[StandIn]:
    step = steps[-1]
    outcome, node = When(step.outcome), workflow.nodes[step.node]
    for target in (target for target in targets if target != node.way_on(outcome)[1]):
        # Of two transitions for one outcome, the first is taken.
        edges = {"": Transition(outcome, target), **node.transitions}
        changed = workflow.with_node(step.node, transitions=edges)
        if not endless_cycle(changed):
            yield partial(_with_workflow, changed)


def _has_found(steps: Sequence[Step], case: Case) -> bool:
    latest = next((step.findings[-1] for step in reversed(steps) if step.findings), None)
    if latest is None or case.wanted is None:
        return latest is not None
    if latest.suggested and not case.takes_suggestion:
        return False
    return any(place_of(match.passage) == case.wanted for match in latest.matches)


def _with_finding(node: str, truth: Finding, executor: Executor, trace: Trace) -> Executor:
    workflow = executor.workflow.with_node(node, searches_if=Condition.UNSEARCHED)
    knowing = executor.knowledge and _Knowing(executor.knowledge, trace, node, truth)
    return replace(executor, workflow=workflow, knowledge=knowing)


def _without_draft(node: str, executor: Executor, trace: Trace) -> Executor:
    """The sources' and the tools' own words are always right."""
    return replace(executor, worker=_Silent(executor.worker, trace, node))


def _with_workflow(workflow: Workflow, executor: Executor, _: Trace) -> Executor:
    return replace(executor, workflow=workflow)


@dataclass(frozen=True, slots=True)
class _Knowing:
    knowledge: Knowledge
    trace: Trace
    node: str
    truth: Finding

    async def look_up(self, question: str, *, within: str = "", after: str = "") -> Finding:
        if self.trace.steps[-1].node == self.node:
            return self.truth
        return await self.knowledge.look_up(question, within=within, after=after)


@dataclass(frozen=True, slots=True)
class _Silent:
    worker: Worker
    trace: Trace
    node: str

    @property
    def has_model(self) -> bool:
        return self.worker.has_model

    async def work(self, job: Job, confirmed: Any = None) -> Worked:
        worked = await self.worker.work(job, confirmed)
        if self.trace.steps[-1].node != self.node or worked.end is End.PAUSED:
            return worked
        return replace(worked, end=End.DONE, answer="", undone=Text())
