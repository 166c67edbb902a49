"""Live work goes first: the loop waits for a lull, and gives the model back when it is needed."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from skills.core.llm import ChatMessage, Completion, LanguageModel, ToolSpec

T = TypeVar("T")


class Traffic:
    def __init__(self) -> None:
        self._passing = 0
        self._calm = asyncio.Event()
        self._calm.set()
        self._behind: asyncio.Timeout | None = None

    @contextmanager
    def passing(self) -> Iterator[None]:
        self._passing += 1
        self._calm.clear()
        if self._behind and not self._behind.expired():
            self._behind.reschedule(0)
        try:
            yield
        finally:
            self._passing -= 1
            if not self._passing:
                self._calm.set()

    async def lull(self, at_most: float) -> None:
        await asyncio.sleep(0)
        if self._passing:
            with suppress(TimeoutError):
                async with asyncio.timeout(at_most):
                    await self._calm.wait()

    async def behind(self, work: Callable[[], Awaitable[T]]) -> T | None:
        """Begins once nothing passes. None if something then does, and the work is dropped."""
        while self._passing:
            await self._calm.wait()
        try:
            async with asyncio.timeout(None) as self._behind:
                return await work()
        except TimeoutError:
            return None
        finally:
            self._behind = None


@dataclass(frozen=True, slots=True)
class ForegroundModel:
    """The model as messages use it."""

    model: LanguageModel
    traffic: Traffic

    async def complete_json(
        self, instructions: str, content: str, schema: Mapping[str, Any]
    ) -> Completion:
        with self.traffic.passing():
            return await self.model.complete_json(instructions, content, schema)

    async def chat(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec]) -> Completion:
        with self.traffic.passing():
            return await self.model.chat(messages, tools)
