"""The language model, with one small request that holds nobody's text."""

import asyncio

from bot.llm.answers import Answer, first_object
from bot.llm.dialect import Dialect
from bot.llm.endpoint import Endpoint
from bot.llm.faults import EndpointError
from bot.operating.checks.finding import Finding, fault, ok, warning
from bot.settings import LlmSettings

_LONGEST_SECONDS = 20
_SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
# By a part of the cause. The first that fits is given.
_CURES = {
    "insufficient_quota": "top up the account",
    "402": "top up the account",
    "401": "check llm.api_key",
    "403": "check llm.api_key, and that it may use llm.model",
    "429": "check the account's rate limit, or try again later",
    "no connection": "check that the server runs, and llm.base_url",
}
_GENERAL_CURE = "check llm.model, and llm.base_url, which mostly ends in /v1"


async def check_model(settings: LlmSettings) -> Finding:
    endpoint, seconds = Endpoint(settings), min(settings.timeout, _LONGEST_SECONDS)
    try:
        async with asyncio.timeout(seconds):
            answer = await _ask(endpoint)
    except TimeoutError:
        judge = fault if seconds == settings.timeout else warning
        return judge(
            f"no answer within {seconds:g} s; try again once it is loaded, or a faster one"
        )
    except EndpointError as error:
        cure = next((cure for part, cure in _CURES.items() if part in str(error)), _GENERAL_CURE)
        return fault(f"the model endpoint failed ({error}); {cure}")
    finally:
        await endpoint.close()
    if answer.cut_off or first_object(answer.text) is None:
        return warning(f"{settings.model} answers, but not in JSON; choose a more capable model")
    return ok(settings.model)


async def _ask(endpoint: Endpoint) -> Answer:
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
