"""Checks the language model with a request for JSON and a tool call, without any user's text."""

import asyncio
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from bot.config.schema import DEFAULT_MAX_TOKENS, LlmSettings
from bot.llm.dialect import Dialect
from bot.llm.endpoint import Endpoint, Exchange
from bot.llm.errors import EndpointError
from bot.llm.parser import ModelAnswer, first_object
from bot.ops.checks.result import CheckResult, fault, ok, warning
from skills.core.llm import ChatMessage, ToolSpec

CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))
_MAX_SECONDS = 20
_CONTEXT_SECONDS = 3
_LEAST_CONTEXT = 8192
_SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
_TOOL = ToolSpec(
    "look_up",
    "Returns the colour of a thing.",
    {"type": "object", "properties": {"thing": {"type": "string"}}, "required": ["thing"]},
)
_RAISE_CONTEXT = "start Ollama with OLLAMA_CONTEXT_LENGTH=16384"
# Keyed by a part of the error's text. The first match is used.
_ADVICE = {
    "insufficient_quota": "top up the account, or raise its spending limit",
    "invalid_api_key": "check llm.api_key",
    "unsupported_location": "the service is not offered where this server is",
    "tools_unsupported": "choose a model that can call tools",
    "context_length_exceeded": f"lower llm.max_tokens, or {_RAISE_CONTEXT}",
    "reasoning_effort": "set llm.reasoning_effort to a value that the model takes",
    "402": "top up the account",
    "401": "check llm.api_key",
    "403": "check llm.api_key, and that it may use llm.model",
    "429": "check the account's rate limit, or try again later",
    "no connection": "check that the server runs, and llm.base_url",
}
_GENERAL_ADVICE = "check llm.model, and llm.base_url, which mostly ends in /v1"
_CONTAINER_ADVICE = (
    "in a container, localhost is the container itself: put host.docker.internal into"
    " llm.base_url, and let the server listen on an address that containers reach (OLLAMA_HOST)"
)


async def check_model(settings: LlmSettings) -> CheckResult:
    endpoint, seconds = Endpoint(settings), min(settings.timeout, _MAX_SECONDS)
    exchange = Exchange(
        lambda dialect: dialect.request("This is a test.", "Set ok to true.", _SCHEMA),
        Dialect(settings),
    )
    try:
        async with asyncio.timeout(seconds):
            answer = await endpoint.ask(exchange)
        doubts = [
            _answer_doubt(answer) or await _tool_doubt(endpoint, exchange.dialect),
            _thinking_doubt(answer, exchange.dialect),
            await _context_doubt(endpoint),
        ]
    except TimeoutError:
        severity = fault if seconds == settings.timeout else warning
        return severity(
            f"no answer within {seconds:g} s; try again once it is loaded, or a faster one"
        )
    except EndpointError as error:
        return fault(f"the model endpoint failed ({error}); {_advice(error, settings)}")
    finally:
        await endpoint.close()
    if any(doubts):
        return warning(f"{settings.model}: {'. Also, '.join(filter(None, doubts))}")
    return ok(settings.model)


def _advice(error: EndpointError, settings: LlmSettings) -> str:
    local = urlsplit(settings.base_url).hostname in ("localhost", "127.0.0.1", "::1")
    if local and "no connection" in str(error) and any(map(Path.exists, CONTAINER_MARKS)):
        return f"check that the server runs; {_CONTAINER_ADVICE}"
    general = _GENERAL_ADVICE + (", and llm.extra_body" if settings.extra_body else "")
    return next((advice for part, advice in _ADVICE.items() if part in str(error)), general)


def _answer_doubt(answer: ModelAnswer) -> str | None:
    if answer.cut_off or first_object(answer.text) is not None:
        return answer.cut_off
    return "it answers, but not in JSON; choose a more capable model"


def _thinking_doubt(answer: ModelAnswer, dialect: Dialect) -> str | None:
    settings = dialect.settings
    if not dialect.effort:
        return "it rejects llm.reasoning_effort, which is left out; change or remove the key"
    # The test is so easy that it needs fewer thoughts than a real request.
    if answer.has_thoughts and not answer.cut_off and settings.max_tokens <= DEFAULT_MAX_TOKENS:
        return (
            f"it thinks first, which can use up the {settings.max_tokens:,} tokens of an answer;"
            ' set llm.reasoning_effort = "none", or raise llm.max_tokens'
        )
    return None


async def _tool_doubt(endpoint: Endpoint, dialect: Dialect) -> str | None:
    """Have the model call a tool and read the result. Some endpoints refuse only the latter."""
    messages = [ChatMessage("user", "Use the tool to look up the colour of the kite.")]
    exchange = Exchange(lambda dialect: dialect.chat(messages, [_TOOL]), dialect)
    try:
        async with asyncio.timeout(_MAX_SECONDS):
            answer = await endpoint.ask(exchange)
            if answer.cut_off or not answer.calls or answer.calls[0].args is None:
                return answer.cut_off or "it called no tool; choose a more capable model for tasks"
            call = replace(answer.calls[0], id=answer.calls[0].id or "call00001")
            messages += (
                replace(answer.message, calls=(call,)),
                ChatMessage("tool", "green", answers=call.id),
            )
            return (await endpoint.ask(exchange)).cut_off
    except TimeoutError:
        return f"a tool call took over {_MAX_SECONDS} s; choose a faster model for tasks"
    except EndpointError as error:
        step = "a tool's result" if len(messages) > 1 else "a request with tools"
        return f"{step} failed ({error}), so tasks will too; {_advice(error, dialect.settings)}"


async def _context_doubt(endpoint: Endpoint) -> str | None:
    length = await endpoint.ollama_context(_CONTEXT_SECONDS)
    if length is None or length >= _LEAST_CONTEXT:
        return None
    return (
        f"Ollama gives it a context of {length:,} tokens, and silently drops the request from a"
        f" longer task; {_RAISE_CONTEXT}"
    )
