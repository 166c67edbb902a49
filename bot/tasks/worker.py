"""The `Worker` of one request in one turn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from bot.tasks import checkpoints
from bot.tasks.toolbox import TurnToolbox
from learning.requests import Request
from skills.core.model import ChatMessage, Completion, LanguageModel, ToolSpec, Usage
from skills.core.work import Job, Worked
from skills.workflows.loop.loop import Loop
from skills.workflows.loop.progress import Progress, from_json

if TYPE_CHECKING:
    from bot.turns.turn import Turn


def with_quote(job: Job, request: Request) -> Job:
    if job.skills and request.quoted:
        return replace(job, context=(*job.context, request.quoted))
    return job


@dataclass(frozen=True, slots=True)
class TurnWorker:
    turn: "Turn"
    request: Request

    @property
    def has_model(self) -> bool:
        return self.turn.services.model is not None and not self.turn.over_budget

    async def work(self, job: Job, confirmed: Any = None) -> Worked:
        turn, model = self.turn, self.turn.services.model
        job = with_quote(job, self.request)
        loop = Loop(
            job,
            TurnToolbox(turn, self.request, job),
            partial(self._chat, model) if model and self.has_model else None,
            watch=turn.watch,
            language=turn.language,
            now=turn.message.at.astimezone(turn.zone),
        )
        # After a crash, the yes has been acted on as far as the checkpoint says.
        resumed = await self._checkpoint(job)
        return await loop.run(resumed or (None if confirmed is None else from_json(confirmed)))

    async def _checkpoint(self, job: Job) -> Progress | None:
        turn = self.turn
        if job.skills and (
            saved := await checkpoints.load(turn.services.database, turn.message, job.key)
        ):
            turn.committed.jobs[job.key] = saved
            return saved
        return None

    async def _chat(
        self, model: LanguageModel, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec]
    ) -> Completion:
        # A call that is cut short counts too.
        completion = Completion(None, Usage(calls=1))
        try:
            completion = await model.chat(messages, tools)
        finally:
            self.turn.completions.append(completion)
        return completion
