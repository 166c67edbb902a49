"""An admin's say on a patch."""

from dataclasses import replace
from enum import StrEnum

from learning.repair import patches
from learning.repair.patches import Patch, PatchState
from skills.core.storage import Writer


class AdminDecision(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    ROLLBACK = "rollback"


_MOVES = {
    AdminDecision.APPROVE: (
        (PatchState.WAITING, PatchState.REJECTED, PatchState.ROLLED_BACK, PatchState.RETIRED),
        PatchState.LIVE,
    ),
    AdminDecision.REJECT: ((PatchState.WAITING, PatchState.RETIRED), PatchState.REJECTED),
    AdminDecision.ROLLBACK: ((PatchState.LIVE,), PatchState.ROLLED_BACK),
}


def after(patch: Patch, say: AdminDecision) -> Patch | None:
    """None if its state does not allow that."""
    allowed, state = _MOVES[say]
    if patch.state not in allowed or patch.is_erased:
        return None
    # Other patches may have gone live since it passed, so the loop checks it again.
    return replace(patch, state=state, why="", checked_folder="")


def possible(patch: Patch) -> list[AdminDecision]:
    return [say for say in AdminDecision if after(patch, say)]


async def decide(writer: Writer, number: int, say: AdminDecision) -> Patch | None:
    patch = await patches.numbered(writer, number)
    if decided := patch and after(patch, say):
        await patches.save(writer, decided)
        await patches.mark_told(writer, decided)
    return decided
