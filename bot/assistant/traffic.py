"""Gives messages priority over the repair loop, for the processor and for the model."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from skills.core.llm import ChatMessage, Completion, LanguageModel, ToolSpec

T = TypeVar("T")


class Traffic:
    """A count of running foreground operations, to which background work gives way."""

    def __init__(self) -> None:
        self._active = 0
        self._idle = asyncio.Event()
        self._idle.set()
        self._background: asyncio.Timeout | None = None

    @contextmanager
    def active(self) -> Iterator[None]:
        """Count the block as foreground work, and cancel the background work that is running."""
        self._active += 1
        self._idle.clear()
        if self._background and not self._background.expired():
            self._background.reschedule(0)
        try:
            yield
        finally:
            self._active -= 1
            if not self._active:
                self._idle.set()

    async def wait_until_idle(self, at_most: float) -> None:
        """Wait until no foreground work runs, or for `at_most` seconds."""
        await asyncio.sleep(0)
        if self._active:
            with suppress(TimeoutError):
                async with asyncio.timeout(at_most):
                    await self._idle.wait()

    async def run_when_idle(self, work: Callable[[], Awaitable[T]]) -> T | None:
        """Run `work` once idle. If foreground work starts meanwhile, cancel it and return None."""
        while self._active:
            await self._idle.wait()
        try:
            async with asyncio.timeout(None) as self._background:
                return await work()
        except TimeoutError:
            return None
        finally:
            self._background = None


@dataclass(frozen=True, slots=True)
class ForegroundModel:
    """A language model whose calls count as foreground work. Messages use this one."""

    model: LanguageModel
    traffic: Traffic

    async def complete_json(
        self, instructions: str, content: str, schema: Mapping[str, Any]
    ) -> Completion:
        with self.traffic.active():
            return await self.model.complete_json(instructions, content, schema)

    async def chat(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec]) -> Completion:
        with self.traffic.active():
            return await self.model.chat(messages, tools)
