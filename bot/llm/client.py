"""The language model as the bot sees it: an answer or none, within a deadline."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import tenacity

from bot.llm.answers import Answer, first_object, without_thoughts
from bot.llm.breaker import Breaker
from bot.llm.dialect import Dialect
from bot.llm.endpoint import Endpoint
from bot.llm.faults import EndpointError, Kind
from bot.settings import LlmSettings
from skills.core.model import ChatMessage, Completion, ToolSpec, Usage

log = logging.getLogger(__name__)

ATTEMPTS = 3
LONGEST_RETRY_WAIT = 10.0
_CHARACTERS_A_TOKEN = 4


@dataclass(slots=True)
class _Call:
    """What one message's attempts share."""

    request: Callable[[Dialect], dict[str, Any]]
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
        call = _Call(lambda dialect: dialect.request(instructions, content, schema), self._dialect)
        answer = await self._ask(call)
        if isinstance(answer, Completion):
            return answer
        data = first_object(answer.text)
        if data is None:
            log.warning("The model's answer is not JSON")
        return Completion(data, _usage(call, answer))

    async def chat(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec]) -> Completion:
        call = _Call(lambda dialect: dialect.chat(messages, tools), self._dialect)
        answer = await self._ask(call)
        if isinstance(answer, Completion):
            return answer
        message = ChatMessage("assistant", without_thoughts(answer.text), answer.calls)
        return Completion(None, _usage(call, answer), message=message)

    async def close(self) -> None:
        await self._endpoint.close()

    async def _ask(self, call: _Call) -> Answer | Completion:
        """A whole answer, or the failure."""
        if not self._breaker.admit():
            return Completion(None)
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
            request = call.request(call.dialect)
            call.requests += 1
            try:
                return await self._endpoint.ask(request)
            except EndpointError as fault:
                plainer = call.dialect.plainer(fault.complaint)
                if plainer is None:
                    raise
                call.dialect = plainer

    def _answered(self, call: _Call, answer: Answer) -> Answer | Completion:
        if self._breaker.paused:
            log.info("The model answers again")
        self._breaker.record_success()
        self._alerted = False
        # Kept only now that it worked: a complaint alone may have been about one message.
        self._dialect = call.dialect
        if answer.cut_off:
            log.warning("The model's answer is cut off")
            return Completion(None, _usage(call, answer))
        return answer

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


def _usage(call: _Call, answer: Answer) -> Usage:
    sent = json.dumps(call.request(call.dialect), ensure_ascii=False)
    estimate = len(f"{sent}{answer.text}{answer.calls}") // _CHARACTERS_A_TOKEN
    return Usage(call.requests, answer.prompt_tokens, answer.completion_tokens, estimate)


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, EndpointError) and error.kind is Kind.TRANSIENT


def _wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    if isinstance(error, EndpointError) and error.retry_after is not None:
        return min(error.retry_after, LONGEST_RETRY_WAIT)
    return tenacity.wait_random_exponential(multiplier=0.5, min=0.1)(state)
