"""An admin's say on a patch."""

from dataclasses import replace
from enum import StrEnum

from learning.repair import memory
from learning.repair.memory import Patch, State
from skills.core.storage import Writer


class Say(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    ROLLBACK = "rollback"


_MOVES = {
    Say.APPROVE: ((State.WAITING, State.REJECTED, State.ROLLED_BACK, State.RETIRED), State.LIVE),
    Say.REJECT: ((State.WAITING, State.RETIRED), State.REJECTED),
    Say.ROLLBACK: ((State.LIVE,), State.ROLLED_BACK),
}


def after(patch: Patch, say: Say) -> Patch | None:
    """None if its state does not allow that."""
    allowed, state = _MOVES[say]
    if patch.state not in allowed or patch.is_erased:
        return None
    # Other patches may have gone live since it passed, so the loop checks it again.
    return replace(patch, state=state, why="", checked_folder="")


def possible(patch: Patch) -> list[Say]:
    return [say for say in Say if after(patch, say)]


async def decide(writer: Writer, number: int, say: Say) -> Patch | None:
    patch = await memory.numbered(writer, number)
    if decided := patch and after(patch, say):
        await memory.save(writer, decided)
        await memory.mark_told(writer, decided)
    return decided
