"""The language model as the router sees it: an answer or none, within a deadline."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

import tenacity

from bot.llm.answers import Answer, first_object
from bot.llm.breaker import Breaker
from bot.llm.dialect import Dialect
from bot.llm.endpoint import Endpoint
from bot.llm.faults import EndpointError, Kind
from bot.settings import LlmSettings
from skills.core.model import Completion, Usage

log = logging.getLogger(__name__)

ATTEMPTS = 3
LONGEST_RETRY_WAIT = 10.0
_CHARACTERS_A_TOKEN = 4


@dataclass(slots=True)
class _Call:
    """What one message's attempts share."""

    instructions: str
    content: str
    schema: Mapping[str, Any]
    dialect: Dialect
    requests: int = 0


class ModelClient:
    """A `LanguageModel` on any OpenAI-compatible endpoint."""

    def __init__(
        self,
        settings: LlmSettings,
        *,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._endpoint = Endpoint(settings)
        self._timeout = settings.timeout
        self._sleep = sleep
        self._breaker = Breaker(clock)
        self._dialect = Dialect()
        self._alerted = False

    async def complete_json(
        self, instructions: str, content: str, schema: Mapping[str, Any]
    ) -> Completion:
        if not self._breaker.admit():
            return Completion(None)
        call = _Call(instructions, content, schema, self._dialect)
        try:
            async with asyncio.timeout(self._timeout):
                answer: Answer = await self._retrying()(self._attempt, call)
        except TimeoutError:
            fault = EndpointError(Kind.BROKEN, f"no answer within {self._timeout:g} s")
            return self._failed(call, fault)
        except EndpointError as fault:
            return self._failed(call, fault)
        except Exception as error:
            # The type only: the exception's text may quote the request.
            return self._failed(call, EndpointError(Kind.BROKEN, type(error).__name__))
        return self._answered(call, answer)

    async def close(self) -> None:
        await self._endpoint.close()

    def _retrying(self) -> tenacity.AsyncRetrying:
        return tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(_is_transient),
            wait=_wait,
            # Give up at once where the wait alone would outlast the deadline.
            stop=tenacity.stop_after_attempt(ATTEMPTS) | tenacity.stop_before_delay(self._timeout),
            sleep=self._sleep,
            reraise=True,
        )

    async def _attempt(self, call: _Call) -> Answer:
        """Repeats only to give up a parameter, and a dialect has few to give up."""
        while True:
            request = call.dialect.request(call.instructions, call.content, call.schema)
            call.requests += 1
            try:
                return await self._endpoint.ask(request)
            except EndpointError as fault:
                plainer = call.dialect.plainer(fault.complaint)
                if plainer is None:
                    raise
                call.dialect = plainer

    def _answered(self, call: _Call, answer: Answer) -> Completion:
        if self._breaker.paused:
            log.info("The model answers again")
        self._breaker.record_success()
        self._alerted = False
        # Kept only now that it worked: a complaint alone may have been about one message.
        self._dialect = call.dialect
        data = None if answer.cut_off else first_object(answer.text)
        if data is None:
            log.warning("The model's answer %s", "is cut off" if answer.cut_off else "is not JSON")
        estimate = len(call.instructions + call.content + answer.text) // _CHARACTERS_A_TOKEN
        usage = Usage(call.requests, answer.prompt_tokens, answer.completion_tokens, estimate)
        return Completion(data, usage)

    def _failed(self, call: _Call, fault: EndpointError) -> Completion:
        alert = None
        if fault.kind is Kind.REFUSED:
            self._breaker.pause()
            alert = None if self._alerted else str(fault)
            self._alerted = True
        elif fault.kind is not Kind.REJECTED:
            self._breaker.record_failure()
        outlook = "; going on without it for a while" if self._breaker.paused else ""
        log.warning("The model failed: %s%s", str(fault), outlook)
        return Completion(None, Usage(call.requests), alert)


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, EndpointError) and error.kind is Kind.TRANSIENT


def _wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    if isinstance(error, EndpointError) and error.retry_after is not None:
        return min(error.retry_after, LONGEST_RETRY_WAIT)
    return tenacity.wait_random_exponential(multiplier=0.5, min=0.1)(state)
