"""Finds a message that crashes the process, at no cost to messages that never met a crash.

Only a chat's oldest waiting message can have been in hand when the process died. So after a start
just these are counted, before they are handled; a count outlives the attempt only in a crash. The
first counted attempt runs beside the others, so that one kill holds nobody up. Later ones run
alone, where a crash has no other message to blame.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bot.delivery import inbox
from bot.storage.database import Database, StorageUnavailableError
from skills.core.message import channel_of

CRASHES_ALONE = 3


class Suspects:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._attempts: dict[int, int] = {}
        """By position in the inbox, as they stood at the start."""
        self._floor = _Floor()

    async def load(self, channel: str) -> None:
        for chat, position, attempts in await inbox.heads(self._database):
            if channel_of(chat) == channel:
                self._attempts[position] = attempts

    def is_guilty(self, position: int) -> bool:
        return self._attempts.get(position, 0) > CRASHES_ALONE

    def clear(self, position: int) -> None:
        self._attempts.pop(position, None)

    @asynccontextmanager
    async def attempt(self, position: int) -> AsyncIterator[None]:
        """Around the handling of every message."""
        before = self._attempts.get(position)
        async with self._floor.alone() if before else self._floor.shared():
            if before is None:
                yield
                return
            try:
                await self._count(position, before + 1)
                yield
            except BaseException:
                # An error, a full disk or an orderly stop is no crash.
                with suppress(StorageUnavailableError):
                    await self._count(position, before)
                raise

    async def _count(self, position: int, attempts: int) -> None:
        async with self._database.transaction() as writer:
            await inbox.set_attempts(writer, position, attempts)


class _Floor:
    """Held by many together or by one alone. Whoever waits to be alone goes before newcomers."""

    def __init__(self) -> None:
        self._sharing = 0
        self._turn = asyncio.Lock()
        self._empty = asyncio.Event()
        self._empty.set()

    @asynccontextmanager
    async def shared(self) -> AsyncIterator[None]:
        async with self._turn:
            self._sharing += 1
            self._empty.clear()
        try:
            yield
        finally:
            self._sharing -= 1
            if not self._sharing:
                self._empty.set()

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        async with self._turn:
            await self._empty.wait()
            yield
