"""Sends a waiting reply or a due reminder, and records the outcome."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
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
from bot.delivery.speaker import Speaker
from bot.storage.database import StorageUnavailableError
from skills.core.message import channel_of
from skills.reminders.store import DamagedReminder

log = logging.getLogger(__name__)

MOST_UNCERTAIN_ATTEMPTS = 6


class Sender:
    """Makes one attempt at a time.

    Raises `RetryLaterError` or `ChatMovedError` if it must retry.
    """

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
        self._reporter = DeadLetterReporter(assistant, channels)
        self.speaker = Speaker(assistant.services, channels)
        self._unrecorded: dict[str, Callable[[], Awaitable[None]]] = {}

    async def record_pending(self, chat: str) -> None:
        """Record an outcome that a full disk kept from being saved. Call it before sending more."""
        if record := self._unrecorded.get(chat):
            await record()
            del self._unrecorded[chat]

    async def send(self, chat: str, entry: OutboxEntry | Unreadable) -> None:
        if isinstance(entry, Unreadable):
            await self._give_up(chat, entry, "it cannot be read")
            return
        await self._send(chat, entry)
        if entry.outgoing.media:
            # The row is gone, but the database's log still holds a guest's photo or voice.
            with suppress(StorageUnavailableError):
                await self._database.compact(only_log=True)

    async def _send(self, chat: str, entry: OutboxEntry) -> None:
        if entry.uncertain_attempts >= MOST_UNCERTAIN_ATTEMPTS:
            return await self._give_up(chat, entry, "no attempt was confirmed")
        channel = self._channel(chat, in_doubt=entry.uncertain_attempts > 0)
        started = datetime.now(UTC)
        try:
            message_id = await channel.send(entry.outgoing)
        except FileRefusedError as error:
            log.error("A file for %s was refused: %s", chat, error)
            report = await self._reporter.on_file(entry.outgoing)
            sent = partial(self._record_sent, entry, started, error.message_id, report)
            await self._record(chat, sent)
        except UndeliverableError as error:
            log.error("Dropped a reply to %s: %s", chat, error)
            lost = await self._reporter.on_file(entry.outgoing) if entry.outgoing.media else None
            await self._record(chat, partial(self._record_refused, entry, lost))
        except Exception as error:
            if not _surely_not_sent(error):
                await self._record(chat, partial(self._record_uncertain, entry, started))
            raise
        else:
            await self._record(chat, partial(self._record_sent, entry, started, message_id))
            self.speaker.follow(entry)

    async def remind(self, chat: str, due: DueReminder) -> None:
        """Send a reminder. It counts as delivered only once the messenger has accepted it."""
        channel = self._channel(chat, in_doubt=due.reminder.attempts > 0)
        try:
            message_id = await channel.send(due.outgoing)
        except Exception as error:
            if _surely_not_sent(error):
                raise
            foreseen = isinstance(error, RetryLaterError | UndeliverableError)
            log.error("A reminder for %s failed: %s", chat, error, exc_info=not foreseen)
            refused = isinstance(error, UndeliverableError)
            await self._record(chat, partial(self._reminder_queue.failed, due, refused=refused))
        else:
            await self._record(chat, partial(self._reminder_queue.delivered, due, message_id))

    async def set_aside(self, chat: str, damaged: DamagedReminder) -> None:
        report = await self._reporter.on_reminder(chat, damaged)
        await self._reminder_queue.set_aside(
            chat, damaged, partial(self._reporter.queue, report=report)
        )
        for notified in report.chats:
            self._wake(notified)

    def _channel(self, chat: str, *, in_doubt: bool) -> Channel:
        channel = self._channels[channel_of(chat)]
        # Attempts that may show twice are limited, so an outage must not use them up.
        if in_doubt and (fault := channel.fault):
            raise RetryLaterError(f"the messenger is not back yet ({fault})")
        return channel

    async def _record(self, chat: str, record: Callable[[], Awaitable[None]]) -> None:
        self._unrecorded[chat] = record
        await self.record_pending(chat)

    async def _record_sent(
        self,
        entry: OutboxEntry,
        at: datetime,
        message_id: str,
        report: DeadLetterReport | None = None,
    ) -> None:
        async with self._database.transaction() as writer:
            await outbox.mark_seen(writer, entry, at)
            await outbox.record_sent(writer, entry.outgoing, message_id, entry.request)
            await outbox.drop(writer, entry)
            if report:
                await self._reporter.queue(writer, report)

    async def _record_uncertain(self, entry: OutboxEntry, at: datetime) -> None:
        async with self._database.transaction() as writer:
            await outbox.mark_seen(writer, entry, at)
            await outbox.count_uncertain(writer, entry)

    async def _record_refused(self, entry: OutboxEntry, report: DeadLetterReport | None) -> None:
        async with self._database.transaction() as writer:
            await outbox.drop(writer, entry)
            if report:
                await self._reporter.queue(writer, report)

    async def _give_up(self, chat: str, entry: OutboxEntry | Unreadable, why: str) -> None:
        report = None if entry.is_report else await self._reporter.on_reply(chat)
        async with self._database.transaction() as writer:
            await outbox.drop(writer, entry)
            if report:
                await self._reporter.queue(writer, report)
        log.error("Gave up on a reply to %s: %s", chat, why)
        for notified in report.chats if report else ():
            self._wake(notified)


def _surely_not_sent(error: Exception) -> bool:
    """Whether the message is known not to have arrived. After an unforeseen error it may have."""
    if isinstance(error, RetryLaterError):
        return not error.uncertain
    return isinstance(error, ChatMovedError)
