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
    Say.APPROVE: ((State.WAITING, State.REJECTED, State.ROLLED_BACK), State.LIVE),
    Say.REJECT: ((State.WAITING, State.RETIRED), State.REJECTED),
    Say.ROLLBACK: ((State.LIVE,), State.ROLLED_BACK),
}


def after(patch: Patch, say: Say) -> Patch | None:
    """None if its state does not allow that."""
    allowed, state = _MOVES[say]
    # Other patches may have gone live since it passed, so the loop checks it again.
    return (
        replace(patch, state=state, why="", checked_folder="") if patch.state in allowed else None
    )


async def decide(writer: Writer, number: int, say: Say) -> Patch | None:
    patch = await memory.numbered(writer, number)
    if decided := patch and after(patch, say):
        await memory.save(writer, decided)
        await memory.mark_told(writer, decided)
    return decided
