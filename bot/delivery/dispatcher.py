"""The `Dispatcher`, which moves messages from the inbox to the assistant and replies out."""

import asyncio
import contextlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from weakref import WeakValueDictionary

from bot.assistant.assistant import Assistant
from bot.assistant.response import Announcement
from bot.channels.base import Channel, ChatMovedError, Intake, RetryLaterError
from bot.delivery import inbox, outbox
from bot.delivery.handler import Handler, Pauses
from bot.delivery.reminders import ReminderQueue
from bot.delivery.sender import Sender
from bot.errors import SetupError
from bot.people import groups
from bot.storage.database import StorageUnavailableError
from skills.core.message import Message, channel_of

log = logging.getLogger(__name__)


class Dispatcher:
    """Runs one worker per chat with work: in order within a chat, concurrently across chats."""

    def __init__(
        self, assistant: Assistant, channels: Sequence[Channel], pauses: Pauses | None = None
    ) -> None:
        self._assistant = assistant
        self._pauses = pauses or Pauses()
        self._started: set[str] = set()
        self._workers: dict[str, asyncio.Task[None]] = {}
        self._woken: set[str] = set()
        self._reminder_queue = ReminderQueue(assistant.services)
        self._with_due_reminder: set[str] = set()
        self._handling: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._stopping = asyncio.Event()
        self._channels = by_name = {channel.name: channel for channel in channels}
        self._served = assistant.services.links.channels = set(by_name)
        self._handler = Handler(assistant, by_name, self._pauses)
        self._sender = Sender(assistant, by_name, self._reminder_queue, self.wake)

    async def serve(self, channel: Channel) -> None:
        """Start the channel, resume its waiting work, and receive until cancelled."""
        try:
            await self._serve(channel)
        except SetupError:
            self._served.discard(channel.name)
            raise

    async def _serve(self, channel: Channel) -> None:
        await self._handler.crash_guard.load(channel.name)
        await channel.start(self.intake(channel))
        self._started.add(channel.name)
        self._assistant.services.groups.messengers[channel.name] = channel.is_member
        self._assistant.services.downloads.messengers[channel.name] = channel.download
        database = self._assistant.services.database
        for chat in (*await outbox.waiting_chats(database), *await inbox.waiting_chats(database)):
            self.wake(chat)
        watching = asyncio.create_task(self._watch_reminders(channel.name))
        try:
            await channel.receive()
        finally:
            watching.cancel()

    def intake(self, channel: Channel) -> Intake:
        return _Intake(self, self._assistant, channel.name)

    def wake(self, chat: str) -> None:
        """Mark the chat as having work, and start its worker if none runs."""
        if channel_of(chat) not in self._started or self._stopping.is_set():
            return
        self._woken.add(chat)
        if chat not in self._workers:
            self._workers[chat] = asyncio.create_task(self._work(chat))

    async def announce(self, announcement: Announcement) -> None:
        """Commit an announcement and send its notices, for a job that no message started."""
        async with self._assistant.services.database.transaction() as writer:
            notices = await announcement(writer)
            await outbox.add_notices(writer, self._channels, notices)
        for notice in notices:
            self.wake(notice.chat)

    async def move_chat(self, old: str, new: str) -> None:
        # A message being handled would otherwise commit under the old id after the move.
        async with self._lock(old), self._assistant.services.database.transaction() as writer:
            await groups.move_chat(writer, self._assistant.services.tables, old, new)
        await self._assistant.services.load_people()
        self.wake(new)

    async def stop(self) -> None:
        """Finish and answer the messages being handled.

        The rest wait in the inbox for the next start.
        """
        self._stopping.set()
        if workers := list(self._workers.values()):
            _, unfinished = await asyncio.wait(workers, timeout=self._pauses.grace)
            for worker in unfinished:
                worker.cancel()
            await asyncio.wait(workers)

    async def _watch_reminders(self, channel: str) -> None:
        async for chats in self._reminder_queue.poll(channel):
            self._with_due_reminder.update(chats)
            for chat in chats:
                self.wake(chat)

    async def _work(self, chat: str) -> None:
        pause = self._pauses.first_retry
        try:
            while chat in self._woken:
                self._woken.discard(chat)
                wanted = await self._step(chat)
                if wanted is None:
                    pause = self._pauses.first_retry
                elif await self._sleep(max(wanted, pause)):
                    self._woken.add(chat)
                    pause = min(2 * pause, self._pauses.longest_retry)
                else:
                    return
        finally:
            del self._workers[chat]

    async def _step(self, chat: str) -> float | None:
        """Do the chat's next piece of work.

        Return the seconds to wait after a failure, else None.
        """
        try:
            try:
                if await self._advance(chat):
                    self._woken.add(chat)
            except ChatMovedError as moved:
                await self.move_chat(chat, moved.new_chat)
        except RetryLaterError as error:
            log.warning("A reply to %s has to wait: %s", chat, error)
            return error.after or 0
        except StorageUnavailableError as error:
            log.error("Cannot write to the database, trying again: %s", error)
            return 0
        except Exception:
            log.exception("Work for %s failed, trying again", chat)
            return 0
        return None

    async def _advance(self, chat: str) -> bool:
        """Send one reply or reminder, or handle one message. Return False if there is none."""
        await self._sender.record_pending(chat)
        # Replies go first: only a question that was sent can be answered.
        if waiting := await outbox.oldest(self._assistant.services.database, chat):
            await self._sender.send(chat, waiting)
        elif self._stopping.is_set():
            return False
        elif not await self._remind(chat):
            return await self._handle_next(chat)
        return True

    async def _remind(self, chat: str) -> bool:
        """Send the chat's next due reminder. Return False if there is none."""
        if chat not in self._with_due_reminder:
            return False
        # A linked person may write in their other chat while a reminder is on its way to this one.
        async with self._lock(f"reminders of {self._assistant.services.links.stored_chat(chat)}"):
            now = datetime.now(UTC)
            if due := await self._reminder_queue.next_in(chat, now, self._sender.set_aside):
                await self._sender.remind(chat, due)
                return True
        self._with_due_reminder.discard(chat)
        return False

    async def _handle_next(self, chat: str) -> bool:
        async with self._lock(chat):
            chats = await self._handler.handle_next(chat)
        for with_work in chats:
            self.wake(with_work)
        return bool(chats)

    async def _sleep(self, seconds: float) -> bool:
        """Sleep, unless the program stops first. Return False if it is stopping."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)
        return not self._stopping.is_set()

    def _lock(self, chat: str) -> asyncio.Lock:
        return self._handling.setdefault(chat, asyncio.Lock())


@dataclass(frozen=True, slots=True)
class _Intake:
    dispatcher: Dispatcher
    assistant: Assistant
    channel: str

    async def state(self) -> dict[str, str]:
        return await inbox.state_of(self.assistant.services.database, self.channel)

    async def accept(self, messages: Sequence[Message], state: Mapping[str, str | None]) -> None:
        async with self.assistant.services.database.transaction() as writer:
            await inbox.add(writer, messages)
            await inbox.save_state(writer, self.channel, state)
        for message in messages:
            chat = self.assistant.services.access.current_id(message.chat)
            self.assistant.services.stops.arrive(message, chat)
            self.dispatcher.wake(chat)

    async def move_chat(self, old: str, new: str) -> None:
        await self.dispatcher.move_chat(old, new)

    def allows(self, sender: str, chat: str) -> bool:
        return self.assistant.services.access.welcomes(sender, chat)
