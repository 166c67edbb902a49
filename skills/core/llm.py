"""What the lower layers need from a language model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    """Requests sent, retries included."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    estimate: int = field(default=0, compare=False)
    """From the texts' length, for an endpoint that counts nothing."""

    @property
    def charged(self) -> int:
        return self.prompt_tokens + self.completion_tokens or self.estimate


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    description: str
    parameters: Mapping[str, Any]
    """A JSON Schema."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    args: dict[str, Any] | None
    """None if they are not a JSON object."""
    id: str = ""
    """Not every endpoint gives one."""


@dataclass(frozen=True, slots=True)
class ChatMessage:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    answers: str = ""
    """For a tool's result, the id of its call."""


@dataclass(frozen=True, slots=True)
class Completion:
    data: Mapping[str, Any] | None
    """The first JSON object of the answer, not yet validated; None after any failure."""
    usage: Usage = Usage()
    alert: str | None = None
    """A fault that only an admin can mend, such as `HTTP 401`. Set once for each outage."""
    message: ChatMessage | None = None
    """The answer in a chat, without the model's thoughts; None after any failure."""


class LanguageModel(Protocol):
    async def complete_json(
        self, instructions: str, content: str, schema: Mapping[str, Any]
    ) -> Completion:
        """Never raises, and returns within its deadline."""

    async def chat(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec]) -> Completion:
        """Never raises, and returns within its deadline."""
