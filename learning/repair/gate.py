"""The checks that a candidate change must pass to become a patch.

It must stay within the limits, however well it replays. Then it is applied to a copy of the
workflow and replayed: first on the failure, then on the regression cases.
"""

import asyncio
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
from learning.repair.judge import Comparison, RunOutcome, more_hand_offs
from learning.repair.regression_cases import cases_with_words, sample_for_model
from learning.repair.replay import (
    Doubt,
    InconclusiveError,
    ModelUse,
    NotRecordedError,
    ReplayEnvironment,
)
from learning.repair.reports import GateResult, PairedRuns, Trial, summary_of
from skills.knowledge import oracle
from skills.knowledge.aliases import Alias
from skills.knowledge.search.terms import MONEY
from skills.language.vocabulary import word_list
from skills.language.words import whole_words, words_of
from skills.workflows.graph import OUTCOMES, SEARCH, Role, When, Workflow

LONGEST_RULE = 240
LONGEST_INSTRUCTION = 1500
FEWEST_CASES = 5
"""How many cases besides the failure must come out right, with an answer or an action."""
_MOST_NOISE = 1 / 3


class Limit(StrEnum):
    """Why a change is forbidden without a replay."""

    FIGURE = "figure"
    SAFEGUARD = "safeguard"
    WRITES = "writes"
    ESCALATION = "escalation"
    TOO_LONG = "too_long"


@dataclass(frozen=True, slots=True)
class Limits:
    """The rules that no patch may break."""

    escalate: Sequence[str]
    only_reads: Callable[[str], bool]

    def crossed_by(self, change: PatchChange, workflow: Workflow) -> Limit | None:
        """The limit that forbids the change, if any."""
        match change:
            case AddAlias():
                return self._alias_limit(change.alias)
            case AddToolRequirement():
                reads = change.tool == SEARCH or self.only_reads(change.tool)
                return None if reads else Limit.WRITES
            case ChangeTransition():
                return _transition_limit(change, workflow)
        is_rule = change.operator == "append_constraint"
        if len(text := free_text_of(change)) > (LONGEST_RULE if is_rule else LONGEST_INSTRUCTION):
            return Limit.TOO_LONG
        return _text_limit(text, "" if is_rule else workflow.nodes[change.node].instruction)

    def _alias_limit(self, alias: Alias) -> Limit | None:
        text = f"{alias.words} {alias.means}"
        if oracle.escalation_topic(text, self.escalate):
            return Limit.ESCALATION
        has_number = any(
            all(part.is_number for part in word) for word in whole_words(words_of(alias.words))
        )
        return Limit.FIGURE if has_number or MONEY.search(alias.means) else None


def _transition_limit(change: ChangeTransition, workflow: Workflow) -> Limit | None:
    """Forbids a transition that bypasses an action or a clarifying question.

    It may not lead into an action either, since that could skip the question before it.
    """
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


def _text_limit(text: str, replaced: str) -> Limit | None:
    """Forbids text that adds a figure, or a word about safeguards, to the text that it replaces."""
    known = {word.folded for word in words_of(replaced)}
    new = [word.folded for word in words_of(text) if word.folded not in known]
    if any(map(str.isdigit, "".join(new))) or oracle.unbacked(text, [replaced]):
        return Limit.FIGURE
    safeguards = tuple(word_list("repair_safeguards"))
    return Limit.SAFEGUARD if any(word.startswith(safeguards) for word in new) else None


