"""The `Worker` of one turn."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from skills.core.work import Job, Worked

if TYPE_CHECKING:
    from bot.turns.turn import Turn


@dataclass(frozen=True, slots=True)
class TurnWorker:
    turn: "Turn"

    @property
    def has_model(self) -> bool:
        return False

    async def work(self, job: Job, confirmed: Any = None) -> Worked:
        raise NotImplementedError
