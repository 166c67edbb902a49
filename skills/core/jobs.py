"""The types with which a workflow has a job done by tools and the language model."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

from skills.language.reply import Text


class FinishCheck(StrEnum):
    """The setting for when a job is checked for completeness before it ends."""

    ALWAYS = "always"
    EVIDENCE = "evidence"
    OFF = "off"


@dataclass(frozen=True, slots=True)
class LocalTool:
    """A read-only tool that takes one text argument, `query`."""

    description: str
    use: Callable[[str], Awaitable[str]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """A request for the worker, with its instruction, tools and limits."""

    key: str
    """Tells the jobs of one request apart. It is the same again after a crash."""
    request: str
    instruction: str = ""
    """Without one, or without a model, only the required tools run."""
    context: tuple[str, ...] = ()
    """What earlier steps found. It is data, like a tool's result."""
    skills: tuple[str, ...] = ()
    """Keys, or `*` for all. Only those that the sender may use count."""
    local_tools: Mapping[str, LocalTool] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    """The keys of those among `skills` that must be run."""
    finish_check: FinishCheck = FinishCheck.EVIDENCE
    max_repeats: int = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolUse:
    """One tool call of a job, with its result."""

    tool: str
    args: dict[str, Any]
    result: Text
    ok: bool
    wrote: bool = False


class End(StrEnum):
    """How a job ended."""

    DONE = "done"
    PAUSED = "paused"
    """Waiting for the sender's confirmation, or for a value."""
    LIMIT = "limit"
    """A limit on rounds, repeats, time or tokens was reached with work still undone."""
    STOPPED = "stopped"
    FAILED = "failed"


@dataclass(frozen=True, slots=True, kw_only=True)
class JobResult:
    """The outcome of a job: how it ended, the model's answer and the tool calls made."""

    end: End
    answer: str = ""
    """The model's final answer, not yet checked."""
    uses: tuple[ToolUse, ...] = ()
    """All of the job's tool calls so far. Their writes are committed."""
    undone: Text = field(default_factory=Text)
    """What was not done, and why, in the sender's language."""
    preview: Text = field(default_factory=Text)
    """When paused: exactly what will happen, or the question for a value."""
    asks: bool = False
    """Whether it is paused for a value."""
    state: Any = None
    """When paused: JSON data to resume from."""


class Worker(Protocol):
    """The service that carries out jobs."""

    @property
    def has_model(self) -> bool: ...

    async def work(self, job: Job, confirmed: Any = None) -> JobResult:
        """Run the job, or resume it.

        `confirmed` is the state of a paused job, passed once the sender has agreed to its preview.
        """
