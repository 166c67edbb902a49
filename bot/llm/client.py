"""The language model client, with its deadline, retries and circuit breaker.

A call that fails returns an empty completion and never raises.
"""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

import tenacity

from bot.config.schema import LlmSettings
from bot.llm.dialect import Dialect
from bot.llm.endpoint import Endpoint, Exchange
from bot.llm.errors import EndpointError, ErrorKind
from bot.llm.parser import ModelAnswer, first_object
from skills.core.llm import ChatMessage, Completion, ToolSpec, Usage

log = logging.getLogger(__name__)

ATTEMPTS = 3
LONGEST_RETRY_WAIT = 10.0
_CHARACTERS_A_TOKEN = 4
FAILURES_BEFORE_PAUSE = 3
FIRST_PAUSE = 60.0
LONGEST_PAUSE = 900.0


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
        self._breaker = CircuitBreaker(clock)
        self._dialect = Dialect(settings)
        self._alerted = False

    async def complete_json(
        self, instructions: str, content: str, schema: Mapping[str, Any]
    ) -> Completion:
        call = Exchange(
            lambda dialect: dialect.request(instructions, content, schema), self._dialect
        )
        answer = await self._ask(call)
        if isinstance(answer, Completion):
            return answer
        data = first_object(answer.text)
        if data is None:
            log.warning("The model's answer is not JSON")
        return Completion(data, _usage(call, answer))

    async def chat(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec]) -> Completion:
        call = Exchange(lambda dialect: dialect.chat(messages, tools), self._dialect)
        answer = await self._ask(call)
        if isinstance(answer, Completion):
            return answer
        return Completion(None, _usage(call, answer), message=answer.message)

    async def close(self) -> None:
        await self._endpoint.close()

    async def _ask(self, call: Exchange) -> ModelAnswer | Completion:
        """Return the complete answer, or an empty completion if the call failed or was cut off."""
        if not self._breaker.admit():
            return Completion(None)
        try:
            async with asyncio.timeout(self._timeout):
                answer: ModelAnswer = await self._retrying()(self._endpoint.ask, call)
        except TimeoutError:
            fault = EndpointError(ErrorKind.BROKEN, f"no answer within {self._timeout:g} s")
            return self._failed(call, fault)
        except EndpointError as fault:
            return self._failed(call, fault)
        except Exception as error:
            # The type only: the exception's text may quote the request.
            return self._failed(call, EndpointError(ErrorKind.BROKEN, type(error).__name__))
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

    def _answered(self, call: Exchange, answer: ModelAnswer) -> ModelAnswer | Completion:
        if self._breaker.paused:
            log.info("The model answers again")
        self._breaker.record_success()
        self._alerted = False
        # Kept only now that it worked: a complaint alone may have been about one message.
        self._dialect = call.dialect
        if answer.cut_off:
            log.warning("The model's answer is cut off: %s", answer.cut_off)
            return Completion(None, _usage(call, answer))
        return answer

    def _failed(self, call: Exchange, fault: EndpointError) -> Completion:
        alert = None
        if fault.kind is ErrorKind.REFUSED:
            self._breaker.pause()
            alert = None if self._alerted else str(fault)
            self._alerted = True
        elif fault.kind is not ErrorKind.REJECTED:
            self._breaker.record_failure()
        outlook = "; going on without it for a while" if self._breaker.paused else ""
        log.warning("The model failed: %s%s", str(fault), outlook)
        return Completion(None, Usage(call.requests), alert)


def _usage(call: Exchange, answer: ModelAnswer) -> Usage:
    sent = json.dumps(call.request(call.dialect), ensure_ascii=False)
    estimate = len(f"{sent}{answer.text}{answer.calls}") // _CHARACTERS_A_TOKEN
    return Usage(call.requests, answer.prompt_tokens, answer.completion_tokens, estimate)


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, EndpointError) and error.kind is ErrorKind.TRANSIENT


def _wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    if isinstance(error, EndpointError) and error.retry_after is not None:
        return min(error.retry_after, LONGEST_RETRY_WAIT)
    return tenacity.wait_random_exponential(multiplier=0.5, min=0.1)(state)


class CircuitBreaker:
    """Pauses calls after failures in a row. After each pause, one call tries again."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._failures = 0
        self._pause = FIRST_PAUSE
        self._paused_until: float | None = None

    @property
    def paused(self) -> bool:
        return self._paused_until is not None

    def admit(self) -> bool:
        """Return whether a call may be made now."""
        if self._paused_until is None:
            return True
        if self._clock() < self._paused_until:
            return False
        # The next pause starts now: others stay out, and a cancelled trial leaves nothing stuck.
        self._pause = min(self._pause * 2, LONGEST_PAUSE)
        self.pause()
        return True

    def record_success(self) -> None:
        self._failures = 0
        self._pause = FIRST_PAUSE
        self._paused_until = None

    def record_failure(self) -> None:
        self._failures += 1
        if self.paused or self._failures >= FAILURES_BEFORE_PAUSE:
            self.pause()

    def pause(self) -> None:
        self._paused_until = self._clock() + self._pause
