"""One attempt to send a waiting reply or a due reminder, and recording how it went."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from datetime import UTC, datetime
from functools import partial

from bot.assistant.assistant import Assistant
from bot.channels.base import (
    Channel,
    ChatMovedError,
    FileRefusedError,
    RetryLaterError,
    UndeliverableError,
)
from bot.delivery import outbox
from bot.delivery.dead_letters import DeadLetterReport, DeadLetterReporter
from bot.delivery.outbox import OutboxEntry, Unreadable
from bot.delivery.reminders import DueReminder, ReminderQueue
from skills.core.message import channel_of
from skills.reminders.store import DamagedReminder

log = logging.getLogger(__name__)

MOST_UNCERTAIN_ATTEMPTS = 6


class Sender:
    """Its methods raise `RetryLaterError` or `ChatMovedError` if the message still waits."""

    def __init__(
        self,
        assistant: Assistant,
        channels: Mapping[str, Channel],
        reminder_queue: ReminderQueue,
        wake: Callable[[str], None],
    ) -> None:
        self._database = assistant.services.database
        self._channels = channels
        self._reminder_queue = reminder_queue
        self._wake = wake
        self._reports = DeadLetterReporter(assistant, channels)
        self._unrecorded: dict[str, Callable[[], Awaitable[None]]] = {}

    async def catch_up(self, chat: str) -> None:
        """Record what a full disk kept from being recorded. Until then, send nothing there."""
        if record := self._unrecorded.get(chat):
            await record()
            del self._unrecorded[chat]

    async def send(self, chat: str, waiting: OutboxEntry | Unreadable) -> None:
        if isinstance(waiting, Unreadable):
            return await self._give_up(chat, waiting, "it cannot be read")
        if waiting.uncertain_attempts >= MOST_UNCERTAIN_ATTEMPTS:
            return await self._give_up(chat, waiting, "no attempt was confirmed")
        channel = self._channel(chat, in_doubt=waiting.uncertain_attempts > 0)
        started = datetime.now(UTC)
        try:
            message_id = await channel.send(waiting.outgoing)
        except FileRefusedError as error:
            log.error("A file for %s was refused: %s", chat, error)
            report = await self._reports.on_file(waiting.outgoing)
            sent = partial(self._sent, waiting, started, error.message_id, report)
            await self._record(chat, sent)
        except UndeliverableError as error:
            log.error("Dropped a reply to %s: %s", chat, error)
            await self._record(chat, partial(self._refused, waiting))
        except Exception as error:
            if not _surely_waits(error):
                await self._record(chat, partial(self._uncertain, waiting, started))
            raise
        else:
            await self._record(chat, partial(self._sent, waiting, started, message_id))

    async def remind(self, chat: str, due: DueReminder) -> None:
        """Whatever happens, it is delivered only once the messenger has it."""
        channel = self._channel(chat, in_doubt=due.reminder.attempts > 0)
        try:
            message_id = await channel.send(due.outgoing)
        except Exception as error:
            if _surely_waits(error):
                raise
            foreseen = isinstance(error, RetryLaterError | UndeliverableError)
            log.error("A reminder for %s failed: %s", chat, error, exc_info=not foreseen)
            await self._record(chat, partial(self._reminder_queue.failed, due))
        else:
            await self._record(chat, partial(self._reminder_queue.delivered, due, message_id))

    async def set_aside(self, chat: str, damaged: DamagedReminder) -> None:
        report = await self._reports.on_reminder(chat, damaged)
        await self._reminder_queue.set_aside(
            chat, damaged, partial(self._reports.queue, report=report)
        )
        for told in report.chats:
            self._wake(told)

    def _channel(self, chat: str, *, in_doubt: bool) -> Channel:
        channel = self._channels[channel_of(chat)]
        # Attempts that may show twice are limited, so an outage must not use them up.
        if in_doubt and (fault := channel.fault):
            raise RetryLaterError(f"the messenger is not back yet ({fault})")
        return channel

    async def _record(self, chat: str, record: Callable[[], Awaitable[None]]) -> None:
        self._unrecorded[chat] = record
        await self.catch_up(chat)

    async def _sent(
        self,
        waiting: OutboxEntry,
        at: datetime,
        message_id: str,
        report: DeadLetterReport | None = None,
    ) -> None:
        async with self._database.transaction() as writer:
            await outbox.mark_seen(writer, waiting, at)
            await outbox.record_sent(writer, waiting.outgoing, message_id, waiting.request)
            await outbox.drop(writer, waiting)
            if report:
                await self._reports.queue(writer, report)

    async def _uncertain(self, waiting: OutboxEntry, at: datetime) -> None:
        async with self._database.transaction() as writer:
            await outbox.mark_seen(writer, waiting, at)
            await outbox.count_uncertain(writer, waiting)

    async def _refused(self, waiting: OutboxEntry) -> None:
        async with self._database.transaction() as writer:
            await outbox.drop(writer, waiting)

    async def _give_up(self, chat: str, waiting: OutboxEntry | Unreadable, why: str) -> None:
        report = None if waiting.is_report else await self._reports.on_reply(chat)
        async with self._database.transaction() as writer:
            await outbox.drop(writer, waiting)
            if report:
                await self._reports.queue(writer, report)
        log.error("Gave up on a reply to %s: %s", chat, why)
        for told in report.chats if report else ():
            self._wake(told)


def _surely_waits(error: Exception) -> bool:
    """Whether the message is known not to have arrived. Of an unforeseen error it is not."""
    if isinstance(error, RetryLaterError):
        return not error.uncertain
    return isinstance(error, ChatMovedError)
