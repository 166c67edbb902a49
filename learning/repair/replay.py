"""Replaying a case through the live executor, with the case's own clock and without any write."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, StrEnum, auto
from functools import partial

from learning.repair.cases import Case, place_of
from learning.repair.judge import RunOutcome, judge
from skills.core.jobs import Worker
from skills.core.llm import ChatMessage, Completion, ToolSpec
from skills.knowledge.snapshot import Snapshot
from skills.knowledge.types import Finding, Passage, SearchOutcome
from skills.language.locale import Locale
from skills.workflows.executor import Executor, Pause
from skills.workflows.graph import Workflow
from skills.workflows.tool_loop.loop import Chat
from skills.workflows.traces import Trace


class Doubt(StrEnum):
    """Why a replay is inconclusive."""

    OUTAGE = "outage"
    BUDGET = "budget"
    NOT_RECORDED = "not_recorded"
    NOISY = "noisy"
    FEW_CASES = "few_cases"
    ERROR = "error"


class InconclusiveError(Exception):
    """The replay shows nothing either way."""

    def __init__(self, doubt: Doubt) -> None:
        super().__init__(doubt)
        self.doubt = doubt


class NotRecordedError(InconclusiveError):
    """The replay needs an outside tool, and the case has no recording of its result."""

    def __init__(self) -> None:
        super().__init__(Doubt.NOT_RECORDED)


class ModelUse(Enum):
    """Whether a replay calls the language model."""

    NONE = auto()
    ONCE = auto()
    """A prompt that was sent before gets the same answer, at no cost."""
    AFRESH = auto()
    """Every prompt is sent, even one that was sent before."""


ExecutorOverride = Callable[[Executor, Trace], Executor]
"""Replaces a part of the executor, for the run that fills this trace."""


@dataclass(slots=True, kw_only=True)
class ReplayEnvironment:
    """What replays run against: a snapshot of the folder, dry-run workers and the model."""

    snapshot: Snapshot | None
    escalate: Sequence[str]
    language: Locale
    worker_for: Callable[[Case, Chat | None], Worker]
    chat: Chat | None
    give_way: Callable[[], Awaitable[None]]
    """Waits while messages are being handled, so that they go first."""
    calls: int = 0
    _completions: dict[str, Completion] = field(default_factory=dict)

    async def play(
        self,
        workflow: Workflow,
        case: Case,
        model: ModelUse,
        override: ExecutorOverride | None = None,
    ) -> RunOutcome:
        await self.give_way()
        chat = (
            None if model is ModelUse.NONE else partial(self.ask, afresh=model is ModelUse.AFRESH)
        )
        executor = Executor(
            workflow=workflow,
            worker=self.worker_for(case, chat),
            knowledge=self.snapshot,
            escalate=self.escalate,
            language=self.language,
        )
        trace = Trace(
            workflow=workflow.key,
            version=workflow.version,
            request=case.request,
            question=case.question,
            after=case.after,
            within=case.within,
            today=case.today,
        )
        return await _converse(override(executor, trace) if override else executor, trace, case)

    async def ask(
        self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec], *, afresh: bool = True
    ) -> Completion:
        """Calls the model, or without `afresh` reuses its answer. Raises if it gives none."""
        prompt = repr((messages, tools))
        if not afresh and prompt in self._completions:
            return self._completions[prompt]
        completion = await self.chat(messages, tools) if self.chat else Completion(None)
        self.calls += 1
        if completion.message is None:
            raise InconclusiveError(Doubt.OUTAGE)
        self._completions.setdefault(prompt, completion)
        return completion

    async def passages(self, within: str) -> list[Passage]:
        return await self.snapshot.passages(within) if self.snapshot else []

    async def look_up(
        self, question: str, *, within: str = "", after: str = "", today: date | None = None
    ) -> Finding:
        if self.snapshot is None:
            return Finding(outcome=SearchOutcome.NOTHING, question=question)
        return await self.snapshot.look_up(question, within=within, after=after, today=today)


async def _converse(executor: Executor, trace: Trace, case: Case) -> RunOutcome:
    """Runs the case with a simulated sender.

    The sender confirms everything, gives the recorded replies, and else picks the wanted place.
    """
    replies, confirmations = list(case.replies), 0
    pause = await executor.start(trace)
    while pause:
        reply = None
        if pause.confirms:
            confirmations += 1
        elif replies and not pause.suggests:
            reply = replies.pop(0)
        elif (reply := _pick(pause, trace, case)) is None:
            trace.said.append(pause.text)
            break
        pause = await executor.resume(trace, reply)
    waits = pause is not None
    return judge(trace, executor.workflow, case.wanted, waits=waits, confirmations=confirmations)


def _pick(pause: Pause, trace: Trace, case: Case) -> str | None:
    """The number of the wanted place among the options. Failing that, a suggestion is declined."""
    may_pick = pause.options and (case.takes_suggestion or not pause.suggests)
    offered = trace.finding.matches if trace.finding and may_pick else ()
    numbers = (n for n, match in enumerate(offered, 1) if place_of(match.passage) == case.wanted)
    return next(map(str, numbers), str(pause.options) if pause.suggests else None)
