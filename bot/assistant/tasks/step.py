"""Runs one tool call of a job as a skill, and converts between tool and skill arguments.

A step is prepared and confirmed like any request, but has a commit of its own.
"""

import asyncio
import hashlib
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from typing import Any

from bot.assistant import arguments, checkpoints, journal
from bot.assistant.turn import Turn
from bot.storage.database import StorageUnavailableError
from learning import requests
from learning.requests import Ground, Reason, Request, Via, new_id
from skills.core import copies
from skills.core.call import Value
from skills.core.jobs import Job, ToolUse
from skills.core.skill import Argument, Ask, Preview, Result, Risk, Skill
from skills.core.storage import Writer
from skills.external.parameters import Parameter
from skills.language.locale import DEFAULT_LANGUAGE, load_locale
from skills.language.reply import Text
from skills.language.words import fold
from skills.workflows.tool_loop.deadline import HaltedError
from skills.workflows.tool_loop.state import CallPreview, Progress

log = logging.getLogger(__name__)

OUTSIDE_SECONDS = 60
_Outcome = Result | Preview | Ask
_TYPES = {str: "string", int: "integer", float: "number"}
_HINTS = {
    "reminders.text": "What to remind of, without the time.",
    "reminders.when": 'In the sender\'s words ("morgen um 9", "jeden Montag") or in ISO 8601.',
    "reminders.which": "Words from the reminder's text.",
    "lists.items": "Separated by commas.",
    "lists.list": "The list's name.",
    "notes.text": "The note, in full.",
    "notes.query": "A name, or a word or two from the note.",
}
_TYPED: Mapping[str, str] = load_locale(DEFAULT_LANGUAGE).data["typed"]
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d[\d:.]*(?:Z|[+-][\d:]+)?)?")


class BadValueError(Exception):
    """The model gave a value that the argument cannot take."""

    def __init__(self, argument: str) -> None:
        super().__init__(argument)
        self.argument = argument


@dataclass(slots=True)
class ToolStep:
    """The next pending tool call of a job, run as a skill."""

    turn: Turn
    task: Request
    job: Job
    skill: Skill
    progress: Progress
    _request: Request = field(init=False)
    _reader: copies.AuthorTracker = field(init=False)
    _turn: Turn = field(init=False)
    """The turn as the skill gets it, which reads through `_reader`."""
    _args: dict[str, Any] = field(init=False, default_factory=dict)
    _signatures: tuple[str, ...] = field(init=False, default=())

    def __post_init__(self) -> None:
        self._reader = copies.AuthorTracker(self.turn.services.database)
        self._turn = replace(self.turn, reader=self._reader)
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

    async def take(self) -> Progress | CallPreview:
        """Run the call. Return the new progress, or a preview if the sender is needed first."""
        pending = self.progress.pending[0]
        if pending.begun:
            self._signatures = pending.begun
            return await self._commit(self._failure("run.outcome_unknown"), acted=True)
        outcome = await self._attempt()
        if others := self._reader.authors - {self.task.sender}:
            async with self.turn.services.database.transaction() as writer:
                await copies.record(writer, self.task.id, others)
        if outcome is None:
            return self.progress.after_repeat()
        if isinstance(outcome, Preview):
            return CallPreview(text=outcome.text, args=self._request.args, state=outcome.state)
        if isinstance(outcome, Ask):
            question = outcome.text or self._question_for(outcome.argument)
            if self.skill.key in self.job.required:
                args = {**self._request.args, **outcome.args}
                return CallPreview(text=question, args=args, missing=outcome.argument)
            outcome = Result(question, failed=True, display=outcome.display)
        return await self._commit(outcome, acted=bool(self.progress.pending[0].begun))

    async def _attempt(self) -> _Outcome | None:
        """Return the call's outcome, or None for a write that this request has already made."""
        shown = self.progress.pending[0].shown
        try:
            async with self.turn.deadline.over():
                obstacle = await self._prepare(shown)
                if self._is_repeat():
                    return None
                if obstacle:
                    return obstacle
                if self.skill.risk is Risk.DESTROYS and shown is None:
                    return await arguments.preview(self._turn, self.skill, self._request)
                if not self.skill.acts_outside:
                    return await self._run(shown)
            return await self._run_outside(shown)
        except BadValueError as error:
            return self._failure("tasks.bad_value", name=error.argument)
        except (HaltedError, StorageUnavailableError):
            raise
        except Exception:
            log.exception("The skill %s failed", self.skill.key)
            begun = self.progress.pending[0].begun
            return self._failure("run.outcome_unknown" if begun else "tasks.tool_failed")

    async def _prepare(self, shown: CallPreview | None) -> Ask | Result | None:
        pending, obstacle = self.progress.pending[0], None
        if pending.call:
            self._args = parse_arguments(self.skill, pending.args)
            text, args = as_request(self.skill, self._args, self.turn.zone)
            request = replace(self._request, text=text, args=args)
        else:
            prefixed = self.turn.routing.registry.by_prefix(self.job.request)
            text = prefixed.rest if prefixed else self.job.request
            request = replace(self._request, text=text, quoted=self.task.quoted)
        if shown:
            request = replace(request, args=shown.args)
        else:
            request = replace(request, args=pending.given or request.args)
            request, obstacle = await arguments.collect_arguments(self._turn, self.skill, request)
        self._request = request
        self._args = self._args or request.shown_args
        # Both the given and the parsed arguments identify a repeat: "um 9" and "09:00" parse
        # alike, while "eine Stunde später" parses to a later time at each call.
        self._signatures = self._signature(self._args), self._signature(request.shown_args)
        return obstacle

    def _signature(self, args: Mapping[str, object]) -> str:
        values = sorted((name, fold(" ".join(str(value).split()))) for name, value in args.items())
        return hashlib.sha256(repr((self.skill.key, values)).encode()).hexdigest()[:16]

    def _is_repeat(self) -> bool:
        written = {*self.task.written, *self.turn.committed.signatures}
        return not written.isdisjoint(self._signatures)

    async def _run(self, shown: CallPreview | None) -> _Outcome:
        return await self.skill.run(self._turn.call(self._request, shown.state if shown else None))

    async def _run_outside(self, shown: CallPreview | None) -> _Outcome:
        """Checkpoint the call, then run it.

        A stop does not interrupt it: its outcome would be unknown.
        """
        begun = self.progress.with_next(replace(self.progress.pending[0], begun=self._signatures))
        async with self.turn.services.database.transaction() as writer:
            await checkpoints.save(writer, self.turn.message, self.job.key, begun)
        self.progress = self.turn.committed.jobs[self.job.key] = begun
        async with asyncio.timeout(OUTSIDE_SECONDS):
            return await self._run(shown)

    async def _commit(self, result: Result, *, acted: bool) -> Progress:
        self.turn.notify(result.notifications)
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
            # The outside effect has happened, even if the commit fails.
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
            await journal.record_change(writer, chat, request, state, None)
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


