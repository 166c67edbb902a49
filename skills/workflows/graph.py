"""A workflow as a graph of nodes and transitions, its validation, and its Mermaid diagram."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter
from typing import Any

from skills.core.jobs import FinishCheck
from skills.knowledge.aliases import Alias

END = "end"
SEARCH = "knowledge.search"
EVERY_SKILL = "*"


class Role(StrEnum):
    """What a node does."""

    RETRIEVE = "retrieve"
    CLARIFY = "clarify"
    ANSWER = "answer"
    ACT = "act"
    HAND_OFF = "hand_off"


class When(StrEnum):
    """A node's outcome, which selects the transition to take."""

    FOUND = "found"
    SEVERAL = "several"
    CONFLICT = "conflict"
    NOTHING = "nothing"
    DONE = "done"
    FAILED = "failed"
    ALWAYS = "always"
    """Matches every outcome that has no transition of its own."""


_FINDINGS = (When.FOUND, When.SEVERAL, When.CONFLICT, When.NOTHING)
OUTCOMES = {
    Role.RETRIEVE: _FINDINGS,
    Role.CLARIFY: _FINDINGS,
    Role.ANSWER: (When.DONE, When.NOTHING),
    Role.ACT: (When.DONE, When.FAILED),
    Role.HAND_OFF: (When.DONE,),
}


class Condition(StrEnum):
    """When the executor runs a tool that the file leaves to the model."""

    ALWAYS = "always"
    UNSEARCHED = "unsearched"
    """No earlier node has searched."""
    ANSWERABLE = "answerable"
    """No earlier node has searched, and the folder has something on the request."""


@dataclass(frozen=True, slots=True)
class Transition:
    """An edge: the outcome on which it is taken, and the node that it leads to."""

    when: When
    to: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Constraints:
    """Restrictions on the text that the model writes at a node."""

    verbatim: bool = False
    """Whether to answer in the source's own words, even with a model."""
    max_characters: int | None = None
    """A longer draft is replaced by the source's words."""
    rules: tuple[str, ...] = ()
    """Added to the instruction."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Node:
    """One step of a workflow, with its tools and the transitions that leave it."""

    role: Role
    instruction: str = ""
    tools: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    searches_if: Condition | None = None
    """Set by a patch only."""
    constraints: Constraints = field(default_factory=Constraints)
    transitions: Mapping[str, Transition] = field(default_factory=dict)

    @property
    def may_search(self) -> bool:
        return not {SEARCH, EVERY_SKILL}.isdisjoint((*self.tools, *self.required))

    def way_on(self, outcome: When) -> tuple[str, str]:
        """The name and target of the outcome's transition. Without one, the workflow ends."""
        ways = (
            (name, transition.to)
            for when in (outcome, When.ALWAYS)
            for name, transition in self.transitions.items()
            if transition.when is when
        )
        return next(ways, ("", END))


@dataclass(frozen=True, slots=True, kw_only=True)
class Workflow:
    """A graph of named nodes, with the settings for its runs."""

    key: str
    version: int
    start: str
    nodes: Mapping[str, Node]
    finish_check: FinishCheck
    max_repeats: int
    within: str = ""
    """The subfolder that it searches."""
    aliases: tuple[Alias, ...] = ()
    """Set by patches only."""

    @property
    def tools(self) -> set[str]:
        return {tool for node in self.nodes.values() for tool in (*node.tools, *node.required)}

    @property
    def acts(self) -> bool:
        return self.has(Role.ACT)

    @property
    def may_search(self) -> bool:
        return any(node.may_search for node in self.nodes.values())

    def with_node(self, name: str, **fields: Any) -> "Workflow":
        return replace(self, nodes={**self.nodes, name: replace(self.nodes[name], **fields)})

    def has(self, role: Role) -> bool:
        return any(node.role is role for node in self.nodes.values())

    def reached_from(self, start: str) -> set[str]:
        reached, ahead = set(), [start]
        while ahead:
            if (name := ahead.pop()) in self.nodes and name not in reached:
                reached.add(name)
                ahead += (edge.to for edge in self.nodes[name].transitions.values())
        return reached


