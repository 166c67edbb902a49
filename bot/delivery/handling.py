"""Hands a chat's oldest message to the assistant, or sets it aside if it would block the chat."""

import asyncio
import logging
from collections import Counter
from collections.abc import Mapping
from functools import partial

from bot import effects
from bot.app import App
from bot.channels.base import Channel
from bot.delivery import inbox, outbox
from bot.delivery.pauses import Pauses
from bot.delivery.reports import Cause, Reports
from bot.delivery.suspects import Suspects
from bot.storage.database import StorageUnavailableError
from bot.tasks import checkpoints
from bot.turns.response import Response
from skills.core.message import Message
from skills.core.storage import Writer

log = logging.getLogger(__name__)

MOST_FAILURES = 5


class Handler:
    def __init__(self, app: App, channels: Mapping[str, Channel], pauses: Pauses) -> None:
        self._app = app
        self._channels = channels
        self._pauses = pauses
        self._reports = Reports(app, channels)
        self._failures: Counter[int] = Counter()
        self.suspects = Suspects(app.database)

    async def handle_next(self, chat: str) -> list[str]:
        """Returns the chats that may have work now: none if no message waited."""
        oldest = await inbox.oldest(self._app.database, chat)
        if oldest is None:
            return []
        position, message = oldest
        if message is None:
            chats = await self._set_aside(chat, position, message, Cause.UNREADABLE)
        elif self.suspects.is_guilty(position):
            chats = await self._set_aside(chat, position, message, Cause.CRASHES)
        elif self._failures[position] >= MOST_FAILURES:
            chats = await self._set_aside(chat, position, message, Cause.FAILS)
        else:
            response = await self._attempt(position, message)
            chats = [chat, *(notice.chat for notice in response.notices)]
        self.suspects.clear(position)
        self._failures.pop(position, None)
        return chats

    async def _attempt(self, position: int, message: Message) -> Response:
        typing = asyncio.create_task(self._show_typing(message))
        try:
            async with self.suspects.attempt(position):
                message = await outbox.with_context(self._app.database, message)
                deliver = partial(self._deliver, position, message)
                return await self._app.assistant.handle(message, deliver, limited=True)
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
            await outbox.add(writer, message.chat, parts, message, response.request)
        await outbox.add_notices(writer, self._channels, response.notices)

    async def _set_aside(
        self, chat: str, position: int, message: Message | None, cause: Cause
    ) -> list[str]:
        report = await self._reports.on_message(chat, message, cause)
        async with self._app.database.transaction() as writer:
            await inbox.set_aside(writer, position, cause)
            if message:
                await effects.end(writer, message)
                await checkpoints.end(writer, message)
            await self._reports.queue(writer, report)
        log.error("Set aside a message in %s (%s)", chat, cause)
        return report.chats

    async def _show_typing(self, message: Message) -> None:
        await asyncio.sleep(self._pauses.before_typing)
        while message.addressed and self._app.access.allows(message.sender, message.chat):
            await self._channels[message.channel].show_typing(message.chat, message.thread)
            await asyncio.sleep(self._pauses.between_typing)
