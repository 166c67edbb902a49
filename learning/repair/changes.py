"""The five kinds of change that a patch can make to a workflow. They are stored as JSON."""

import hashlib
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from skills.knowledge.aliases import Alias
from skills.workflows.graph import (
    END,
    EVERY_SKILL,
    OUTCOMES,
    SEARCH,
    Condition,
    Node,
    Role,
    Transition,
    When,
    Workflow,
    endless_cycle,
)


class MisfitError(Exception):
    """The workflow is not the one that the change was made for, or has no need of it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class _NodeChange:
    """A change to one node, which must still have the same role."""

    node: str
    role: Role

    def _node_in(self, workflow: Workflow) -> Node:
        node = workflow.nodes.get(self.node)
        if node is None or node.role is not self.role:
            raise MisfitError
        return node

    def _put(self, workflow: Workflow, **fields: Any) -> Workflow:
        changed = workflow.with_node(self.node, **fields)
        if changed == workflow:
            raise MisfitError
        return changed


@dataclass(frozen=True, slots=True, kw_only=True)
class AddToolRequirement(_NodeChange):
    """Makes the executor run a tool instead of leaving that to the model."""

    operator: Literal["add_tool_requirement"] = "add_tool_requirement"
    tool: str
    condition: Condition

    def applied_to(self, workflow: Workflow) -> Workflow:
        node = self._node_in(workflow)
        if self.tool in node.required or self.tool not in available_tools(workflow, node):
            raise MisfitError
        if self.tool == SEARCH:
            return self._put(workflow, searches_if=self.condition)
        return self._put(workflow, required=(*node.required, self.tool))


@dataclass(frozen=True, slots=True, kw_only=True)
class AppendConstraint(_NodeChange):
    """Adds a rule to a node's instruction, or restricts an answer to the source's own words."""

    operator: Literal["append_constraint"] = "append_constraint"
    rule: str = ""
    """If empty, the change sets the `verbatim` constraint instead."""

    def applied_to(self, workflow: Workflow) -> Workflow:
        node = self._node_in(workflow)
        if not node.instruction or not (self.rule or node.role is Role.ANSWER):
            raise MisfitError
        if not self.rule:
            return self._put(workflow, constraints=replace(node.constraints, verbatim=True))
        rules = tuple(dict.fromkeys((*node.constraints.rules, self.rule)))
        return self._put(workflow, constraints=replace(node.constraints, rules=rules))


@dataclass(frozen=True, slots=True, kw_only=True)
class RewriteInstruction(_NodeChange):
    """Replaces a node's instruction."""

    operator: Literal["rewrite_instruction"] = "rewrite_instruction"
    was: str
    instruction: str

    def applied_to(self, workflow: Workflow) -> Workflow:
        # If the operator has edited the instruction since, their edit wins.
        if self._node_in(workflow).instruction != self.was or not self.instruction:
            raise MisfitError
        return self._put(workflow, instruction=self.instruction)


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangeTransition(_NodeChange):
    """Adds a transition to a node, or gives one another target or condition."""

    operator: Literal["change_transition"] = "change_transition"
    name: str
    was: Transition | None
    """None for an outcome that had no transition of its own."""
    becomes: Transition
    target_role: Role | None
    """None if the target is the workflow's end."""

    def applied_to(self, workflow: Workflow) -> Workflow:
        node, when = self._node_in(workflow), self.becomes.when
        others = (edge.when for name, edge in node.transitions.items() if name != self.name)
        if (
            node.transitions.get(self.name) != self.was
            or when not in {*OUTCOMES[node.role], When.ALWAYS} - set(others)
            or (self.becomes.to != END and self.becomes.to not in workflow.nodes)
            or role_of(workflow, self.becomes.to) is not self.target_role
        ):
            raise MisfitError
        changed = self._put(workflow, transitions={**node.transitions, self.name: self.becomes})
        if endless_cycle(changed):
            raise MisfitError
        return changed


@dataclass(frozen=True, slots=True, kw_only=True)
class AddAlias:
    """Makes a sender's word find what the folder calls by another name."""

    operator: Literal["add_alias"] = "add_alias"
    alias: Alias
    row: str = ""
    """The stems of the name of the row that it was made for. Empty for a paragraph."""

    def applied_to(self, workflow: Workflow) -> Workflow:
        if self.alias in workflow.aliases:
            raise MisfitError
        return replace(workflow, aliases=(*workflow.aliases, self.alias))


PatchChange = Annotated[
    AddToolRequirement | AppendConstraint | RewriteInstruction | ChangeTransition | AddAlias,
    Field(discriminator="operator"),
]
_JSON: TypeAdapter[PatchChange] = TypeAdapter(PatchChange)
from_json = _JSON.validate_json


def as_json(change: PatchChange) -> str:
    return _JSON.dump_json(change).decode()


def id_of(workflow: str, change: PatchChange) -> str:
    return hashlib.sha256(f"{workflow} {as_json(change)}".encode()).hexdigest()[:16]


def fits(change: PatchChange, workflow: Workflow) -> bool:
    try:
        change.applied_to(workflow)
    except MisfitError:
        return False
    return True


def free_text_of(change: PatchChange) -> str:
    """The text that the model wrote for the change, if any."""
    match change:
        case AppendConstraint():
            return change.rule
        case RewriteInstruction():
            return change.instruction
    return ""


def size_of(change: PatchChange) -> tuple[int, ...]:
    """A sort key for how much of the operator's design the change overrules."""
    match change:
        case AddAlias(alias=alias):
            return int(alias.overrides), len(alias.words.split()), len(alias.means.split())
        case AddToolRequirement():
            return 2, 0
        case ChangeTransition():
            return 3, 0
        case AppendConstraint(rule=rule):
            return (4, len(rule)) if rule else (6, 0)
    return 5, len(change.instruction)


def role_of(workflow: Workflow, target: str) -> Role | None:
    return workflow.nodes[target].role if target in workflow.nodes else None


def available_tools(workflow: Workflow, node: Node) -> list[str]:
    """The tools that a patch may require of the node.

    A patch grants no new tool, except that an answer node may search if its workflow does.
    """
    searches = node.may_search or (node.role is Role.ANSWER and SEARCH in workflow.tools)
    return list(dict.fromkeys([SEARCH] * searches + [t for t in node.tools if t != EVERY_SKILL]))