def faults_of(workflow: Workflow, tools: Collection[str]) -> Iterator[str]:
    """Messages on what is wrong with the workflow. `tools` are those that exist.

    Only the first is sure to make sense, as the others may follow from it.
    """
    if workflow.start not in workflow.nodes:
        yield f'start: there is no node "{workflow.start}"'
    if END in workflow.nodes:
        yield f'nodes.{END}: "{END}" is where a workflow ends, and cannot name a node'
    for name, node in workflow.nodes.items():
        for fault in (*_tool_faults(node, tools), *_edge_faults(node, workflow.nodes)):
            yield f"nodes.{name}: {fault}"
        if node.role in (Role.CLARIFY, Role.ANSWER) and SEARCH not in workflow.tools:
            yield f'nodes.{name}: needs something to be found, but no node uses "{SEARCH}"'
    for name in workflow.nodes.keys() - workflow.reached_from(workflow.start):
        yield f"nodes.{name}: no transition leads here"
    if cycle := endless_cycle(workflow):
        yield f'endless cycle: {cycle}; a cycle must pass a node with the role "clarify"'


def _tool_faults(node: Node, known: Collection[str]) -> Iterator[str]:
    for tool in (*node.tools, *node.required):
        if tool not in known and not (tool == EVERY_SKILL and tool not in node.required):
            yield f'unknown tool "{tool}"; known are {", ".join(sorted(known))}'
        elif node.role is not Role.ACT and tool != SEARCH:
            yield f'only a node with the role "act" can use "{tool}"'
        elif node.role in (Role.CLARIFY, Role.HAND_OFF):
            yield f'a node with the role "{node.role}" uses no tools'
    if node.role in (Role.RETRIEVE, Role.ACT) and not (node.tools or node.required):
        yield f'a node with the role "{node.role}" needs a tool'
    elif node.role is Role.ACT and not (node.required or node.instruction):
        yield "it would do nothing: give it an instruction, or required tools"


def _edge_faults(node: Node, nodes: Collection[str]) -> Iterator[str]:
    open_outcomes = {*OUTCOMES[node.role], When.ALWAYS}
    for name, transition in node.transitions.items():
        if transition.to != END and transition.to not in nodes:
            yield f'the transition "{name}" is dead: there is no node "{transition.to}"'
        if transition.when not in open_outcomes or open_outcomes == {When.ALWAYS}:
            possible = ", ".join(OUTCOMES[node.role])
            yield (
                f'the transition "{name}" is dead: "{transition.when}" is taken or cannot happen'
                f" here; this node comes out as {possible}"
            )
        open_outcomes.discard(transition.when)


def endless_cycle(workflow: Workflow) -> str:
    """A cycle that passes no `clarify` node, as text. Empty if there is none."""
    # Only the sender's answer can make a second round come out differently.
    unattended = {
        name: {transition.to for transition in node.transitions.values()} & workflow.nodes.keys()
        for name, node in workflow.nodes.items()
        if node.role is not Role.CLARIFY
    }
    try:
        TopologicalSorter(unattended).prepare()
    except CycleError as error:
        return " → ".join(reversed(error.args[1]))
    return ""


def mermaid(workflow: Workflow) -> str:
    """The workflow as a Mermaid flowchart."""
    # Node names cannot serve as ids: Mermaid reserves "end", among other words.
    ids = {name: f"n{number}" for number, name in enumerate(workflow.nodes, 1)} | {END: "stop"}
    lines = [f'begin(["{workflow.key} v{workflow.version}"]) --> {ids[workflow.start]}']
    for name, node in workflow.nodes.items():
        lines.append(f'{ids[name]}["{_label(name, node)}"]')
        for edge, transition in node.transitions.items():
            label = edge if edge == transition.when else f"{edge}: {transition.when}"
            lines.append(f'{ids[name]} -->|"{label}"| {ids[transition.to]}')
        if ending := [outcome for outcome in OUTCOMES[node.role] if not node.way_on(outcome)[0]]:
            lines.append(f'{ids[name]} -.->|"{", ".join(ending)}"| stop')
    return "\n    ".join(("flowchart TD", *lines, 'stop(["end"])'))


def _label(name: str, node: Node) -> str:
    optional = [tool for tool in node.tools if tool not in node.required]
    tools = [*(f"{tool} (required)" for tool in node.required), *optional]
    return "<br>".join((f"{name} ({node.role})", *tools)).replace("*", "every skill")
