"""The `Channel` for Telegram, and the pacer that keeps sends within Telegram's rate limits."""

import asyncio
import contextlib
import logging
import re
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from telegram import (
    CallbackQuery,
    ChatMemberRestricted,
    LinkPreviewOptions,
    Message,
    ReplyParameters,
)
from telegram.constants import BotCommandLimit, ChatAction
from telegram.error import InvalidToken

from bot.channels.base import Heartbeat, Intake, Outgoing, RetryLaterError
from bot.channels.telegram import api, media, outbound
from bot.channels.telegram.api import (
    REQUEST_FAILURES,
    Backoff,
    Timings,
    describe,
    in_brief,
    make_bot,
    send_failure,
)
from bot.channels.telegram.inbound import Poller
from bot.config.schema import TelegramSettings
from bot.errors import SetupError
from skills.core.message import FileReference
from skills.language.reply import Reply
from skills.language.words import shorten, storable

log = logging.getLogger(__name__)

_MENU_COMMAND = re.compile(r"[a-z0-9_]{1,32}")


@dataclass(frozen=True, slots=True)
class _Limit:
    messages: int
    seconds: float

    def wait(self, sent: Sequence[float], now: float) -> float:
        return sent[-self.messages] + self.seconds - now if len(sent) >= self.messages else 0


_OVERALL = _Limit(30, 1)
# Telegram asks for about one a second, and tolerates bursts.
_PRIVATE_CHAT = _Limit(20, 20)
_GROUP = _Limit(20, 60)


