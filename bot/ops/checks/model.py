"""Checks the language model with one small request that holds no user's text."""

import asyncio

from bot.config.schema import LlmSettings
from bot.llm.endpoint import Dialect, Endpoint
from bot.llm.errors import EndpointError
from bot.llm.parser import ModelAnswer, first_object
from bot.ops.checks.result import CheckResult, fault, ok, warning

_MAX_SECONDS = 20
_SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
# Keyed by a part of the error's text. The first match is used.
_ADVICE = {
    "insufficient_quota": "top up the account",
    "402": "top up the account",
    "401": "check llm.api_key",
    "403": "check llm.api_key, and that it may use llm.model",
    "429": "check the account's rate limit, or try again later",
    "no connection": "check that the server runs, and llm.base_url",
}
_GENERAL_ADVICE = "check llm.model, and llm.base_url, which mostly ends in /v1"


async def check_model(settings: LlmSettings) -> CheckResult:
    endpoint, seconds = Endpoint(settings), min(settings.timeout, _MAX_SECONDS)
    try:
        async with asyncio.timeout(seconds):
            answer = await _ask(endpoint)
    except TimeoutError:
        severity = fault if seconds == settings.timeout else warning
        return severity(
            f"no answer within {seconds:g} s; try again once it is loaded, or a faster one"
        )
    except EndpointError as error:
        advice = next(
            (advice for part, advice in _ADVICE.items() if part in str(error)), _GENERAL_ADVICE
        )
        return fault(f"the model endpoint failed ({error}); {advice}")
    finally:
        await endpoint.close()
    if answer.cut_off or first_object(answer.text) is None:
        return warning(f"{settings.model} answers, but not in JSON; choose a more capable model")
    return ok(settings.model)


async def _ask(endpoint: Endpoint) -> ModelAnswer:
    """Sends the test request, and sends it again without each option that the server rejects."""
    dialect = Dialect()
    while True:
        try:
            return await endpoint.ask(
                dialect.request("This is a test.", "Set ok to true.", _SCHEMA)
            )
        except EndpointError as error:
            plainer = dialect.plainer(error.complaint)
            if plainer is None:
                raise
            dialect = plainer
