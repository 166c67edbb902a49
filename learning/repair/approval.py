"""Approving, rejecting and rolling back a patch at an admin's request."""

from dataclasses import replace
from enum import StrEnum

from learning.repair import patches
from learning.repair.patches import Patch, PatchState
from skills.core.storage import Writer


class AdminDecision(StrEnum):
    """What an admin can do with a patch."""

    APPROVE = "approve"
    REJECT = "reject"
    ROLLBACK = "rollback"


_STATE_CHANGES = {
    AdminDecision.APPROVE: (
        (PatchState.WAITING, PatchState.REJECTED, PatchState.ROLLED_BACK, PatchState.RETIRED),
        PatchState.LIVE,
    ),
    AdminDecision.REJECT: ((PatchState.WAITING, PatchState.RETIRED), PatchState.REJECTED),
    AdminDecision.ROLLBACK: ((PatchState.LIVE,), PatchState.ROLLED_BACK),
}
"""For each decision, the states that allow it and the state that it leads to."""


def after(patch: Patch, decision: AdminDecision) -> Patch | None:
    """The patch as the decision leaves it. None if its state forbids that, or it is erased."""
    allowed, state = _STATE_CHANGES[decision]
    if patch.state not in allowed or patch.is_erased:
        return None
    evidence = (
        replace(patch.evidence, by_admin=True) if state is PatchState.LIVE else patch.evidence
    )
    # Other patches may have gone live since it passed, so the loop checks it again.
    return replace(patch, state=state, why="", evidence=evidence, checked_folder="")


def possible(patch: Patch) -> list[AdminDecision]:
    """The decisions that an admin can make on the patch now."""
    return [decision for decision in AdminDecision if after(patch, decision)]


async def decide(writer: Writer, number: int, decision: AdminDecision) -> Patch | None:
    """Stores the decision and returns the changed patch. None if there is none to change."""
    patch = await patches.numbered(writer, number)
    if decided := patch and after(patch, decision):
        await patches.save(writer, decided)
        await patches.mark_told(writer, decided)
    return decided
