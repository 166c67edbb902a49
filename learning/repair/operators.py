"""The typed candidates that a signature selects."""

from collections.abc import Iterator, Sequence

from learning.repair.attribution import sensible_targets
from learning.repair.changes import (
    AddToolRequirement,
    AppendConstraint,
    Change,
    ChangeTransition,
    role_of,
    tools_at_hand,
)
from learning.repair.diagnosis import Diagnosis
from learning.repair.judging import Lapse
from skills.workflows.graph import END, SEARCH, Condition, Role, Transition, When, Workflow
from skills.workflows.traces import Step

_MOST_TARGETS = 3
_MEANT_FOR = {Role.ANSWER: When.FOUND, Role.CLARIFY: When.SEVERAL, Role.HAND_OFF: When.NOTHING}


def typed_candidates(diagnosis: Diagnosis) -> Iterator[Change]:
    signature, workflow = diagnosis.signature, diagnosis.workflow
    if signature.tools_available and not signature.tool_called:
        yield from requirements(workflow, diagnosis.node)
    spoke_wrongly = signature.asserted_unverified or signature.failure is Lapse.UNFINISHED
    # No edge behind a draft takes the draft back.
    if not (spoke_wrongly and signature.role in (Role.ANSWER, Role.ACT)):
        yield from _transitions(workflow, diagnosis.steps)
    if signature.asserted_unverified:
        for step in diagnosis.failed.trace.steps:
            if step.verdict:
                yield AppendConstraint(node=step.node, role=Role.ANSWER)


def requirements(workflow: Workflow, name: str) -> Iterator[AddToolRequirement]:
    node = workflow.nodes[name]
    # An action that searched for every request would pass most of them on.
    searching = Condition.ANSWERABLE if node.role is Role.ACT else Condition.UNSEARCHED
    for tool in tools_at_hand(workflow, node):
        condition = searching if tool == SEARCH else Condition.ALWAYS
        yield AddToolRequirement(node=name, role=node.role, tool=tool, condition=condition)


def redirection(workflow: Workflow, name: str, when: When, target: str) -> ChangeTransition:
    """Of this outcome alone."""
    node = workflow.nodes[name]
    edge = next((edge for edge, way in node.transitions.items() if way.when is when), str(when))
    return ChangeTransition(
        node=name,
        role=node.role,
        name=edge,
        was=node.transitions.get(edge),
        becomes=Transition(when, target),
        target_role=role_of(workflow, target),
    )


def _transitions(workflow: Workflow, steps: Sequence[Step]) -> Iterator[ChangeTransition]:
    step = steps[-1]
    if not step.outcome:
        return
    outcome, node = When(step.outcome), workflow.nodes[step.node]
    taken = node.way_on(outcome)[1]
    targets = dict.fromkeys((*sensible_targets(workflow, steps), *workflow.nodes, END))
    others = [t for t in targets if t != taken and role_of(workflow, t) is not Role.ACT]
    # Only a question may be asked again.
    others = [t for t in others if t != step.node or node.role is Role.CLARIFY]
    for target in others[:_MOST_TARGETS]:
        yield redirection(workflow, step.node, outcome, target)
    edge, role = node.transitions.get(step.transition), role_of(workflow, taken)
    if edge and edge.when is When.ALWAYS and role in _MEANT_FOR:
        yield ChangeTransition(
            node=step.node,
            role=node.role,
            name=step.transition,
            was=edge,
            becomes=Transition(_MEANT_FOR[role], taken),
            target_role=role,
        )