class TelegramChannel:
    """The `Channel` for one Telegram bot."""

    name = api.NAME
    _poller: Poller

    def __init__(
        self,
        settings: TelegramSettings,
        menus: Mapping[str, Sequence[tuple[str, str]]],
        language: str,
        *,
        timings: Timings | None = None,
    ) -> None:
        """`menus` holds each language's commands and descriptions; `language`'s is the default."""
        self._menus = menus
        self._language = language
        self._timings = timings or Timings()
        self._bot = make_bot(settings, self._timings)
        self._pacer = Pacer()
        self._heartbeat = Heartbeat(patience=2 * (self._timings.poll + self._timings.request))

    @property
    def fault(self) -> str | None:
        return self._heartbeat.fault

    async def start(self, intake: Intake) -> None:
        await self._log_in()
        self._poller = Poller(self._bot, intake, self._timings, self._heartbeat)
        log.info("Connected to Telegram as %s", self._bot.name)
        if not self._bot.can_read_all_group_messages:
            log.info(
                "Privacy mode is on: in a group where it is no admin, %s gets commands, replies "
                "and button presses, but no mentions and no bare answers such as 1. To change "
                "that, send /setprivacy to @BotFather, then add the bot to the group anew.",
                self._bot.name,
            )

    async def receive(self) -> None:
        # Neither a slow menu nor a slow answer to a press holds up the next poll.
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._publish_menus())
            await self._poller.run(lambda press: tasks.create_task(self._acknowledge(press)))

    def split(self, reply: Reply) -> list[Reply]:
        return reply.split(partial(outbound.fits, caption=reply.file is not None))

    async def send(self, outgoing: Outgoing) -> str:
        chat = api.number_of(outgoing.chat)
        await self._pacer.take_turn(chat)
        try:
            sent = await self._post(chat, outgoing)
        except REQUEST_FAILURES as error:
            if outgoing.thread and api.is_topic_gone(error):
                # A reply would land in the topic of the message that it answers.
                return await self.send(replace(outgoing, thread="", reply_to=None))
            raise send_failure(error, self._bot.token) from None
        return api.message_id(self._bot.id, chat, sent.id)

    async def download(self, file: FileReference, most_bytes: int) -> bytes:
        return await media.download(self._bot, file.source, most_bytes, self._timings.upload)

    async def show_typing(self, chat: str, thread: str) -> None:
        async with self._best_effort("Showing that the bot types", logging.DEBUG):
            await self._bot.send_chat_action(api.number_of(chat), ChatAction.TYPING, _topic(thread))

    async def is_member(self, chat: str, sender: str) -> bool:
        async with self._best_effort("Asking who is in a group", logging.INFO):
            member = await self._bot.get_chat_member(api.number_of(chat), api.number_of(sender))
            if isinstance(member, ChatMemberRestricted):
                return member.is_member
            return member.status not in (member.LEFT, member.BANNED)
        return False

    async def close(self) -> None:
        await self._bot.shutdown()

    async def _post(self, chat: int, outgoing: Outgoing) -> Message:
        reply = outgoing.reply
        text, entities = storable(reply.text.plain), outbound.entities_of(reply.text) or None
        common: dict[str, Any] = {
            "reply_markup": outbound.keyboard_of(reply),
            "message_thread_id": _topic(outgoing.thread),
            "reply_parameters": self._as_reply(outgoing.reply_to, chat),
        }
        if reply.file is None:
            no_preview = LinkPreviewOptions(is_disabled=True)
            async with asyncio.timeout(self._timings.request):
                return await self._bot.send_message(
                    chat, text, entities=entities, link_preview_options=no_preview, **common
                )
        document, seconds = outbound.document_of(reply.file), self._timings.upload
        common |= {"read_timeout": seconds, "write_timeout": seconds}
        async with asyncio.timeout(seconds):
            return await self._bot.send_document(
                chat, document, caption=text, caption_entities=entities, **common
            )

    async def _log_in(self) -> None:
        backoff = Backoff("Connecting to Telegram", self._timings, self._bot.token)
        while True:
            try:
                async with asyncio.timeout(self._timings.request):
                    return await self._bot.initialize()
            except InvalidToken as error:
                self._heartbeat.failed(in_brief(error))
                # The library's error quotes the token.
                raise SetupError(describe(error, self._bot.token)) from None
            except REQUEST_FAILURES as error:
                self._heartbeat.failed(in_brief(error))
                await backoff.pause(error)

    async def _publish_menus(self) -> None:
        for code in (None, *self._menus):
            commands = [
                (name, shorten(description, BotCommandLimit.MAX_DESCRIPTION))
                for name, description in self._menus.get(code or self._language, ())
                # One name that Telegram refuses would cost the whole menu.
                if _MENU_COMMAND.fullmatch(name)
            ]
            async with self._best_effort("Setting the command menu", logging.WARNING):
                await self._bot.set_my_commands(commands, language_code=code)

    async def _acknowledge(self, press: CallbackQuery) -> None:
        # Stops the button's spinner. Telegram refuses it for a press from a backlog.
        async with self._best_effort("Acknowledging a button press", logging.DEBUG):
            await self._bot.answer_callback_query(press.id)

    @contextlib.asynccontextmanager
    async def _best_effort(self, activity: str, level: int) -> AsyncIterator[None]:
        """Wrap a request that the bot can do without: one attempt, and a failure is only logged."""
        try:
            async with asyncio.timeout(self._timings.request):
                yield
        except Exception as error:
            log.log(level, "%s failed: %s", activity, describe(error, self._bot.token))

    def _as_reply(self, message: str | None, chat: int) -> ReplyParameters | None:
        number = api.message_number(message, self._bot.id, chat) if message else None
        return ReplyParameters(number, allow_sending_without_reply=True) if number else None


def _topic(thread: str) -> int | None:
    return int(thread) if thread else None


class Pacer:
    """Delays a send only if it would exceed one of Telegram's rate limits."""

    def __init__(
        self,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._clock = clock
        self._sleep = sleep
        self._sent: deque[tuple[float, int]] = deque()

    async def take_turn(self, chat: int) -> None:
        """Sleep through a short wait.

        For a long one, raise `RetryLaterError` so the outbox waits.
        """
        while (wait := self._wait(chat)) > 0:
            if wait > _OVERALL.seconds:
                raise RetryLaterError("Telegram's limit for one chat is reached", after=wait)
            await self._sleep(wait)
        self._sent.append((self._clock(), chat))

    def _wait(self, chat: int) -> float:
        now = self._clock()
        while self._sent and self._sent[0][0] <= now - _GROUP.seconds:
            self._sent.popleft()
        in_chat = _GROUP if chat < 0 else _PRIVATE_CHAT
        return max(
            _OVERALL.wait([at for at, _ in self._sent], now),
            in_chat.wait([at for at, to in self._sent if to == chat], now),
        )
