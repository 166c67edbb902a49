"""Finds due reminders, words them, and records their delivery.

They bypass the outbox: a reminder is worded when it is sent, so that it can say how late it is, and
it stays pending until the messenger has accepted it.
"""

import asyncio
import hashlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from bot.assistant.services import Services
from bot.channels.base import Outgoing
from bot.delivery import inbox, outbox
from bot.delivery.dead_letters import DeadLetterCause
from bot.people import links, profiles
from bot.people.groups import is_group
from skills.core import contacts, displays
from skills.core.call import Viewer
from skills.core.displays import Display
from skills.core.message import channel_of
from skills.core.storage import Writer
from skills.language.reply import Reply
from skills.language.times.schedule import is_after
from skills.reminders import agenda, feed_leads, store
from skills.reminders.occurrences import (
    Occasion,
    after_delivery,
    after_failure,
    given_up,
    lead_moments,
    occasion,
)
from skills.reminders.replies import announcement
from skills.reminders.store import ANY_FEED, DamagedReminder, Reminder

log = logging.getLogger(__name__)

# A poll is one index look-up. Unlike a timer, it misses no new reminder and no clock jump.
POLL_SECONDS = 0.25
_LATE = timedelta(minutes=2)
_CLOCK_JUMP = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class DueReminder:
    """A reminder that is worded and ready to send."""

    reminder: Reminder
    outgoing: Outgoing
    display: Display | None
    at: datetime


