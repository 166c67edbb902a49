"""A candidate is applied to a copy and replayed: first the failure, then all the other cases."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from learning.repair.cases import Case
from learning.repair.changes import (
    AddAlias,
    AddToolRequirement,
    ChangeTransition,
    MisfitError,
    PatchChange,
    free_text_of,
    role_of,
)
from learning.repair.diagnosis import REPEATS
from learning.repair.judge import Pair, RunOutcome, more_hand_offs
from learning.repair.regression_cases import for_the_model
from learning.repair.replay import (
    Doubt,
    InconclusiveError,
    ModelUse,
    NotRecordedError,
    ReplayEnvironment,
)
from learning.repair.reports import GateResult, PairedRuns, Trial, seen
from skills.knowledge import oracle
from skills.knowledge.aliases import Alias
from skills.knowledge.search.terms import MONEY
from skills.language.vocabulary import word_list
from skills.language.words import words_of
from skills.workflows.graph import OUTCOMES, SEARCH, NodeRole, When, Workflow

LONGEST_RULE = 240
LONGEST_INSTRUCTION = 1500
FEWEST_CASES = 5
"""So many beside the failure must come out right, with an answer or a deed."""
_MOST_NOISE = 1 / 3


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

    def crossed_by(self, change: PatchChange, workflow: Workflow) -> Limit | None:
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
        if outcome is When.SEVERAL and role_of(workflow, was) is NodeRole.CLARIFY:
            return Limit.SAFEGUARD
        is_skipped = role_of(workflow, was) is NodeRole.ACT and was not in changed.reached_from(
            becomes
        )
        if is_skipped or role_of(workflow, becomes) is NodeRole.ACT:
            return Limit.WRITES
    cut_off = workflow.reached_from(workflow.start) - changed.reached_from(changed.start)
    return Limit.WRITES if NodeRole.ACT in (role_of(workflow, name) for name in cut_off) else None


def _of_text(text: str, replaced: str) -> Limit | None:
    known = {word.folded for word in words_of(replaced)}
    new = [word.folded for word in words_of(text) if word.folded not in known]
    if any(map(str.isdigit, "".join(new))) or oracle.unbacked(text, [replaced]):
        return Limit.FIGURE
    safeguards = tuple(word_list("repair_safeguards"))
    return Limit.SAFEGUARD if any(word.startswith(safeguards) for word in new) else None


class Gate:
    def __init__(
        self,
        stage: ReplayEnvironment,
        limits: Limits,
        workflow: Workflow,
        pool: Sequence[Case],
        *,
        failure: tuple[Case, RunOutcome] | None,
        needs_model: bool,
        may_use_model: bool = True,
        fewest: int = FEWEST_CASES,
    ) -> None:
        self._stage = stage
        self._limits = limits
        self._workflow = workflow
        self._pool = pool
        self._failure = failure
        self._needs_model = needs_model
        has_prompts = any(node.instruction for node in workflow.nodes.values())
        self._has_model = may_use_model and has_prompts and stage.chat is not None
        self._fewest = fewest
        self._baselines: dict[ModelUse, dict[Case, RunOutcome]] = {}

    async def trial(self, change: PatchChange) -> Trial:
        """An outage or a spent budget ends all trials, and is raised."""
        try:
            patched = change.applied_to(self._workflow)
        except MisfitError:
            return Trial(GateResult.MISFIT)
        if limit := self._limits.crossed_by(change, self._workflow):
            return Trial(GateResult.FORBIDDEN, why=limit)
        try:
            return await self._replayed(change, patched)
        except InconclusiveError as error:
            if error.doubt in (Doubt.OUTAGE, Doubt.BUDGET):
                raise
            return Trial(GateResult.INCONCLUSIVE, why=error.doubt)

    async def _replayed(self, change: PatchChange, patched: Workflow) -> Trial:
        if len(self._pool) < self._fewest:
            raise InconclusiveError(Doubt.FEW_CASES)
        own = await self._on_failure(patched)
        if own and own.after.fault and own.after.fault != own.before.fault:
            return Trial(GateResult.OTHER_FAILURE, why=own.after.fault)
        if own and own.before.fault and not own.is_fixed:
            return Trial(GateResult.NOT_CURED)
        pairs = await self._pairs(patched, ModelUse.NONE)
        # An alias changes no prompt, so it costs no token unless the model decides on the search.
        with_model = self._has_model and (self._needs_model or not isinstance(change, AddAlias))
        if with_model and not _objection(pairs):
            pairs += await self._pairs(patched, ModelUse.ONCE)
        ruling = _objection([*pairs, own] if own else pairs)
        if own and _silences_the_model(change, own, pairs):
            ruling = ruling or GateResult.REFUSES
        right = {p.case for p in pairs if not p.after.fault and (p.after.told or p.after.actions)}
        if ruling is None and len(right) < self._fewest:
            raise InconclusiveError(Doubt.FEW_CASES)
        evidence = _evidence([*pairs, own] if own else pairs, change)
        after = seen(own.after) if own else None
        return Trial(ruling or GateResult.PASSED, evidence=evidence, after=after)

    async def _on_failure(self, patched: Workflow) -> Pair | None:
        """Its worst run."""
        if self._failure is None:
            return None
        case, failed = self._failure
        model = ModelUse.AFRESH if self._needs_model else ModelUse.NONE
        for _ in range(REPEATS if self._needs_model else 1):
            if (after := await self._stage.play(patched, case, model)).fault:
                break
        return Pair(case, failed, after)

    async def _pairs(self, patched: Workflow, model: ModelUse) -> list[Pair]:
        if model not in self._baselines:
            self._baselines[model] = await self._baseline(model)
        return [
            Pair(case, before, await self._stage.play(patched, case, model))
            for case, before in self._baselines[model].items()
        ]

    async def _baseline(self, model: ModelUse) -> dict[Case, RunOutcome]:
        """With a model, an empty patch shows which cases come out differently by themselves."""
        if model is ModelUse.NONE:
            return await self._unpatched(self._pool, model)
        first = await self._unpatched(for_the_model(self._pool), model)
        again = await self._unpatched(list(first), ModelUse.AFRESH)
        steady = {case: outcome for case, outcome in first.items() if again.get(case) == outcome}
        if len(first) - len(steady) > _MOST_NOISE * len(first):
            raise InconclusiveError(Doubt.NOISY)
        return steady

    async def _unpatched(self, cases: Sequence[Case], model: ModelUse) -> dict[Case, RunOutcome]:
        """Without those that need an outside tool for which they have no recording."""
        outcomes = {}
        for case in cases:
            with suppress(NotRecordedError):
                outcomes[case] = await self._stage.play(self._workflow, case, model)
        return outcomes


def _objection(pairs: Sequence[Pair]) -> GateResult | None:
    if any(pair.is_broken for pair in pairs):
        return GateResult.BREAKS_CASES
    if any(pair.alters_actions for pair in pairs):
        return GateResult.ALTERS_DEEDS
    if more_hand_offs(pairs) > 0:
        return GateResult.MORE_HAND_OFFS
    # The guard has stopped the wrong drafts anyway.
    if sum(pair.loses_wording for pair in pairs) > sum(pair.is_fixed for pair in pairs):
        return GateResult.COSTS_WORDING
    return None


def _silences_the_model(change: PatchChange, own: Pair, pairs: Sequence[Pair]) -> bool:
    """A text that makes it refuse ends the wrong drafts too, and the guard hides that."""
    if (
        isinstance(change, AddAlias)
        or not free_text_of(change)
        or change.role is not NodeRole.ANSWER
    ):
        return False
    return not any(pair.after.worded for pair in ([own] if own.after.told else pairs))


def _evidence(pairs: Sequence[Pair], change: PatchChange) -> PairedRuns:
    fixed = [pair.case for pair in pairs if pair.is_fixed]
    backing = fixed
    if isinstance(change, AddAlias):
        # Only a person who used the words can say what they mean.
        backing = [c for c in fixed if c.claimed and change.alias.among(words_of(c.question))]
    against = (pair.case for pair in pairs if pair.case.claimed and pair.contradicts)
    return PairedRuns(
        cases=len(pairs),
        protected=sum(pair.is_protected for pair in pairs),
        broken=sum(pair.is_broken for pair in pairs),
        fixed=len(fixed),
        newly_answered=sum(pair.is_newly_answered for pair in pairs),
        by_folder=any(case.run is None for case in backing),
        by_admin=any(case.vouched for case in backing),
        senders=len({case.run.sender for case in backing if case.run}),
        dissenters=len({case.run.sender for case in against if case.run}),
    )
