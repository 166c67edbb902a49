"""The `Worker` for replays: it uses the real tool loop and skills, but writes and sends nothing.

A built-in skill only returns its write, so it really runs and the write is dropped. Any other skill
may reach outside, and is played from the case's recording.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from bot.assistant.assistant import Assistant
from bot.assistant.tasks.step import BadValueError, ToolStep, parse_arguments
from bot.assistant.tasks.worker import TurnToolbox, with_quote
from bot.assistant.turn import Turn
from bot.people import groups
from learning.repair.cases import Case
from learning.repair.replay import NotRecordedError
from learning.requests import Request, request_from
from skills.core.jobs import Job, JobResult, ToolUse
from skills.core.message import Message
from skills.core.skill import Ask, Preview, Result, Risk, Skill
from skills.core.storage import Reader
from skills.language.reply import Text
from skills.workflows.tool_loop.loop import Chat, ToolLoop
from skills.workflows.tool_loop.state import CallPreview, Progress, from_json

_NOBODY = "repair:nobody"
"""The sender and chat of generated cases. No data is stored under it."""


@dataclass(frozen=True, slots=True)
class DryRun:
    """Makes the workers for one repair round's replays, and caches their skills' results."""

    assistant: Assistant
    database: Reader
    built_in: Collection[str]
    began: datetime = field(default_factory=lambda: datetime.now(UTC))
    results: dict[tuple[Case, str], Result | Preview | Ask] = field(default_factory=dict)
    """The result of each call. It is made only once, so that every candidate sees the same data."""

    def worker_for(self, case: Case, chat: Chat | None) -> "_DryWorker":
        return _DryWorker(self, case, chat)

    async def turn_of(self, case: Case) -> Turn:
        message = Message(sender=_NOBODY, chat=_NOBODY, text=case.request, at=self.began)
        if run := case.run:
            is_group = await groups.is_group(self.database, run.chat)
            at = datetime.fromtimestamp(run.at, UTC)
            message = replace(
                message, sender=run.sender, chat=run.chat, thread=run.thread, at=at, group=is_group
            )
        return await self.assistant.begin(message)


@dataclass(slots=True)
class _DryWorker:
    dry_run: DryRun
    case: Case
    chat: Chat | None

    @property
    def has_model(self) -> bool:
        return self.chat is not None

    async def work(self, job: Job, confirmed: Any = None) -> JobResult:
        turn = await self.dry_run.turn_of(self.case)
        run = self.case.run
        stored = await turn.own_request(run.request) if run else None
        request = replace(request_from(turn.message), quoted=stored.quoted if stored else None)
        job = with_quote(job, request)
        loop = ToolLoop(
            job,
            _DryToolbox(turn, request, job, self),
            self.chat,
            deadline=turn.deadline,
            language=turn.language,
            now=turn.message.at.astimezone(turn.zone),
        )
        return await loop.run(None if confirmed is None else from_json(confirmed))


class _DryToolbox(TurnToolbox):
    def __init__(self, turn: Turn, request: Request, job: Job, worker: _DryWorker) -> None:
        super().__init__(turn, request, job)
        self._worker = worker

    async def _use_skill(self, skill: Skill, progress: Progress) -> Progress | CallPreview:
        if skill.key in self._worker.dry_run.built_in:
            step = _DryStep(self._turn, self._request, self._job, skill, progress, self._worker)
            return await step.take()
        pending = progress.pending[0]
        if skill.risk is Risk.DESTROYS and pending.shown is None:
            return CallPreview(text=Text.of(skill.key), args={})
        try:
            args = parse_arguments(skill, pending.args)
        except BadValueError:
            raise NotRecordedError from None
        for use in self._worker.case.recordings:
            # Without a model's call, the arguments follow from the request, which is the same.
            if use.tool == skill.key and (not pending.call or use.args == args):
                return progress.after(use)
        raise NotRecordedError


@dataclass(slots=True)
class _DryStep(ToolStep):
    worker: _DryWorker

    async def _run(self, shown: CallPreview | None) -> Result | Preview | Ask:
        results = self.worker.dry_run.results
        key = (self.worker.case, repr((self.skill.key, self._request.args, bool(shown))))
        if key not in results:
            results[key] = await ToolStep._run(self, shown)
        return results[key]

    async def _store(
        self, result: Result, use: ToolUse, progress: Progress, *, acted: bool
    ) -> None:
        """Keep the progress in memory only, so that a repeated write is still recognised."""
        self.turn.committed.jobs[self.job.key] = progress