class Gate:
    """Tests the candidates for one workflow. The replays without a patch are shared among them."""

    def __init__(
        self,
        environment: ReplayEnvironment,
        limits: Limits,
        workflow: Workflow,
        cases: Sequence[Case],
        *,
        failure: tuple[Case, RunOutcome] | None,
        needs_model: bool,
        may_use_model: bool = True,
        fewest: int = FEWEST_CASES,
    ) -> None:
        self._environment = environment
        self._limits = limits
        self._workflow = workflow
        self._cases = cases
        self._failure = failure
        self._needs_model = needs_model
        has_prompts = any(node.instruction for node in workflow.nodes.values())
        self._has_model = may_use_model and has_prompts and environment.chat is not None
        self._fewest = fewest
        self._baselines: dict[ModelUse, dict[Case, RunOutcome]] = {}

    async def trial(self, change: PatchChange) -> Trial:
        """Tests one change. Raises on an outage or a spent budget, since that ends all trials."""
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
        if len(self._cases) < self._fewest:
            raise InconclusiveError(Doubt.FEW_CASES)
        own = await self._on_failure(patched)
        if own and own.after.fault and own.after.fault != own.before.fault:
            return Trial(GateResult.OTHER_FAILURE, why=own.after.fault)
        if own and own.before.fault and not own.is_fixed:
            return Trial(GateResult.NOT_CURED)
        comparisons = await self._compare(patched, ModelUse.NONE)
        if isinstance(change, AddAlias):
            comparisons += await self._on_other_places(change.alias, patched)
        # An alias changes no prompt, so it costs no token unless the model decides on the search.
        with_model = self._has_model and (self._needs_model or not isinstance(change, AddAlias))
        if with_model and not _objection(comparisons):
            comparisons += await self._compare(patched, ModelUse.ONCE)
        ruling = _objection([*comparisons, own] if own else comparisons)
        if own and _silences_the_model(change, own, comparisons):
            ruling = ruling or GateResult.REFUSES
        right = {
            c.case for c in comparisons if not c.after.fault and (c.after.told or c.after.actions)
        }
        if ruling is None and len(right) < self._fewest:
            raise InconclusiveError(Doubt.FEW_CASES)
        evidence = _evidence([*comparisons, own] if own else comparisons, change)
        after = summary_of(own.after) if own else None
        return Trial(ruling or GateResult.PASSED, evidence=evidence, after=after)

    async def _on_failure(self, patched: Workflow) -> Comparison | None:
        """Replays the failure with the patch. Of repeated replays, the worst counts."""
        if self._failure is None:
            return None
        case, failed = self._failure
        model = ModelUse.AFRESH if self._needs_model else ModelUse.NONE
        for _ in range(REPEATS if self._needs_model else 1):
            if (after := await self._environment.play(patched, case, model)).fault:
                break
        return Comparison(case, failed, after)

    async def _on_other_places(self, alias: Alias, patched: Workflow) -> list[Comparison]:
        """Asks about every other place that holds the alias's words, however large the folder."""
        environment, within = self._environment, self._workflow.within
        passages = await environment.passages(within)
        cases = await asyncio.to_thread(
            cases_with_words, alias, passages, within, environment.language
        )
        asked = {(case.question, case.wanted) for case in self._cases}
        meant = self._failure and self._failure[0].wanted
        others = [c for c in cases if c.wanted != meant and (c.question, c.wanted) not in asked]
        return [
            Comparison(case, before, await environment.play(patched, case, ModelUse.NONE))
            for case, before in (await self._unpatched(others, ModelUse.NONE)).items()
        ]

    async def _compare(self, patched: Workflow, model: ModelUse) -> list[Comparison]:
        if model not in self._baselines:
            self._baselines[model] = await self._baseline(model)
        return [
            Comparison(case, before, await self._environment.play(patched, case, model))
            for case, before in self._baselines[model].items()
        ]

    async def _baseline(self, model: ModelUse) -> dict[Case, RunOutcome]:
        """The outcomes without a patch.

        With a model, each case runs twice, and one that comes out differently is left out.
        """
        if model is ModelUse.NONE:
            return await self._unpatched(self._cases, model)
        first = await self._unpatched(sample_for_model(self._cases), model)
        again = await self._unpatched(list(first), ModelUse.AFRESH)
        steady = {case: outcome for case, outcome in first.items() if again.get(case) == outcome}
        if len(first) - len(steady) > _MOST_NOISE * len(first):
            raise InconclusiveError(Doubt.NOISY)
        return steady

    async def _unpatched(self, cases: Sequence[Case], model: ModelUse) -> dict[Case, RunOutcome]:
        """Leaves out the cases that need an outside tool for which they have no recording."""
        outcomes = {}
        for case in cases:
            with suppress(NotRecordedError):
                outcomes[case] = await self._environment.play(self._workflow, case, model)
        return outcomes


def _objection(comparisons: Sequence[Comparison]) -> GateResult | None:
    """The reason to reject a change, given its effect on the cases. None if there is none."""
    if any(c.is_broken for c in comparisons):
        return GateResult.BREAKS_CASES
    if any(c.alters_actions for c in comparisons):
        return GateResult.ALTERS_DEEDS
    if more_hand_offs(comparisons) > 0:
        return GateResult.MORE_HAND_OFFS
    # The executor stops wrong drafts anyway, so a patch must mend as many as it spoils.
    if sum(c.loses_wording for c in comparisons) > sum(c.is_fixed for c in comparisons):
        return GateResult.COSTS_WORDING
    return None


def _silences_the_model(
    change: PatchChange, own: Comparison, comparisons: Sequence[Comparison]
) -> bool:
    """Whether a free-text change makes the model stop answering.

    That ends the wrong drafts too, and goes unnoticed because the source's words are sent instead.
    """
    if isinstance(change, AddAlias) or not free_text_of(change) or change.role is not Role.ANSWER:
        return False
    return not any(c.after.worded for c in ([own] if own.after.told else comparisons))


def _evidence(comparisons: Sequence[Comparison], change: PatchChange) -> PairedRuns:
    fixed = [c.case for c in comparisons if c.is_fixed]
    backing = fixed
    if isinstance(change, AddAlias):
        # Only a person who used the words can say what they mean.
        backing = [c for c in fixed if c.claimed and change.alias.among(words_of(c.question))]
    against = (c.case for c in comparisons if c.case.claimed and c.contradicts)
    return PairedRuns(
        cases=len(comparisons),
        protected=sum(c.is_protected for c in comparisons),
        broken=sum(c.is_broken for c in comparisons),
        fixed=len(fixed),
        newly_answered=sum(c.is_newly_answered for c in comparisons),
        by_folder=any(case.run is None for case in backing),
        by_admin=any(case.vouched for case in backing),
        senders=len({case.run.sender for case in backing if case.run}),
        dissenters=len({case.run.sender for case in against if case.run}),
    )
