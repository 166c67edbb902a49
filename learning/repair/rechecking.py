"""After the operator has edited a workflow or a file: each patch passes again, or is retired."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from learning.repair import incidents, memory
from learning.repair.aliasing import row_of
from learning.repair.cases import Case
from learning.repair.changes import AddAlias, fits
from learning.repair.diagnosis import case_of, took_a_model
from learning.repair.gate import Gate
from learning.repair.judging import Outcome
from learning.repair.memory import Patch, Retirement, State
from learning.repair.pool import asking_for
from learning.repair.replay import Doubt, InconclusiveError, Model
from learning.repair.reports import Ruling
from learning.repair.workshop import Workshop, version_of
from skills.core.storage import Reader
from skills.core.text import words_of
from skills.knowledge.aliases import Alias
from skills.knowledge.findings import Passage
from skills.knowledge.search.items import all_keys
from skills.knowledge.search.wording import stems_of
from skills.workflows.graph import Workflow


async def stale(database: Reader, workflows: Mapping[str, Workflow], folder: str) -> list[Patch]:
    states = (State.LIVE, State.WAITING, State.RETIRED)
    return [
        patch
        for key, workflow in workflows.items()
        for patch in await memory.in_states(database, key, states)
        if (patch.state is not State.RETIRED or _may_return(patch, workflow))
        and (patch.checked_workflow, patch.checked_folder) != (version_of(workflow), folder)
    ]


async def recheck(shop: Workshop, patch: Patch) -> None:
    """If that is inconclusive, it raises, and the patch stays as it is."""
    version = version_of(shop.workflows[patch.workflow])
    why = await _objection(shop, patch, may_use_model=patch.checked_workflow != version)
    async with shop.database.transaction() as writer:
        now = await memory.stored(writer, patch.workflow, patch.change)
        if now is None or now.state is not patch.state:
            return
        now = replace(now, checked_workflow=version, checked_folder=shop.folder_version)
        if why:
            now = replace(now, state=State.RETIRED, why=why)
        elif now.state is State.RETIRED:
            now = replace(now, state=State.LIVE, why="")
        await memory.save(writer, now, is_news=now.state is not patch.state and now.was_live)


async def _objection(shop: Workshop, patch: Patch, *, may_use_model: bool) -> Retirement | None:
    workflow, change = await shop.live(patch.workflow, without=patch), patch.change
    if not fits(change, workflow):
        return Retirement.MISFIT
    failure, needs_model = await _failure(shop, workflow, patch, may_use_model=may_use_model)
    pool = (await shop.pool(patch.workflow)).beside(failure and failure[0])
    if isinstance(change, AddAlias):
        passages = await shop.stage.passages(workflow.within)
        if not await asyncio.to_thread(_has_target, change, passages):
            return Retirement.SOURCE_GONE
        pool += (asking_for(one, workflow.within, shop.stage.language) for one in passages)
        # The answers from before it are the very ones that it was made to replace.
        pool = [case for case in pool if case.claimed or not (case.run and change.alias.overrides)]
        pool = [case for case in pool if _may_touch(change.alias, case)]
    if patch.state is State.WAITING and failure and failure[1].fault is None:
        return Retirement.NOT_NEEDED
    gate = Gate(
        shop.stage,
        shop.limits,
        workflow,
        pool,
        failure=failure,
        needs_model=needs_model,
        may_use_model=may_use_model,
        fewest=0,
    )
    trial = await gate.trial(change)
    if trial.ruling is Ruling.INCONCLUSIVE:
        raise InconclusiveError(Doubt(trial.why))
    return None if trial.ruling is Ruling.PASSED else Retirement.FAILS_GATE


async def _failure(
    shop: Workshop, workflow: Workflow, patch: Patch, *, may_use_model: bool
) -> tuple[tuple[Case, Outcome] | None, bool]:
    """Its incident without the patch, if that can still be replayed, and if it takes a model."""
    incident = await incidents.numbered(shop.database, patch.incident)
    if incident is None or (prepared := await case_of(shop.stage, workflow, incident)) is None:
        return None, False
    case = prepared[0]
    outcome = await shop.stage.play(workflow, case, Model.NONE)
    if isinstance(patch.change, AddAlias) or not took_a_model(
        incident.run.trace, outcome.trace, workflow
    ):
        return (case, outcome), False
    if not (may_use_model and shop.stage.chat):
        return None, False
    return (case, await shop.stage.play(workflow, case, Model.AFRESH)), True


def _may_return(patch: Patch, workflow: Workflow) -> bool:
    """An edit may be undone, and a file may have been missing for a moment only."""
    # Only an edit of the workflow has it replayed with the model, which it may have failed by.
    is_tested = isinstance(patch.change, AddAlias) or patch.checked_workflow != version_of(workflow)
    is_wanted = patch.was_live and patch.why not in (Retirement.OUTDONE, Retirement.NOT_NEEDED)
    return is_tested and is_wanted


def _has_target(change: AddAlias, passages: Sequence[Passage]) -> bool:
    means = stems_of(change.alias.means)
    return any(row_of(passage) == change.row and means <= all_keys(passage) for passage in passages)


def _may_touch(alias: Alias, case: Case) -> bool:
    return any(alias.among(words_of(text)) for text in (case.question, *case.replies))
