"""Another failure's patch, found by signature and mapped onto this workflow by role."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from learning.repair.changes import (
    AddToolRequirement,
    AppendConstraint,
    Change,
    ChangeTransition,
    fits,
    role_of,
)
from learning.repair.diagnosis import Diagnosis
from learning.repair.memory import Patch
from learning.repair.operators import redirection, requirements
from learning.repair.signature import NEAR
from skills.workflows.graph import END, SEARCH, Role

_MOST = 3


def remembered(proven: Iterable[Patch], diagnosis: Diagnosis) -> dict[Change, Patch]:
    """Each with the patch that it comes from, the nearest first."""
    distance = diagnosis.signature.distance
    found: dict[Change, Patch] = {}
    for patch in sorted(proven, key=lambda patch: distance(patch.signature)):
        for change in _mapped(patch.change, diagnosis) if distance(patch.signature) <= NEAR else ():
            if change not in found and len(found) < _MOST and fits(change, diagnosis.workflow):
                found[change] = patch
    return found


def _mapped(change: Change, diagnosis: Diagnosis) -> Iterator[Change]:
    """An alias and a rewritten instruction are made of their domain's words, and stay there."""
    workflow = diagnosis.workflow
    match change:
        case AddToolRequirement():
            for required in requirements(workflow, _node_for(change.role, diagnosis)):
                if (required.tool == SEARCH) == (change.tool == SEARCH):
                    yield required
        case AppendConstraint():
            name = _node_for(change.role, diagnosis)
            yield replace(change, node=name, role=workflow.nodes[name].role)
        case ChangeTransition():
            name = _node_for(change.role, diagnosis)
            for target in (*workflow.nodes, END):
                if role_of(workflow, target) is change.target_role:
                    yield redirection(workflow, name, change.becomes.when, target)


def _node_for(role: Role, diagnosis: Diagnosis) -> str:
    """The root, unless another node on the way has the role and the root has not."""
    names = (diagnosis.node, *(step.node for step in diagnosis.failed.trace.steps))
    return next((n for n in names if diagnosis.workflow.nodes[n].role is role), diagnosis.node)
