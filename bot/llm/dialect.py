"""Builds a request in the form that an endpoint accepts, and adapts that form to its errors."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from bot.config.schema import LlmSettings
from skills.core.llm import ChatMessage, ToolCall, ToolSpec

MESSAGE_FIELDS = frozenset({"role", "content", "tool_calls", "tool_call_id"})
CALL_FIELDS = frozenset({"id", "type", "function", "index"})
"""The standard fields of a message and of a tool call. Any other is the endpoint's own."""

_PARAMETER = re.compile(
    r"(?P<temperature>temperature)"
    r"|(?P<limit>max_(?:completion_)?tokens)"
    r"|(?P<format>response[_ ]format|json_schema|json_object)"
    r"|(?P<tools>set reasoning_effort to .none)"
    r"|(?P<effort>reasoning[_ ]effort|think value|not support thinking)"
    r"|(?P<reasoning>reasoning_content.{0,40}(?:passed back|missing)|missing .reasoning_content)"
    r"|(?P<signature>missing a thought_signature)",
    re.IGNORECASE,
)
_UNKNOWN_FIELD = re.compile(r"unsupported|not permitted|unknown|unrecognized", re.IGNORECASE)
# Google's documented value for a call that has no signature.
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


@dataclass(frozen=True, slots=True)
class Dialect:
    """The optional parts of a request that one endpoint accepts or demands."""

    settings: LlmSettings
    temperature: bool = True
    limit: Literal["max_tokens", "max_completion_tokens"] | None = "max_tokens"
    format: Literal["json_schema", "json_object"] | None = "json_schema"
    effort: bool = True
    """Whether the configured `reasoning_effort` is sent."""
    reasons_with_tools: bool = True
    needs_reasoning: bool = False
    """Whether an assistant message that came without `reasoning_content` gets a blank one."""
    needs_signature: bool = False
    """Whether a message's first tool call gets a placeholder if it has no thought signature."""
    omitted: frozenset[str] = frozenset()
    """The extra fields of messages and tool calls that the endpoint does not take back."""

    def request(self, instructions: str, content: str, schema: Mapping[str, Any]) -> dict[str, Any]:
        """Return the body of a request for one JSON object."""
        # Many endpoints accept a schema and then ignore it, so the prompt holds it too.
        system = (
            f"{instructions}\n\nAnswer with one JSON object and nothing else. Its JSON Schema:\n"
            + json.dumps(dict(schema), ensure_ascii=False, separators=(",", ":"))
        )
        body: dict[str, Any] = {}
        if self.format:
            body["response_format"] = {"type": self.format}
        if self.format == "json_schema":
            body["response_format"]["json_schema"] = {"name": "answer", "schema": dict(schema)}
        return body | self.chat((ChatMessage("system", system), ChatMessage("user", content)), ())

    def chat(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec]) -> dict[str, Any]:
        """Return the body of a chat request.

        It omits `tool_choice`, which some endpoints reject.
        """
        body: dict[str, Any] = {
            "model": self.settings.model,
            "messages": [self._message(message) for message in messages],
        }
        if self.temperature:
            body["temperature"] = 0
        if self.limit:
            body[self.limit] = self.settings.max_tokens
        if tools and not self.reasons_with_tools:
            body["reasoning_effort"] = "none"
        elif self.effort and self.settings.reasoning_effort:
            body["reasoning_effort"] = self.settings.reasoning_effort
        if tools:
            body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in tools]
        return body | self.settings.extra_body

    def adapted(self, complaint: str, request: Mapping[str, Any]) -> Self | None:
        """Return a dialect that mends the first thing complained of, or None.

        No change is ever taken back, so adapting again and again ends.
        """
        named = [match.lastgroup for match in _PARAMETER.finditer(complaint)]
        # The error that asks for "none" with tools names the parameter too.
        drop_effort = "reasoning_effort" in request and "tools" not in named
        changes: dict[str | None, dict[str, Any]] = {
            "temperature": {"temperature": False},
            "limit": {"limit": "max_completion_tokens" if self.limit == "max_tokens" else None},
            "format": {"format": "json_object" if self.format == "json_schema" else None},
            "tools": {"reasons_with_tools": False},
            "effort": {"effort": False} if drop_effort else {},
            "reasoning": {"needs_reasoning": True},
            "signature": {"needs_signature": True},
        }
        options = [replace(self, **changes[name]) for name in named]
        if _UNKNOWN_FIELD.search(complaint):
            refused = set(_extra_fields(request)).intersection(re.findall(r"\w+", complaint))
            options.append(replace(self, omitted=self.omitted | refused))
        return next((option for option in options if option != self), None)

    def _message(self, message: ChatMessage) -> dict[str, Any]:
        fields = self._taken(message.extra) | {"role": message.role, "content": message.text}
        if self.needs_reasoning and message.role == "assistant":
            fields.setdefault("reasoning_content", " ")
        if message.calls:
            fields["tool_calls"] = calls = [self._call(call) for call in message.calls]
            if self.needs_signature:
                calls[0].setdefault("extra_content", _NO_SIGNATURE)
        if message.answers:
            fields["tool_call_id"] = message.answers
        return fields

    def _call(self, call: ToolCall) -> dict[str, Any]:
        function = {"name": call.name, "arguments": json.dumps(call.args, ensure_ascii=False)}
        return self._taken(call.extra) | {"id": call.id, "type": "function", "function": function}

    def _taken(self, extra: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in extra.items() if name not in self.omitted}


def _extra_fields(request: Mapping[str, Any]) -> Iterator[str]:
    for message in request["messages"]:
        yield from message.keys() - MESSAGE_FIELDS
        for call in message.get("tool_calls", ()):
            yield from call.keys() - CALL_FIELDS
