"""Parses an endpoint's response into the model's text, tool calls or JSON object."""

import json
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

from bot.llm import errors
from bot.llm.dialect import CALL_FIELDS, MESSAGE_FIELDS
from skills.core.llm import ChatMessage, ToolCall
from skills.language.words import storable

_THINK_TAG_OR_BRACE = re.compile(r"<think>.*?(?:</think>|\Z)|</think>|\{", re.DOTALL)
_THOUGHT = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)
# Each broken object costs time in proportion to the whole text.
_MOST_OBJECTS = 200


@dataclass(frozen=True, slots=True)
class ModelAnswer:
    """The text, tool calls and token counts of one response."""

    text: str
    calls: tuple[ToolCall, ...]
    extra: dict[str, Any]
    finish_reason: object
    prompt_tokens: int
    completion_tokens: int

    @property
    def message(self) -> ChatMessage:
        return ChatMessage("assistant", without_thoughts(self.text), self.calls, extra=self.extra)

    @property
    def has_thoughts(self) -> bool:
        thoughts = self.extra.get("reasoning") or self.extra.get("reasoning_content")
        return bool(thoughts) or "think>" in self.text

    @property
    def cut_off(self) -> str | None:
        """Why the answer is incomplete, with the cure. None if it is complete."""
        if self.finish_reason in ("content_filter", "error"):
            return f"the endpoint stopped the answer ({self.finish_reason})"
        if self.finish_reason != "length":
            return None
        # Some endpoints hide the thoughts, and send nothing at all.
        if self.has_thoughts or not (self.text or self.calls):
            return (
                "thinking used up the answer's tokens;"
                ' set llm.reasoning_effort = "none", or raise llm.max_tokens'
            )
        return "the answer is longer than llm.max_tokens; raise it"


def read_answer(body: bytes) -> ModelAnswer:
    """Parse a response body, checking every field: compatible endpoints omit or retype most."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        document = None
    match document:
        case {"error": error} if error:
            raise errors.from_success(error)
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            return ModelAnswer(
                text=_text(message.get("content")),
                calls=_calls(message.get("tool_calls")),
                extra=_extra(message, MESSAGE_FIELDS),
                finish_reason=choice.get("finish_reason"),
                prompt_tokens=_count(document.get("usage"), "prompt_tokens"),
                completion_tokens=_count(document.get("usage"), "completion_tokens"),
            )
    raise errors.from_success(None)


def without_thoughts(text: str) -> str:
    """Return the text without a reasoning model's `<think>` blocks."""
    # Some chat templates open the block themselves, which leaves a lone closing tag.
    return storable(_THOUGHT.sub("", text).rpartition("</think>")[2]).strip()


def first_object(text: str) -> dict[str, Any] | None:
    """Return the first JSON object after the model's thoughts, whatever text surrounds it.

    If that one is broken the result is None, never an object nested in it. Think tags inside an
    object's strings are the sender's text, which is why they cannot simply be cut out first.
    """
    objects: list[dict[str, Any] | None] = []
    position = tried = 0
    while match := _THINK_TAG_OR_BRACE.search(text, position):
        position = match.end()
        if match[0] == "</think>":
            # Some chat templates open the block themselves: all so far was thought.
            objects.clear()
        elif match[0] == "{":
            if (tried := tried + 1) > _MOST_OBJECTS:
                return None
            found, position = _decode(text, match.start())
            objects.append(found)
    return objects[0] if objects else None


def _decode(text: str, start: int) -> tuple[dict[str, Any] | None, int]:
    try:
        found, end = json.JSONDecoder(strict=False).raw_decode(text, start)
        # Python reads NaN and half an emoji, which could be neither stored nor sent.
        json.dumps(found, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        # Only a closing think tag can still change the result.
        tag = text.find("</think>", start)
        return None, tag if tag >= 0 else len(text)
    return found, end


def _calls(calls: object) -> tuple[ToolCall, ...]:
    return tuple(map(_call, calls)) if isinstance(calls, list) else ()


def _call(call: object) -> ToolCall:
    match call:
        case {"function": {"name": str(name)} as function, **fields}:
            key = fields.get("id")
            key = key if isinstance(key, str) and key.isascii() else ""
            return ToolCall(
                name, _arguments(function.get("arguments")), key, _extra(fields, CALL_FIELDS)
            )
    return ToolCall("", None)


def _extra(fields: Mapping[Any, Any], standard: Set[str]) -> dict[str, Any]:
    """Return the fields that are not standard, or none if they could be neither stored nor sent."""
    extra = {k: v for k, v in fields.items() if k not in standard and v not in (None, [])}
    return _decode(json.dumps(extra), 0)[0] or {}


def _arguments(given: object) -> dict[str, Any] | None:
    """Parse a tool call's arguments, or return None if they are malformed.

    The standard is JSON text, but some endpoints send the object itself, or nothing for `{}`.
    """
    if given is None:
        return {}
    text = (given if isinstance(given, str) else json.dumps(given)).strip() or "{}"
    found, end = _decode(text, 0)
    return found if isinstance(found, dict) and end == len(text) else None


def _text(content: object) -> str:
    match content:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(map(_text, parts))
    return ""


def _count(usage: object, field: str) -> int:
    count = usage.get(field) if isinstance(usage, dict) else None
    return count if isinstance(count, int) and 0 <= count < 2**31 else 0
