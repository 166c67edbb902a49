"""Ends a wait when the sender says "stopp" or the time is up."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class HaltedError(Exception):
    pass


class Deadline:
    """One for all the jobs of a message."""

    def __init__(self) -> None:
        self.stopped = False
        self._deadline: float | None = None
        self._waiting: asyncio.Timeout | None = None

    def allow(self, seconds: float) -> None:
        self._deadline = asyncio.get_running_loop().time() + seconds

    def stop(self) -> None:
        self.stopped = True
        if self._waiting and not self._waiting.expired():
            self._waiting.reschedule(0)

    def check(self) -> None:
        late = self._deadline is not None and asyncio.get_running_loop().time() >= self._deadline
        if self.stopped or late:
            raise HaltedError

    @asynccontextmanager
    async def over(self) -> AsyncIterator[None]:
        """Around work that can be dropped half done, so never around a commit."""
        self.check()
        self._waiting = waiting = asyncio.timeout_at(self._deadline)
        try:
            async with waiting:
                yield
        except TimeoutError:
            if waiting.expired():
                raise HaltedError from None
            raise
        finally:
            self._waiting = None
