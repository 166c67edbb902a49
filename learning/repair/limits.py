"""What no patch may do, however well it replays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from learning.repair.changes import (
    AddAlias,
    AddToolRequirement,
    Change,
    ChangeTransition,
    free_text_of,
    role_of,
)
from skills.core.text import words_of
from skills.core.vocabulary import heard
from skills.knowledge import oracle
from skills.knowledge.aliases import Alias
from skills.knowledge.search.wording import MONEY
from skills.workflows.graph import OUTCOMES, SEARCH, Role, When, Workflow

LONGEST_RULE = 240
LONGEST_INSTRUCTION = 1500


class Limit(StrEnum):
    FIGURE = "figure"
    SAFEGUARD = "safeguard"
    WRITES = "writes"
    ESCALATION = "escalation"
    TOO_LONG = "too_long"


@dataclass(frozen=True, slots=True)
class Limits:
    escalate: Sequence[str]
    only_reads: Callable[[str], bool]

    def crossed_by(self, change: Change, workflow: Workflow) -> Limit | None:
        match change:
            case AddAlias():
                return self._of_alias(change.alias)
            case AddToolRequirement():
                reads = change.tool == SEARCH or self.only_reads(change.tool)
                return None if reads else Limit.WRITES
            case ChangeTransition():
                return _of_transition(change, workflow)
        is_rule = change.operator == "append_constraint"
        if len(text := free_text_of(change)) > (LONGEST_RULE if is_rule else LONGEST_INSTRUCTION):
            return Limit.TOO_LONG
        return _of_text(text, "" if is_rule else workflow.nodes[change.node].instruction)

    def _of_alias(self, alias: Alias) -> Limit | None:
        text = f"{alias.words} {alias.means}"
        if oracle.escalation_topic(text, self.escalate):
            return Limit.ESCALATION
        has_number = any(word.is_number for word in words_of(alias.words))
        return Limit.FIGURE if has_number or MONEY.search(alias.means) else None


def _of_transition(change: ChangeTransition, workflow: Workflow) -> Limit | None:
    """Neither into an action, which could skip the question before it, nor round either."""
    changed = change.applied_to(workflow)
    old, new = workflow.nodes[change.node], changed.nodes[change.node]
    for outcome in OUTCOMES[old.role]:
        was, becomes = old.way_on(outcome)[1], new.way_on(outcome)[1]
        if was == becomes:
            continue
        if outcome is When.SEVERAL and role_of(workflow, was) is Role.CLARIFY:
            return Limit.SAFEGUARD
        is_skipped = role_of(workflow, was) is Role.ACT and was not in changed.reached_from(becomes)
        if is_skipped or role_of(workflow, becomes) is Role.ACT:
            return Limit.WRITES
    cut_off = workflow.reached_from(workflow.start) - changed.reached_from(changed.start)
    return Limit.WRITES if Role.ACT in (role_of(workflow, name) for name in cut_off) else None


def _of_text(text: str, replaced: str) -> Limit | None:
    known = {word.folded for word in words_of(replaced)}
    new = [word.folded for word in words_of(text) if word.folded not in known]
    if any(map(str.isdigit, "".join(new))) or oracle.unbacked(text, [replaced]):
        return Limit.FIGURE
    safeguards = tuple(heard("repair_safeguards"))
    return Limit.SAFEGUARD if any(word.startswith(safeguards) for word in new) else None
