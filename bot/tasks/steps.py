"""One call of a skill as a tool: the way of any request, but with a commit of its own."""

import asyncio
import hashlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from bot import changes
from bot.storage.database import StorageUnavailableError
from bot.tasks import arguments, checkpoints
from bot.turns import preparing
from learning import requests
from learning.requests import Ground, Reason, Request, Via, new_id
from skills.core.reply import Text
from skills.core.skill import Ask, Preview, Result, Risk, Skill
from skills.core.storage import Writer
from skills.core.text import fold
from skills.core.work import Job, ToolUse
from skills.workflows.loop.progress import Progress, Shown
from skills.workflows.loop.watch import HaltedError

if TYPE_CHECKING:
    from bot.turns.turn import Turn

log = logging.getLogger(__name__)

OUTSIDE_SECONDS = 60

_Outcome = Result | Preview | Ask


@dataclass(slots=True)
class Step:
    turn: "Turn"
    task: Request
    job: Job
    skill: Skill
    progress: Progress
    _request: Request = field(init=False)
    _args: dict[str, Any] = field(init=False, default_factory=dict)
    _signatures: tuple[str, ...] = field(init=False, default=())

    def __post_init__(self) -> None:
        # An id of its own, since a skill hides from a request what that request wrote.
        self._request = Request(
            id=new_id(),
            sender=self.task.sender,
            text="",
            at=self.turn.message.at,
            own_words=False,
            reason=Reason(Via.LLM, Ground.STEPS),
            skill=self.skill.key,
        )

    async def take(self) -> Progress | Shown:
        pending = self.progress.pending[0]
        if pending.begun:
            self._signatures = pending.begun
            return await self._commit(self._failure("run.outcome_unknown"), acted=True)
        outcome = await self._attempt()
        if outcome is None:
            return self.progress.after_repeat()
        if isinstance(outcome, Preview):
            return Shown(text=outcome.text, args=self._request.args, state=outcome.state)
        if isinstance(outcome, Ask):
            question = outcome.text or self._question_for(outcome.argument)
            outcome = Result(question, failed=True, display=outcome.display)
        return await self._commit(outcome, acted=bool(self.progress.pending[0].begun))

    async def _attempt(self) -> _Outcome | None:
        """None for a write that this request has made already."""
        shown = self.progress.pending[0].shown
        try:
            async with self.turn.watch.over():
                obstacle = await self._prepare(shown)
                if self._is_repeat():
                    return None
                if obstacle:
                    return obstacle
                if self.skill.risk is Risk.DESTROYS and shown is None:
                    return await preparing.preview(self.turn, self.skill, self._request)
                if not self.skill.acts_outside:
                    return await self._run(shown)
            return await self._run_outside(shown)
        except arguments.BadValueError as error:
            return self._failure("tasks.bad_value", name=error.argument)
        except (HaltedError, StorageUnavailableError):
            raise
        except Exception:
            log.exception("The skill %s failed", self.skill.key)
            begun = self.progress.pending[0].begun
            return self._failure("run.outcome_unknown" if begun else "tasks.tool_failed")

    async def _prepare(self, shown: Shown | None) -> Ask | Result | None:
        pending, obstacle = self.progress.pending[0], None
        if pending.call:
            self._args = arguments.declared(self.skill, pending.args)
            text, args = arguments.as_request(self.skill, self._args, self.turn.zone)
            request = replace(self._request, text=text, args=args)
        else:
            prefixed = self.turn.routing.catalogue.by_prefix(self.job.request)
            text = prefixed.rest if prefixed else self.job.request
            request = replace(self._request, text=text, quoted=self.task.quoted)
        if shown:
            request = replace(request, args=shown.args)
        else:
            request, obstacle = await preparing.understood(self.turn, self.skill, request)
        self._request = request
        self._args = self._args or request.shown_args
        # As given and as understood: "um 9" is "09:00", and "eine Stunde später" moves on.
        self._signatures = self._signature(self._args), self._signature(request.args)
        return obstacle

    def _signature(self, args: Mapping[str, object]) -> str:
        values = sorted((name, fold(" ".join(str(value).split()))) for name, value in args.items())
        return hashlib.sha256(repr((self.skill.key, values)).encode()).hexdigest()[:16]

    def _is_repeat(self) -> bool:
        written = {*self.task.written, *self.turn.committed.signatures}
        return not written.isdisjoint(self._signatures)

    async def _run(self, shown: Shown | None) -> _Outcome:
        return await self.skill.run(self.turn.call(self._request, shown.state if shown else None))

    async def _run_outside(self, shown: Shown | None) -> _Outcome:
        """Journalled first. Not even a stop cuts it short, or its outcome would be unknown."""
        begun = self.progress.with_next(replace(self.progress.pending[0], begun=self._signatures))
        async with self.turn.services.database.transaction() as writer:
            await checkpoints.save(writer, self.turn.message, self.job.key, begun)
        self.progress = self.turn.committed.jobs[self.job.key] = begun
        async with asyncio.timeout(OUTSIDE_SECONDS):
            return await self._run(shown)

    async def _commit(self, result: Result, *, acted: bool) -> Progress:
        wrote = acted or result.write is not None
        use = ToolUse(
            tool=self.skill.key,
            args=self._args,
            result=result.text,
            ok=not result.failed,
            wrote=wrote,
        )
        progress = self.progress.after(use, self._signatures if wrote else ())
        if wrote or result.record or result.display:
            await self._store(result, use, progress, acted=acted)
        return progress

    async def _store(
        self, result: Result, use: ToolUse, progress: Progress, *, acted: bool
    ) -> None:
        turn = self.turn
        if acted:
            # It has happened, even if the commit fails.
            turn.committed.jobs[self.job.key] = progress
        async with turn.services.database.transaction() as writer:
            await self._write(writer, result, wrote=use.wrote)
            await checkpoints.save(writer, turn.message, self.job.key, progress)
        turn.committed.jobs[self.job.key] = progress

    async def _write(self, writer: Writer, result: Result, *, wrote: bool) -> None:
        chat, request = self.turn.message.chat, replace(self._request, ran=self.skill.key)
        if wrote:
            state = await result.write(writer) if result.write else None
            await requests.save(writer, chat, request)
            await changes.record(writer, chat, request, state, None)
        if result.record:
            await result.record(writer)
        if result.display:
            # The next call may pick by a number of this listing.
            await self.turn.keep_display(writer, new_id(), result.display)

    def _question_for(self, argument: str) -> Text:
        asked = self.skill.wording(self.turn.language.code).questions.get(argument)
        return Text.of(asked) if asked else self.turn.say("run.value", name=argument)

    def _failure(self, key: str, **values: object) -> Result:
        name = self.turn.skill_name(self.skill.key)
        return Result(self.turn.say(key, skill=name, **values), failed=True)
