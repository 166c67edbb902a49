"""Reports to a chat and the admins that a message, reply, file or reminder was given up."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from bot.assistant.assistant import Assistant
from bot.assistant.response import Notice
from bot.channels.base import Channel, Outgoing
from bot.delivery import outbox
from skills.core.message import Message, channel_of
from skills.core.storage import Writer
from skills.language.locale import Locale, load_locale
from skills.language.reply import Reply, Text
from skills.language.words import shorten
from skills.reminders.store import DamagedReminder

log = logging.getLogger(__name__)


class DeadLetterCause(StrEnum):
    """Why a message or reminder was set aside. The values are stored."""

    CRASHES = "crashes"
    FAILS = "fails"
    UNREADABLE = "unreadable"
    REMINDER = "reminder"


@dataclass(frozen=True, slots=True)
class DeadLetterReport:
    """The text for the affected chat, if any, and the notices for the admins."""

    chat: str
    text: Text | None
    answered: Message | None
    notices: tuple[Notice, ...]
    thread: str = ""

    @property
    def chats(self) -> list[str]:
        return [self.chat, *(notice.chat for notice in self.notices)]


class DeadLetterReporter:
    """Words and queues the reports.

    It survives a failed look-up, since whatever broke the message may break that too.
    """

    def __init__(self, assistant: Assistant, channels: Mapping[str, Channel]) -> None:
        self._assistant = assistant
        self._channels = channels

    async def on_message(
        self, chat: str, message: Message | None, cause: DeadLetterCause
    ) -> DeadLetterReport:
        text = None
        if message is None:
            text = (await self._language_of(chat)).say("delivery.message_unreadable")
        elif message.addressed and self._assistant.services.access.allows(message.sender, chat):
            locale = await self._language_of(message.sender)
            text = locale.say("delivery.message_set_aside", text=shorten(message.text))
        sender = message.sender if message else ""
        notices = await self._for_admins(f"delivery.admin_{cause}", chat=chat, sender=sender)
        return DeadLetterReport(chat, text, message, notices)

    async def on_reply(self, chat: str) -> DeadLetterReport:
        text = (await self._language_of(chat)).say("delivery.reply_given_up")
        return DeadLetterReport(
            chat, text, None, await self._for_admins("delivery.admin_reply", chat=chat)
        )

    async def on_file(self, outgoing: Outgoing) -> DeadLetterReport:
        locale = await self._language_of(outgoing.file_for or outgoing.chat)
        return DeadLetterReport(
            outgoing.chat, locale.say("delivery.file_refused"), None, (), outgoing.thread
        )

    async def on_reminder(self, chat: str, damaged: DamagedReminder) -> DeadLetterReport:
        text = None
        if self._assistant.services.links.allows(damaged.sender, chat):
            locale = await self._language_of(damaged.sender)
            text = locale.say("delivery.reminder_unreadable", text=shorten(damaged.text))
        notices = await self._for_admins("delivery.admin_reminder", chat=chat)
        return DeadLetterReport(chat, text, None, notices)

    async def queue(self, writer: Writer, report: DeadLetterReport) -> None:
        if report.text:
            parts = self._channels[channel_of(report.chat)].split(Reply(report.text))
            await outbox.add(
                writer, report.chat, parts, report.answered, thread=report.thread, is_report=True
            )
        await outbox.add_notices(writer, self._channels, report.notices, is_report=True)

    async def _for_admins(self, key: str, **values: str) -> tuple[Notice, ...]:
        try:
            return await self._assistant.notices_for_admins(key, **values)
        except Exception:
            log.exception("Could not word a report for the admins")
            return ()

    async def _language_of(self, sender: str) -> Locale:
        try:
            return await self._assistant.language_of(sender)
        except Exception:
            log.exception("Could not look up the language of %s", sender)
            return load_locale(self._assistant.services.settings.language)
