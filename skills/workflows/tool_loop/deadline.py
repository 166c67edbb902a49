"""Interrupting a job when the sender says "stopp" or its time is up."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class HaltedError(Exception):
    """The sender has stopped the work, or its time is up."""


class Deadline:
    """The time limit and the stop flag that all the jobs of one message share."""

    def __init__(self) -> None:
        self.stopped = False
        self._expires_at: float | None = None
        self._waiting: asyncio.Timeout | None = None

    def allow(self, seconds: float) -> None:
        self._expires_at = asyncio.get_running_loop().time() + seconds

    def stop(self) -> None:
        self.stopped = True
        if self._waiting and not self._waiting.expired():
            self._waiting.reschedule(0)

    def check(self) -> None:
        late = (
            self._expires_at is not None and asyncio.get_running_loop().time() >= self._expires_at
        )
        if self.stopped or late:
            raise HaltedError

    @asynccontextmanager
    async def over(self) -> AsyncIterator[None]:
        """Cancels the block at a stop or at the time limit, and raises `HaltedError`.

        Use it only around work that can be dropped half done, so never around a commit.
        """
        self.check()
        self._waiting = waiting = asyncio.timeout_at(self._expires_at)
        try:
            async with waiting:
                yield
        except TimeoutError:
            if waiting.expired():
                raise HaltedError from None
            raise
        finally:
            self._waiting = None
