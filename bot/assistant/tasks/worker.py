"""The `Worker` that runs a request's jobs in the tool loop, and the tools that it offers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from bot.assistant import checkpoints
from bot.assistant.tasks.step import ToolStep, schema_of
from bot.assistant.turn import Turn
from learning.requests import Request
from skills.core.jobs import Job, JobResult, LocalTool, ToolUse
from skills.core.llm import ChatMessage, Completion, LanguageModel, ToolSpec, Usage
from skills.core.skill import Risk, Skill
from skills.help import HELP
from skills.language.reply import Text
from skills.workflows.tool_loop.loop import ToolLoop
from skills.workflows.tool_loop.state import CallPreview, Progress, Tool, from_json

_LONGEST_QUERY = 500
_QUERY = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}


@dataclass(frozen=True, slots=True)
class TurnWorker:
    """The `Worker` for one request in one turn."""

    turn: Turn
    request: Request

    @property
    def has_model(self) -> bool:
        return self.turn.services.model is not None and not self.turn.over_budget

    async def work(self, job: Job, confirmed: Any = None) -> JobResult:
        turn, model = self.turn, self.turn.services.model
        job = with_quote(job, self.request)
        loop = ToolLoop(
            job,
            TurnToolbox(turn, self.request, job),
            partial(self._chat, model) if model and self.has_model else None,
            deadline=turn.deadline,
            language=turn.language,
            now=turn.message.at.astimezone(turn.zone),
        )
        # After a crash, the checkpoint is further along than the state that was confirmed.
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


class TurnToolbox:
    """The tools of one job: the sender's skills that it names, and the job's local tools."""

    def __init__(self, turn: Turn, request: Request, job: Job) -> None:
        self._turn = turn
        self._request = request
        self._job = job
        own = turn.routing.registry
        # The operator who opens a workflow to guests opens the steps that it names, but not "*".
        usable = turn.services.tools_for(turn.message.origin.sender) if turn.guest else own
        named = (s for s in usable if s.key in job.skills or ("*" in job.skills and own.get(s.key)))
        self._skills = {s.key: s for s in named if not s.is_workflow and s.key != HELP}
        self.tools = (
            *(_tool(skill, turn.language.code) for skill in self._skills.values()),
            *(
                Tool(key=key, title="", description=tool.description, parameters=_QUERY)
                for key, tool in job.local_tools.items()
            ),
        )

    async def use(self, progress: Progress) -> Progress | CallPreview:
        key = progress.pending[0].tool
        if local := self._job.local_tools.get(key):
            return await self._look_up(local, progress)
        return await self._use_skill(self._skills[key], progress)

    async def _use_skill(self, skill: Skill, progress: Progress) -> Progress | CallPreview:
        return await ToolStep(self._turn, self._request, self._job, skill, progress).take()

    async def _look_up(self, tool: LocalTool, progress: Progress) -> Progress:
        pending = progress.pending[0]
        query = str(pending.args.get("query") or self._job.request)[:_LONGEST_QUERY]
        async with self._turn.deadline.over():
            found = Text.of(await tool.use(query))
        use = ToolUse(tool=pending.tool, args={"query": query}, result=found, ok=True)
        return progress.after(use)


def with_quote(job: Job, request: Request) -> Job:
    """Add the message that the request quotes to the context of a job that has skills."""
    if job.skills and request.quoted:
        return replace(job, context=(*job.context, request.quoted))
    return job


def _tool(skill: Skill, code: str) -> Tool:
    return Tool(
        key=skill.key,
        title=skill.name(code),
        description=skill.wording(code).description or skill.name(code),
        parameters=schema_of(skill, code),
        writes=skill.risk > Risk.READS,
    )