def schema_of(skill: Skill, code: str) -> dict[str, Any]:
    """Return the JSON Schema of the skill's arguments, with hints in the language `code`."""
    family, questions = skill.key.partition(".")[0], skill.wording(code).questions
    properties = {}
    for argument in skill.arguments:
        schema: dict[str, Any] = {"type": _TYPES[argument.kind]}
        if hint := _HINTS.get(f"{family}.{argument.name}") or questions.get(argument.name):
            schema["description"] = hint
        if isinstance(argument, Parameter) and argument.is_date:
            schema["format"] = "date"
        if isinstance(argument, Parameter) and argument.choices:
            schema["enum"] = list(argument.choices)
        properties[argument.name] = schema
    required = [argument.name for argument in skill.arguments if argument.required]
    return {"type": "object", "properties": properties, "required": required}


def parse_arguments(skill: Skill, given: Mapping[str, Any]) -> dict[str, Value]:
    """Parse the given values of the skill's declared arguments, and drop all others.

    Other arguments, such as ids, would bypass the skill's own selection.
    """
    named = (argument for argument in skill.arguments if given.get(argument.name) not in (None, ""))
    return {argument.name: _parsed(argument, given[argument.name]) for argument in named}


def as_request(skill: Skill, args: dict[str, Value], zone: tzinfo) -> tuple[str, dict[str, Value]]:
    """Return a tool call's request text and arguments.

    The text is empty for most skills: they need none, and would only find stray values in it.
    """
    which, when = str(args.get("which", "")), _iso_as_typed(str(args.get("when", "")), zone)
    # With `said`, a value is the answer to a question: no time is read out of the subject.
    match skill.key:
        case "reminders.add":
            return "", args | {"said": "", "when": when}
        case "reminders.move":
            return _TYPED["move"].format(when=when), {"which": which, "said": ""}
        case "reminders.cancel":
            return which, args
    return "", args


def _parsed(argument: Argument, given: object) -> Value:
    if isinstance(given, list) and all(isinstance(item, str) for item in given):
        given = ", ".join(given)
    if isinstance(given, bool) and isinstance(argument, Parameter):
        given = next((label for label, sent in argument.choices.items() if sent is given), None)
    value = argument.parse(given)
    # Dropping it would let a default stand in for what was meant.
    if value is None:
        raise BadValueError(argument.name)
    return value


def _iso_as_typed(when: str, zone: tzinfo) -> str:
    """Rewrite an ISO 8601 time as a sender would type it, so that it passes the same checks."""
    if (iso := _ISO.fullmatch(when)) is None:
        return when
    try:
        moment = datetime.fromisoformat(when)
        local = moment.astimezone(zone) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise BadValueError("when") from None
    return local.strftime(_TYPED["moment" if iso["time"] else "date"])