class ReminderQueue:
    """The due reminders of all chats, read from the reminders table."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._database = services.database
        self._links = services.links
        self._polling_since: datetime | None = None
        self._last_poll: datetime | None = None

    async def poll(self, channel: str) -> AsyncIterator[list[str]]:
        """Yield the channel's chats that have a due reminder, every `POLL_SECONDS`."""
        while True:
            try:
                chats = await self._chats(channel, datetime.now(UTC))
            except Exception:
                log.exception("Could not look for due reminders")
                await asyncio.sleep(60)
            else:
                yield chats
            await asyncio.sleep(POLL_SECONDS)

    async def next_in(
        self,
        chat: str,
        now: datetime,
        on_damaged: Callable[[str, DamagedReminder], Awaitable[None]] | None = None,
    ) -> DueReminder | None:
        """Return the chat's next due reminder, or None.

        `on_damaged` must set a damaged row aside. Without it, the row is set aside and only logged.
        """
        while reminder := await self._next_due(chat, now):
            if isinstance(reminder, DamagedReminder):
                await (on_damaged or self.set_aside)(chat, reminder)
                continue
            is_wanted = await self._is_wanted(reminder)
            prepared = (
                await self._prepare(reminder, chat, now) if is_wanted else given_up(reminder, now)
            )
            if isinstance(prepared, DueReminder):
                return prepared
            async with self._database.transaction() as writer:
                await store.update(writer, reminder, prepared)
        return None

    async def set_aside(
        self,
        chat: str,
        damaged: DamagedReminder,
        report: Callable[[Writer], Awaitable[None]] | None = None,
    ) -> None:
        async with self._database.transaction() as writer:
            await inbox.keep_aside(
                writer, chat, damaged.sender, DeadLetterCause.REMINDER, damaged.data
            )
            await store.drop(writer, damaged)
            if report:
                await report(writer)
        log.error("Set aside a damaged reminder in %s", chat)

    async def take_all(self, channel: str, now: datetime) -> list[Reply]:
        """Mark all due reminders as delivered, and return them oldest first.

        This is for the terminal, where showing a reminder cannot fail.
        """
        taken = []
        for chat in await self._chats(channel, now):
            while due := await self.next_in(chat, now):
                await self.delivered(due)
                taken.append(due)
        return [d.outgoing.reply for d in sorted(taken, key=lambda d: d.reminder.due)]

    async def delivered(self, due: DueReminder, message_id: str | None = None) -> None:
        async with self._database.transaction() as writer:
            await store.update(writer, due.reminder, after_delivery(due.reminder, due.at))
            await _keep_display(writer, due)
            if message_id:
                await outbox.record_sent(writer, due.outgoing, message_id)

    async def failed(self, due: DueReminder, *, refused: bool = False) -> None:
        """Record a failed attempt. After a refusal, the next one goes to a linked account."""
        async with self._database.transaction() as writer:
            await store.update(writer, due.reminder, after_failure(due.reminder, due.at))
            # It may have arrived all the same, and then its buttons must work.
            await _keep_display(writer, due)
            if refused:
                await links.pass_over(writer, due.outgoing.chat)
        if refused:
            await self._links.load(self._database)

    async def _next_due(self, chat: str, now: datetime) -> Reminder | DamagedReminder | None:
        for stored in dict.fromkeys((chat, self._links.stored_chat(chat))):
            if self._links.destination(stored) == chat and (
                due := await store.next_due(self._database, stored, now.timestamp())
            ):
                return due
        return None

    async def _chats(self, channel: str, now: datetime) -> list[str]:
        self._polling_since = min(self._polling_since or now, now)
        if self._last_poll is None or self._last_poll - now > _CLOCK_JUMP:
            await self._rewind(now)
        self._last_poll = now
        stored = await store.chats_with_due(self._database, now.timestamp())
        chats = map(self._links.destination, stored)
        return [chat for chat in chats if channel_of(chat) == channel]

    async def _rewind(self, now: datetime) -> None:
        """Bring back the reminders that were sent while the clock was ahead."""
        margin = _CLOCK_JUMP.total_seconds()
        if await store.announced_early(self._database, now.timestamp(), margin):
            async with self._database.transaction() as writer:
                for number in await store.announced_early(writer, now.timestamp(), margin):
                    await store.rewind(writer, number, now.timestamp())
            log.warning("The clock went back; reminders that it sent too early will come again")

    async def _is_wanted(self, reminder: Reminder) -> bool:
        allows = self._links.allows
        if not reminder.recipient:
            return allows(reminder.sender, reminder.chat)
        refuses = await contacts.refuses(self._database, reminder.recipient, reminder.sender)
        has_access = allows(reminder.sender, reminder.origin)
        return has_access and allows(reminder.recipient, reminder.chat) and not refuses

    async def _prepare(
        self, reminder: Reminder, chat: str, now: datetime
    ) -> DueReminder | Reminder:
        """Return the message for the reminder, or its next state if it has nothing to say."""
        group = await is_group(self._database, reminder.chat)
        to = self._links.address(reminder.addressee, reminder.chat)
        person = await profiles.load(self._database, reminder.addressee)
        viewer = Viewer(
            chat=reminder.chat,
            sender=reminder.addressee,
            now=now.astimezone(self._services.zone_for(person)),
            language=await self._services.language_of(reminder.addressee, reminder.chat),
            database=self._database,
            groups=self._services.groups.seen_by(to.sender),
            address=to,
            group=group,
            feeds=self._services.feeds.reaching(reminder.addressee, reminder.chat, group=group),
        )
        occasion_key = f"{reminder.due} {reminder.changed_at}{_part_of(reminder, now)}"
        if reminder.feed:
            events, waiting = feed_leads.outlook(viewer, reminder)
            if not events:
                return waiting
            text, display = feed_leads.announcement(viewer, events), None
            occasion_key = f"{reminder.came_at} {reminder.changed_at} {events}"
        elif reminder.is_briefing:
            text, display = await agenda.briefing(viewer), None
        else:
            late = reminder.moment < max(now - _LATE, self._polling_since or now)
            text, display = announcement(viewer, reminder, late=late)
        if not text:
            return after_delivery(reminder, now)
        # The key is the same for every attempt, so that Matrix shows it once.
        key = hashlib.sha256(
            f"{reminder.request} {reminder.id} {occasion_key}".encode()
        ).hexdigest()
        outgoing = Outgoing(
            key=key[:32],
            chat=chat,
            reply=Reply(text, display.buttons, key[32:48]) if display else Reply(text),
            thread=reminder.thread,
            # The operator's lead time for a group is for none of its members in particular.
            notify=None if group and reminder.feed not in ("", ANY_FEED) else to.sender,
        )
        return DueReminder(reminder, outgoing, display, now)


def _part_of(reminder: Reminder, now: datetime) -> str:
    """Tell apart the messages for one occurrence: its lead times, and its repeats until done."""
    if occasion(reminder, now) is Occasion.DUE:
        return ""
    leads_passed = sum(not is_after(moment, now) for moment in lead_moments(reminder))
    return f" {leads_passed} {reminder.unanswered}"


async def _keep_display(writer: Writer, due: DueReminder) -> None:
    reminder = due.reminder
    if due.display is None:
        return
    await displays.save(
        writer,
        str(due.outgoing.reply.question),
        due.display,
        chat=reminder.chat,
        thread=reminder.thread,
        sender=reminder.addressee,
        at=due.at.timestamp(),
    )
