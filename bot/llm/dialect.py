"""The request, in the form that one endpoint accepts."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

from skills.core.model import ChatMessage, ToolCall, ToolSpec

# The answer is short, but a reasoning model's thoughts count too.
MAX_TOKENS = 1024

_PARAMETER = re.compile(
    r"(?P<temperature>temperature)"
    r"|(?P<limit>max_(?:completion_)?tokens)"
    r"|(?P<format>response[_ ]format|json_schema|json_object)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Dialect:
    temperature: bool = True
    limit: Literal["max_tokens", "max_completion_tokens"] | None = "max_tokens"
    format: Literal["json_schema", "json_object"] | None = "json_schema"

    def request(self, instructions: str, content: str, schema: Mapping[str, Any]) -> dict[str, Any]:
        # Many endpoints accept a schema and then ignore it, so the prompt holds it too.
        system = (
            f"{instructions}\n\nAnswer with one JSON object and nothing else. Its JSON Schema:\n"
            + json.dumps(dict(schema), ensure_ascii=False, separators=(",", ":"))
        )
        body = self.chat((ChatMessage("system", system), ChatMessage("user", content)), ())
        if self.format:
            body["response_format"] = {"type": self.format}
        if self.format == "json_schema":
            body["response_format"]["json_schema"] = {"name": "answer", "schema": dict(schema)}
        return body

    def chat(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec]) -> dict[str, Any]:
        """Without `tool_choice`, which not every endpoint takes."""
        body: dict[str, Any] = {"messages": [_message(message) for message in messages]}
        if self.temperature:
            body["temperature"] = 0
        if self.limit:
            body[self.limit] = MAX_TOKENS
        if tools:
            body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in tools]
        return body

    def plainer(self, complaint: str) -> Self | None:
        """One step back on the first parameter complained of; None if there is no such step."""
        for named in _PARAMETER.finditer(complaint):
            if named["temperature"] and self.temperature:
                return replace(self, temperature=False)
            if named["limit"] and self.limit:
                swap = self.limit == "max_tokens"
                return replace(self, limit="max_completion_tokens" if swap else None)
            if named["format"] and self.format:
                swap = self.format == "json_schema"
                return replace(self, format="json_object" if swap else None)
        return None


def _message(message: ChatMessage) -> dict[str, Any]:
    fields: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.calls:
        fields["tool_calls"] = [_call(call) for call in message.calls]
    if message.answers:
        fields["tool_call_id"] = message.answers
    return fields


def _call(call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json.dumps(call.args, ensure_ascii=False)}
    return {"id": call.id, "type": "function", "function": function}
