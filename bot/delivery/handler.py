"""Hands a chat's oldest message to the assistant, or sets it aside if it would block the chat."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from bot.assistant import checkpoints, journal
from bot.assistant.assistant import Assistant
from bot.assistant.response import Response
from bot.channels.base import Channel
from bot.delivery import inbox, outbox, speaker
from bot.delivery.dead_letters import DeadLetterCause, DeadLetterReporter
from bot.storage.database import Database, StorageUnavailableError
from skills.core.message import Message, channel_of
from skills.core.storage import Writer

log = logging.getLogger(__name__)

MOST_FAILURES = 5
CRASHES_ALONE = 3


@dataclass(frozen=True, slots=True)
class Pauses:
    """How long delivery waits, in seconds."""

    first_retry: float = 1
    longest_retry: float = 60
    before_typing: float = 0.25
    between_typing: float = 4
    grace: float = 10


class Handler:
    """Handles a chat's next inbox message, and queues the response in the same commit."""

    def __init__(
        self, assistant: Assistant, channels: Mapping[str, Channel], pauses: Pauses
    ) -> None:
        self._assistant = assistant
        self._channels = channels
        self._pauses = pauses
        self._reporter = DeadLetterReporter(assistant, channels)
        self._failures: Counter[int] = Counter()
        self.crash_guard = CrashGuard(assistant.services.database)

    async def handle_next(self, chat: str) -> list[str]:
        """Handle the oldest message.

        Return the chats that may have work now; none if none waited.
        """
        oldest = await inbox.oldest(self._assistant.services.database, chat)
        if oldest is None:
            return []
        position, message = oldest
        if message is None:
            chats = await self._set_aside(chat, position, message, DeadLetterCause.UNREADABLE)
        elif self.crash_guard.keeps_crashing(position):
            chats = await self._set_aside(chat, position, message, DeadLetterCause.CRASHES)
        elif self._failures[position] >= MOST_FAILURES:
            chats = await self._set_aside(chat, position, message, DeadLetterCause.FAILS)
        else:
            response = await self._attempt(position, message)
            chats = [chat, *(notice.chat for notice in response.notices)]
        self.crash_guard.clear(position)
        self._failures.pop(position, None)
        return chats

    async def _attempt(self, position: int, message: Message) -> Response:
        typing = asyncio.create_task(self._show_typing(message))
        try:
            async with self.crash_guard.attempt(position):
                message = await outbox.with_context(self._assistant.services.database, message)
                deliver = partial(self._deliver, position, message)
                return await self._assistant.handle(message, deliver, limited=True)
        except StorageUnavailableError:
            raise
        except Exception:
            self._failures[position] += 1
            raise
        finally:
            typing.cancel()

    async def _deliver(
        self, position: int, message: Message, writer: Writer, response: Response
    ) -> None:
        await inbox.finish(writer, position, response.rest)
        if response.text:
            parts = self._channels[message.channel].split(response.reply)
            spoken = speaker.opening(response.spoken)
            await outbox.add(writer, message.chat, parts, message, response.request, spoken=spoken)
        await outbox.add_notices(writer, self._channels, response.notices)

    async def _set_aside(
        self, chat: str, position: int, message: Message | None, cause: DeadLetterCause
    ) -> list[str]:
        report = await self._reporter.on_message(chat, message, cause)
        async with self._assistant.services.database.transaction() as writer:
            await inbox.set_aside(writer, position, cause)
            if message:
                await journal.end_effect(writer, message)
                await checkpoints.end(writer, message)
            await self._reporter.queue(writer, report)
        log.error("Set aside a message in %s (%s)", chat, cause)
        return report.chats

    async def _show_typing(self, message: Message) -> None:
        await asyncio.sleep(self._pauses.before_typing)
        while message.addressed and self._assistant.services.access.allows(
            message.sender, message.chat
        ):
            await self._channels[message.channel].show_typing(message.chat, message.thread)
            await asyncio.sleep(self._pauses.between_typing)


class CrashGuard:
    """Finds a message that keeps crashing the process.

    Only a chat's oldest waiting message can have been in progress when the process died. So after a
    start, only attempts on these are counted, before each begins; the count stays raised only after
    a crash. The first counted attempt runs concurrently with others, so that one kill holds nobody
    up. Later ones run alone, so that no other message can have caused a crash.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._attempts: dict[int, int] = {}
        """The attempts at start-up on each chat's oldest message, by inbox position."""
        self._lock = _SharedLock()

    async def load(self, channel: str) -> None:
        for chat, position, attempts in await inbox.heads(self._database):
            if channel_of(chat) == channel:
                self._attempts[position] = attempts

    def keeps_crashing(self, position: int) -> bool:
        return self._attempts.get(position, 0) > CRASHES_ALONE

    def clear(self, position: int) -> None:
        self._attempts.pop(position, None)

    @asynccontextmanager
    async def attempt(self, position: int) -> AsyncIterator[None]:
        """Wrap the handling of any message, and count the attempt if the message is a suspect."""
        before = self._attempts.get(position)
        async with self._lock.exclusive() if before else self._lock.shared():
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


class _SharedLock:
    """A lock held by many together or by one alone.

    A waiting exclusive holder goes before newcomers.
    """

    def __init__(self) -> None:
        self._holders = 0
        self._entry = asyncio.Lock()
        self._empty = asyncio.Event()
        self._empty.set()

    @asynccontextmanager
    async def shared(self) -> AsyncIterator[None]:
        async with self._entry:
            self._holders += 1
            self._empty.clear()
        try:
            yield
        finally:
            self._holders -= 1
            if not self._holders:
                self._empty.set()

    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[None]:
        async with self._entry:
            await self._empty.wait()
            yield
