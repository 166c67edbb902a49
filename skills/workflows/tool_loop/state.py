"""The tools that the loop can call, and a job's progress as checkpoints and pauses store it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from pydantic import TypeAdapter

from skills.core.call import Value
from skills.core.jobs import ToolUse
from skills.core.llm import ChatMessage, ToolSpec
from skills.language.reply import Text
from skills.workflows.tool_loop import prompts

_ILLEGAL = re.compile(r"[^A-Za-z0-9_-]")
# OpenAI takes 64 characters, and a clash needs room for its number.
_LONGEST_NAME = 60


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool:
    """A tool as the loop offers it to the model."""

    key: str
    title: str
    """Its name as the sender is shown it."""
    description: str
    parameters: Mapping[str, Any]
    writes: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class CallPreview:
    """A call as the sender is asked to confirm it, or to complete it."""

    text: Text
    args: dict[str, Value]
    state: Any = None
    missing: str = ""
    """The argument that the text asks for."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PendingCall:
    """A tool call that is yet to be made."""

    tool: str
    args: dict[str, Any] = field(default_factory=dict)
    call: str = ""
    """The id of the model's call. Without one, the tool runs on the request's text."""
    shown: CallPreview | None = None
    """The preview at which the job paused. Only the sender's yes resumes it."""
    given: dict[str, Value] = field(default_factory=dict)
    """The arguments so far, with the value that the sender was asked for."""
    begun: tuple[str, ...] = ()
    """The signatures of an outside effect that may have happened."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Progress:
    """Everything that is needed to resume a job."""

    history: tuple[ChatMessage, ...] = ()
    """The model's calls and their results, without the nudges."""
    found: tuple[str, ...] = ()
    """The results of the required tools that ran without a call from the model."""
    uses: tuple[ToolUse, ...] = ()
    pending: tuple[PendingCall, ...] = ()
    written: tuple[str, ...] = ()
    """The signatures of the job's writes."""
    rounds: int = 0
    tokens: int = 0
    nudges: int = 0
    nudged_at: str = ""
    """The number of successful calls and the gaps at the last nudge, to notice a standstill."""

    def with_next(self, pending: PendingCall) -> "Progress":
        return replace(self, pending=(pending, *self.pending[1:]))

    def with_value(self, reply: str) -> "Progress":
        """The progress once the sender has replied to the next call's question."""
        pending = self.pending[0]
        given = {**pending.shown.args, pending.shown.missing: reply} if pending.shown else {}
        return self.with_next(replace(pending, shown=None, given=given))

    def after(self, use: ToolUse, signatures: tuple[str, ...] = ()) -> "Progress":
        """The progress once the next pending call has been made."""
        done = replace(self, uses=(*self.uses, use), written=(*self.written, *signatures))
        return done._answered(prompts.result(use))

    def after_repeat(self) -> "Progress":
        return self._answered(prompts.REPEATED)

    def as_json(self) -> Any:
        return _JSON.dump_python(self, mode="json", exclude_defaults=True)

    def _answered(self, text: str) -> "Progress":
        call, rest = self.pending[0].call, self.pending[1:]
        if not call:
            return replace(self, found=(*self.found, text), pending=rest)
        result = ChatMessage("tool", text, answers=call)
        return replace(self, history=(*self.history, result), pending=rest)


_JSON = TypeAdapter(Progress)
from_json = _JSON.validate_python


class Toolbox(Protocol):
    """The tools of one job, and the means to call them."""

    @property
    def tools(self) -> Sequence[Tool]: ...

    async def use(self, progress: Progress) -> Progress | CallPreview:
        """Makes the next pending call and commits its write, or has it confirmed first."""


def specs_of(tools: Iterable[Tool]) -> dict[str, ToolSpec]:
    """Each tool's spec by its key, under names that are distinct and that every endpoint takes."""
    specs: dict[str, ToolSpec] = {}
    for number, tool in enumerate(tools):
        name = _ILLEGAL.sub("_", tool.key)[:_LONGEST_NAME]
        if any(spec.name == name for spec in specs.values()):
            name = f"{name}_{number}"
        specs[tool.key] = ToolSpec(name, tool.description, tool.parameters)
    return specs
