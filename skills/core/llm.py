"""The `LanguageModel` protocol and its request and response types."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol


@dataclass(frozen=True, slots=True)
class Usage:
    """The number of requests and tokens that a completion used."""

    calls: int = 0
    """Requests sent, retries included."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    estimate: int = field(default=0, compare=False)
    """Tokens estimated from the texts' length, for an endpoint that reports no counts."""

    @property
    def charged(self) -> int:
        return self.prompt_tokens + self.completion_tokens or self.estimate


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool as it is described to the model."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    """A JSON Schema."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """The model's request to call a tool."""

    name: str
    args: dict[str, Any] | None
    """None if they are not a JSON object."""
    id: str = ""
    """Not every endpoint gives one."""
    extra: dict[str, Any] = field(default_factory=dict)
    """The endpoint's own fields, such as Gemini's `extra_content`. They go back unchanged."""


@dataclass(frozen=True, slots=True)
class ChatMessage:
    """One message in a chat with the model."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    answers: str = ""
    """For a tool's result, the id of its call."""
    extra: dict[str, Any] = field(default_factory=dict)
    """The endpoint's own fields, such as DeepSeek's `reasoning_content`. They go back unchanged."""


@dataclass(frozen=True, slots=True)
class Completion:
    """The model's response, with its usage and any alert for the admins."""

    data: Mapping[str, Any] | None
    """The first JSON object of the answer, not yet validated; None after any failure."""
    usage: Usage = Usage()
    alert: str | None = None
    """A fault that only an admin can mend, such as `HTTP 401`. Set once for each outage."""
    message: ChatMessage | None = None
    """The answer in a chat, with no thoughts in its text; None after any failure."""


class LanguageModel(Protocol):
    """The interface to a language model."""

    async def complete_json(
        self, instructions: str, content: str, schema: Mapping[str, Any]
    ) -> Completion:
        """Ask for a JSON object. Never raises, and returns within its deadline."""

    async def chat(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec]) -> Completion:
        """Ask for the chat's next message. Never raises, and returns within its deadline."""
