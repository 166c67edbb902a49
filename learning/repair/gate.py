"""A candidate is applied to a copy and replayed: first the failure, then all the other cases."""

from collections.abc import Sequence
from contextlib import suppress

from learning.repair.cases import Case
from learning.repair.changes import AddAlias, Change, MisfitError, free_text_of
from learning.repair.comparing import Pair, more_hand_offs
from learning.repair.diagnosis import REPEATS
from learning.repair.judging import Outcome
from learning.repair.limits import Limits
from learning.repair.pool import for_the_model
from learning.repair.replay import Doubt, InconclusiveError, Model, NotRecordedError, Stage
from learning.repair.reports import Evidence, Ruling, Trial, seen
from skills.core.text import words_of
from skills.workflows.graph import Role, Workflow

FEWEST_CASES = 5
"""So many beside the failure must come out right, with an answer or a deed."""

_MOST_NOISE = 1 / 3


class Gate:
    def __init__(
        self,
        stage: Stage,
        limits: Limits,
        workflow: Workflow,
        pool: Sequence[Case],
        *,
        failure: tuple[Case, Outcome] | None,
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
        self._baselines: dict[Model, dict[Case, Outcome]] = {}

    async def trial(self, change: Change) -> Trial:
        """An outage or a spent budget ends all trials, and is raised."""
        try:
            patched = change.applied_to(self._workflow)
        except MisfitError:
            return Trial(Ruling.MISFIT)
        if limit := self._limits.crossed_by(change, self._workflow):
            return Trial(Ruling.FORBIDDEN, why=limit)
        try:
            return await self._replayed(change, patched)
        except InconclusiveError as error:
            if error.doubt in (Doubt.OUTAGE, Doubt.BUDGET):
                raise
            return Trial(Ruling.INCONCLUSIVE, why=error.doubt)

    async def _replayed(self, change: Change, patched: Workflow) -> Trial:
        if len(self._pool) < self._fewest:
            raise InconclusiveError(Doubt.FEW_CASES)
        own = await self._on_failure(patched)
        if own and own.after.fault and own.after.fault != own.before.fault:
            return Trial(Ruling.OTHER_FAILURE, why=own.after.fault)
        if own and own.before.fault and not own.is_fixed:
            return Trial(Ruling.NOT_CURED)
        pairs = await self._pairs(patched, Model.NONE)
        # An alias changes no prompt, so it costs no token unless the model decides on the search.
        with_model = self._has_model and (self._needs_model or not isinstance(change, AddAlias))
        if with_model and not _objection(pairs):
            pairs += await self._pairs(patched, Model.ONCE)
        ruling = _objection([*pairs, own] if own else pairs)
        if own and _silences_the_model(change, own, pairs):
            ruling = ruling or Ruling.REFUSES
        right = {p.case for p in pairs if not p.after.fault and (p.after.told or p.after.deeds)}
        if ruling is None and len(right) < self._fewest:
            raise InconclusiveError(Doubt.FEW_CASES)
        evidence = _evidence([*pairs, own] if own else pairs, change)
        after = seen(own.after) if own else None
        return Trial(ruling or Ruling.PASSED, evidence=evidence, after=after)

    async def _on_failure(self, patched: Workflow) -> Pair | None:
        """Its worst run."""
        if self._failure is None:
            return None
        case, failed = self._failure
        model = Model.AFRESH if self._needs_model else Model.NONE
        for _ in range(REPEATS if self._needs_model else 1):
            if (after := await self._stage.play(patched, case, model)).fault:
                break
        return Pair(case, failed, after)

    async def _pairs(self, patched: Workflow, model: Model) -> list[Pair]:
        if model not in self._baselines:
            self._baselines[model] = await self._baseline(model)
        return [
            Pair(case, before, await self._stage.play(patched, case, model))
            for case, before in self._baselines[model].items()
        ]

    async def _baseline(self, model: Model) -> dict[Case, Outcome]:
        """With a model, an empty patch shows which cases come out differently by themselves."""
        if model is Model.NONE:
            return await self._unpatched(self._pool, model)
        first = await self._unpatched(for_the_model(self._pool), model)
        again = await self._unpatched(list(first), Model.AFRESH)
        steady = {case: outcome for case, outcome in first.items() if again.get(case) == outcome}
        if len(first) - len(steady) > _MOST_NOISE * len(first):
            raise InconclusiveError(Doubt.NOISY)
        return steady

    async def _unpatched(self, cases: Sequence[Case], model: Model) -> dict[Case, Outcome]:
        """Without those that need an outside tool for which they have no recording."""
        outcomes = {}
        for case in cases:
            with suppress(NotRecordedError):
                outcomes[case] = await self._stage.play(self._workflow, case, model)
        return outcomes


def _objection(pairs: Sequence[Pair]) -> Ruling | None:
    if any(pair.is_broken for pair in pairs):
        return Ruling.BREAKS_CASES
    if any(pair.alters_deeds for pair in pairs):
        return Ruling.ALTERS_DEEDS
    if more_hand_offs(pairs) > 0:
        return Ruling.MORE_HAND_OFFS
    # The guard has stopped the wrong drafts anyway.
    if sum(pair.loses_wording for pair in pairs) > sum(pair.is_fixed for pair in pairs):
        return Ruling.COSTS_WORDING
    return None


def _silences_the_model(change: Change, own: Pair, pairs: Sequence[Pair]) -> bool:
    """A text that makes it refuse ends the wrong drafts too, and the guard hides that."""
    if isinstance(change, AddAlias) or not free_text_of(change) or change.role is not Role.ANSWER:
        return False
    return not any(pair.after.worded for pair in ([own] if own.after.told else pairs))


def _evidence(pairs: Sequence[Pair], change: Change) -> Evidence:
    fixed = [pair.case for pair in pairs if pair.is_fixed]
    backing = fixed
    if isinstance(change, AddAlias):
        # Only a person who used the words can say what they mean.
        backing = [c for c in fixed if c.claimed and change.alias.among(words_of(c.question))]
    against = (pair.case for pair in pairs if pair.case.claimed and pair.contradicts)
    return Evidence(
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
