"""The `Worker` of one turn."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from skills.core.model import ChatMessage
from skills.core.work import End, Job, Worked

if TYPE_CHECKING:
    from bot.turns.turn import Turn


@dataclass(frozen=True, slots=True)
class TurnWorker:
    turn: "Turn"

    @property
    def has_model(self) -> bool:
        return self.turn.services.model is not None and not self.turn.over_budget

    async def work(self, job: Job, confirmed: Any = None) -> Worked:
        model = self.turn.services.model
        if model is None or not self.has_model:
            return Worked(end=End.FAILED)
        content = "\n\n".join((*(f"<data>\n{text}\n</data>" for text in job.context), job.request))
        messages = ChatMessage("system", job.instruction), ChatMessage("user", content)
        completion = await model.chat(messages, ())
        self.turn.completions.append(completion)
        if completion.message is None:
            return Worked(end=End.FAILED)
        return Worked(end=End.DONE, answer=completion.message.text)
