"""What a workflow needs to have a job done with tools and the language model."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

from skills.language.reply import Text


class FinishCheck(StrEnum):
    ALWAYS = "always"
    EVIDENCE = "evidence"
    OFF = "off"


@dataclass(frozen=True, slots=True)
class LocalTool:
    """One that only reads, and takes one text, `query`."""

    description: str
    use: Callable[[str], Awaitable[str]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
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
    """Among the skills."""
    finish_check: FinishCheck = FinishCheck.EVIDENCE
    max_repeats: int = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolUse:
    tool: str
    args: dict[str, Any]
    result: Text
    ok: bool
    wrote: bool = False


class End(StrEnum):
    DONE = "done"
    PAUSED = "paused"
    """For a confirmation."""
    LIMIT = "limit"
    """Of rounds, repeats, time or tokens, with something still missing."""
    STOPPED = "stopped"
    FAILED = "failed"


@dataclass(frozen=True, slots=True, kw_only=True)
class JobResult:
    end: End
    answer: str = ""
    """The model's last words, which nobody has checked yet."""
    uses: tuple[ToolUse, ...] = ()
    """All of the job's so far. Their writes are committed."""
    undone: Text = field(default_factory=Text)
    """What was not done, and why, in the sender's language."""
    preview: Text = field(default_factory=Text)
    """When paused: exactly what will happen."""
    state: Any = None
    """When paused: JSON data to resume from."""


class Worker(Protocol):
    @property
    def has_model(self) -> bool: ...

    async def work(self, job: Job, confirmed: Any = None) -> JobResult:
        """`confirmed` is the state of a pause, once the sender has agreed to its preview."""
