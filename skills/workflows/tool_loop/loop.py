"""The tool loop, and the transcript of its exchange with the model."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from skills.core.jobs import End, FinishCheck, Job, JobResult
from skills.core.llm import ChatMessage, Completion, ToolSpec
from skills.language.locale import Locale
from skills.language.reply import Text
from skills.workflows.tool_loop import finish_check, prompts
from skills.workflows.tool_loop.deadline import Deadline, HaltedError
from skills.workflows.tool_loop.finish_check import Gap, ToolResults
from skills.workflows.tool_loop.state import (
    CallPreview,
    PendingCall,
    Progress,
    Tool,
    Toolbox,
    specs_of,
)

MOST_ROUNDS = 12
"""How many answers with tool calls a job may take. The finish check counts those without."""
MOST_CALLS = 10
"""How many tool calls of one answer are run."""
MOST_TOKENS = 60_000
Chat = Callable[[Sequence[ChatMessage], Sequence[ToolSpec]], Awaitable[Completion]]


class ToolLoop:
    """Runs one job: tools and the model in turn, until it is done, paused or at a limit."""

    def __init__(
        self,
        job: Job,
        toolbox: Toolbox,
        chat: Chat | None,
        *,
        deadline: Deadline,
        language: Locale,
        now: datetime,
    ) -> None:
        self._job = job
        self._toolbox = toolbox
        self._chat = chat if job.instruction else None
        self._deadline = deadline
        self._language = language
        self._now = now
        self._tools = {tool.key: tool for tool in toolbox.tools}
        self._transcript = Transcript(toolbox.tools)
        self._progress = Progress()
        self._last_answer = ""

    async def run(self, resumed: Progress | None = None) -> JobResult:
        self._progress = resumed or self._fresh()
        needed = {*self._job.required, *(pending.tool for pending in self._progress.pending)}
        if not needed <= self._tools.keys():
            return self._unfinished(End.FAILED, "not_allowed")
        try:
            while (worked := await self._advance()) is None:
                self._deadline.check()
        except HaltedError:
            if self._deadline.stopped:
                return self._unfinished(End.STOPPED, "stopped")
            return self._unfinished(End.LIMIT, "out_of_time")
        return worked

    def _fresh(self) -> Progress:
        required = (self._tools[key] for key in self._job.required if key in self._tools)
        in_code = (tool for tool in required if not (self._chat and tool.writes))
        return Progress(pending=tuple(PendingCall(tool=tool.key) for tool in in_code))

    async def _advance(self) -> JobResult | None:
        progress = self._progress
        # With no model to judge a failure, the later steps must not build on it.
        if self._chat is None and any(not use.ok for use in progress.uses if not progress.rounds):
            return self._unfinished(End.FAILED, "step_failed")
        if progress.pending:
            return await self._use_tool()
        if self._chat is None:
            if progress.rounds or (self._job.instruction and not self._job.required):
                return self._unfinished(End.FAILED, "no_model")
            return JobResult(end=End.DONE, uses=progress.uses)
        if progress.tokens >= MOST_TOKENS:
            return self._unfinished(End.LIMIT, "out_of_tokens")
        return await self._ask(self._chat)

    async def _use_tool(self) -> JobResult | None:
        progress = self._progress
        outcome = await self._toolbox.use(progress)
        if not isinstance(outcome, CallPreview):
            self._progress = outcome
            return None
        state = progress.with_next(replace(progress.pending[0], shown=outcome)).as_json()
        return JobResult(
            end=End.PAUSED,
            uses=progress.uses,
            preview=outcome.text,
            asks=bool(outcome.missing),
            state=state,
        )

    async def _ask(self, chat: Chat) -> JobResult | None:
        progress = self._progress
        opening = prompts.opening(self._job, progress.found, self._now)
        async with self._deadline.over():
            messages = (*opening, *self._transcript.messages(progress))
            completion = await chat(messages, self._transcript.specs)
        self._progress = replace(progress, tokens=progress.tokens + completion.usage.charged)
        message = completion.message
        if message is None:
            return self._unfinished(End.FAILED, "model_failed")
        if not (message.calls and self._tools):
            return self._check(message)
        if progress.rounds >= MOST_ROUNDS:
            return self._unfinished(End.LIMIT, "out_of_rounds")
        self._progress = self._transcript.with_calls(self._progress, message)
        return None

    def _check(self, message: ChatMessage) -> JobResult | None:
        job, progress, text = self._job, self._progress, message.text
        # A model that is nudged after every answer may have nothing to add to its last.
        answer = text or (self._last_answer if job.finish_check is FinishCheck.ALWAYS else "")
        self._last_answer = answer
        gaps = self._tool_results().gaps(answer) if finish_check.applies_to(job) else []
        if nudged := finish_check.nudged(job, progress, gaps):
            self._progress = nudged
            nudge = prompts.nudge(dict.fromkeys(gap.told for gap in gaps))
            self._transcript.aside(len(progress.history), message, nudge)
            return None
        if gaps:
            return replace(self._unfinished(End.LIMIT, "gave_up", gaps), answer=answer)
        return JobResult(end=End.DONE, answer=answer, uses=progress.uses)

    def _tool_results(self) -> ToolResults:
        return ToolResults(self._job, self._toolbox.tools, self._progress.uses)

    def _unfinished(self, end: End, reason: str, gaps: Sequence[Gap] = ()) -> JobResult:
        say, progress = self._language.say, self._progress
        tools = (
            *(self._tools.get(pending.tool) for pending in progress.pending),
            *(gap.tool for gap in (*self._tool_results().skipped(), *gaps)),
        )
        titles = ", ".join(dict.fromkeys(tool.title for tool in tools if tool and tool.title))
        parts = (
            say(f"tasks.{reason}"),
            say("tasks.missing", steps=titles) if titles else "",
            say("tasks.rest_undone") if self._job.skills else "",
        )
        return JobResult(end=end, uses=progress.uses, undone=Text.join(parts, " "))


class Transcript:
    """Converts between the stored history and the messages that an endpoint gets and gives."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self._specs = specs_of(tools)
        self.specs = tuple(self._specs.values())
        # Results name a tool by its key, so a model may do so too.
        self._keys = {name: key for key, spec in self._specs.items() for name in (key, spec.name)}
        self._asides: defaultdict[int, list[ChatMessage]] = defaultdict(list)
        """The unstored messages, by their position in the history."""

    def messages(self, progress: Progress) -> Iterator[ChatMessage]:
        for position, message in enumerate(progress.history):
            yield from self._asides[position]
            yield message
        yield from self._asides[len(progress.history)]

    def aside(self, position: int, answer: ChatMessage, reply: str) -> None:
        """Adds an exchange, such as a nudge, that the model sees but that is never stored."""
        # Some endpoints refuse an empty message, and some a user message after a tool result.
        self._asides[position] += (
            replace(answer, text=answer.text or "…", calls=()),
            ChatMessage("user", reply),
        )

    def with_calls(self, progress: Progress, message: ChatMessage) -> Progress:
        """The progress with the message's valid tool calls pending.

        Of the other calls, the model is only told that they were not run.
        """
        taken = {earlier.answers for earlier in progress.history} | {""}
        calls, pending = [], []
        for call in message.calls[:MOST_CALLS]:
            if call.args is None or (key := self._keys.get(call.name)) is None:
                continue
            name = f"call{len(taken):05}" if call.id in taken else call.id
            taken.add(name)
            calls.append(replace(call, name=self._specs[key].name, id=name))
            pending.append(PendingCall(tool=key, args=call.args, call=name))
        history = progress.history + ((replace(message, calls=tuple(calls)),) if calls else ())
        if len(calls) < len(message.calls):
            blank = ChatMessage("assistant", "", extra={} if calls else message.extra)
            self.aside(len(history) + len(calls), blank, prompts.NOT_RUN)
        return replace(
            progress, history=history, pending=tuple(pending), rounds=progress.rounds + 1
        )
