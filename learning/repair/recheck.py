"""Checking patches again after the operator has edited a workflow or a knowledge file."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from learning.repair import incidents, patches
from learning.repair.candidates import row_of
from learning.repair.cases import Case
from learning.repair.changes import AddAlias, fits
from learning.repair.context import RepairContext, version_of
from learning.repair.diagnosis import case_of, depends_on_model
from learning.repair.gate import Gate
from learning.repair.judge import RunOutcome
from learning.repair.patches import Patch, PatchState, Retirement
from learning.repair.replay import Doubt, InconclusiveError, ModelUse
from learning.repair.reports import GateResult
from skills.core.storage import Reader
from skills.knowledge.aliases import Alias
from skills.knowledge.search.items import all_keys
from skills.knowledge.search.terms import stems_of
from skills.knowledge.types import Passage
from skills.language.words import words_of
from skills.workflows.graph import Workflow


async def stale(database: Reader, workflows: Mapping[str, Workflow], folder: str) -> list[Patch]:
    """The patches to check again, because their workflow or the folder has changed."""
    states = (PatchState.LIVE, PatchState.WAITING, PatchState.RETIRED)
    return [
        patch
        for key, workflow in workflows.items()
        for patch in await patches.in_states(database, key, states)
        if (patch.state is not PatchState.RETIRED or _may_return(patch, workflow))
        and (patch.checked_workflow, patch.checked_folder) != (version_of(workflow), folder)
    ]


async def recheck(context: RepairContext, patch: Patch) -> None:
    """Retires the patch if it fails now, and puts a retired one live again if it passes.

    If the check is inconclusive, it raises, and the patch stays as it is.
    """
    version = version_of(context.workflows[patch.workflow])
    why = await _retirement_reason(context, patch, may_use_model=patch.checked_workflow != version)
    async with context.database.transaction() as writer:
        now = await patches.stored(writer, patch.workflow, patch.change)
        if now is None or now.state is not patch.state:
            return
        now = replace(now, checked_workflow=version, checked_folder=context.folder_version)
        if why:
            now = replace(now, state=PatchState.RETIRED, why=why)
        elif now.state is PatchState.RETIRED:
            now = replace(now, state=PatchState.LIVE, why="")
        await patches.save(writer, now, is_news=now.state is not patch.state and now.was_live)


async def _retirement_reason(
    context: RepairContext, patch: Patch, *, may_use_model: bool
) -> Retirement | None:
    workflow, change = await context.live(patch.workflow, without=patch), patch.change
    if not fits(change, workflow):
        return Retirement.MISFIT
    failure, needs_model = await _failure(context, workflow, patch, may_use_model=may_use_model)
    cases = (await context.regression_cases(patch.workflow)).beside(failure and failure[0])
    if isinstance(change, AddAlias):
        passages = await context.environment.passages(workflow.within)
        if not await asyncio.to_thread(_has_target, change, passages):
            return Retirement.SOURCE_GONE
        # An overriding alias is meant to replace past answers, so those do not count against it.
        cases = [
            case for case in cases if case.claimed or not (case.run and change.alias.overrides)
        ]
        cases = [case for case in cases if _may_touch(change.alias, case)]
    if patch.state is PatchState.WAITING and failure and failure[1].fault is None:
        return Retirement.NOT_NEEDED
    gate = Gate(
        context.environment,
        context.limits,
        workflow,
        cases,
        failure=failure,
        needs_model=needs_model,
        may_use_model=may_use_model,
        fewest=0,
    )
    trial = await gate.trial(change)
    if trial.ruling is GateResult.INCONCLUSIVE:
        raise InconclusiveError(Doubt(trial.why))
    return None if trial.ruling is GateResult.PASSED else Retirement.FAILS_GATE


async def _failure(
    context: RepairContext, workflow: Workflow, patch: Patch, *, may_use_model: bool
) -> tuple[tuple[Case, RunOutcome] | None, bool]:
    """The patch's incident as replayed without it, and whether that took a model.

    The first is None if the incident can no longer be replayed.
    """
    incident = await incidents.numbered(context.database, patch.incident)
    if (
        incident is None
        or (prepared := await case_of(context.environment, workflow, incident)) is None
    ):
        return None, False
    case = prepared[0]
    outcome = await context.environment.play(workflow, case, ModelUse.NONE)
    if isinstance(patch.change, AddAlias) or not depends_on_model(
        incident.run.trace, outcome.trace, workflow
    ):
        return (case, outcome), False
    if not (may_use_model and context.environment.chat):
        return None, False
    return (case, await context.environment.play(workflow, case, ModelUse.AFRESH)), True


def _may_return(patch: Patch, workflow: Workflow) -> bool:
    """Whether a retired patch is checked again.

    An edit may be undone, and a file may have been missing for a moment only.
    """
    # It may have failed with the model, and only an edit of the workflow replays it with that.
    is_tested = isinstance(patch.change, AddAlias) or patch.checked_workflow != version_of(workflow)
    is_wanted = patch.was_live and patch.why not in (Retirement.OUTDONE, Retirement.NOT_NEEDED)
    return is_tested and is_wanted


def _has_target(change: AddAlias, passages: Sequence[Passage]) -> bool:
    means = stems_of(change.alias.means)
    return any(row_of(passage) == change.row and means <= all_keys(passage) for passage in passages)


def _may_touch(alias: Alias, case: Case) -> bool:
    return any(alias.among(words_of(text)) for text in (case.question, *case.replies))
