"""Builds a request in the form that an endpoint accepts, and sends it through the OpenAI SDK.

The SDK's own retries, time limits and environment variables are not used.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

import openai

from bot.config.schema import LlmSettings
from bot.llm import errors
from bot.llm.errors import EndpointError, ErrorKind
from bot.llm.parser import ModelAnswer, read_answer
from skills.core.llm import ChatMessage, ToolCall, ToolSpec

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
    """The optional request parameters that one endpoint accepts."""

    temperature: bool = True
    limit: Literal["max_tokens", "max_completion_tokens"] | None = "max_tokens"
    format: Literal["json_schema", "json_object"] | None = "json_schema"

    def request(self, instructions: str, content: str, schema: Mapping[str, Any]) -> dict[str, Any]:
        """Return the body of a request for one JSON object."""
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
        """Return the body of a chat request.

        It omits `tool_choice`, which some endpoints reject.
        """
        body: dict[str, Any] = {"messages": [_message(message) for message in messages]}
        if self.temperature:
            body["temperature"] = 0
        if self.limit:
            body[self.limit] = MAX_TOKENS
        if tools:
            body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in tools]
        return body

    def plainer(self, complaint: str) -> Self | None:
        """Return a dialect that replaces or drops the first parameter complained of, or None."""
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


class _Sdk(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # The SDK's own would carry OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS,
        # which are meant for another service than the one configured here.
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": self.user_agent,
        }


class Endpoint:
    """One OpenAI-compatible chat completions endpoint."""

    def __init__(self, settings: LlmSettings) -> None:
        key = settings.api_key.get_secret_value() if settings.api_key else None
        self._model = settings.model
        self._authorization: str | openai.Omit = f"Bearer {key}" if key else openai.omit
        # Given no keys, the SDK would take them from the environment.
        self._sdk = _Sdk(
            base_url=settings.base_url,
            api_key=key or "unused",
            admin_api_key="",
            max_retries=0,
            timeout=None,
        )

    async def ask(self, request: Mapping[str, Any]) -> ModelAnswer:
        """Send one request, or raise `EndpointError`. The caller sets the deadline."""
        try:
            body = await self._sdk.post(
                "/chat/completions",
                cast_to=bytes,
                body={"model": self._model, **request},
                options={"headers": {"Authorization": self._authorization}},
            )
        except openai.APIStatusError as error:
            retry_after = error.response.headers.get("Retry-After")
            raise errors.from_status(error.status_code, error.body, retry_after) from None
        except openai.APIConnectionError as error:
            cause = type(error.__cause__ or error).__name__
            raise EndpointError(ErrorKind.TRANSIENT, f"no connection ({cause})") from None
        return read_answer(body)

    async def close(self) -> None:
        await self._sdk.close()
