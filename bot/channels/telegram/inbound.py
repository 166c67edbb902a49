"""Polls Telegram for updates, turns them into messages, and finds whether they address the bot.

An offset makes Telegram forget every update below it, and after a quiet week the next number is
random, so an old offset can destroy new messages. Hence an offset is sent only in the poll right
after its batch. The batch's update numbers are stored instead: after a crash or an outage the poll
has no offset, and those numbers tell repeated updates from new ones.
"""

import asyncio
import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import telegram
from telegram import Bot, CallbackQuery, Update
from telegram.error import Conflict

from bot.channels.base import Heartbeat, Intake
from bot.channels.telegram.api import (
    Backoff,
    Timings,
    album_id,
    id_of,
    in_brief,
    message_id,
    press_id,
)
from bot.channels.telegram.media import file_of
from skills.core.message import SHARED_IDS, Attachment, Message

log = logging.getLogger(__name__)

WANTED_UPDATES = (telegram.Update.MESSAGE, telegram.Update.CALLBACK_QUERY)
_ATTACHMENTS = {
    "photo": Attachment.PHOTO,
    "live_photo": Attachment.PHOTO,
    "sticker": Attachment.STICKER,
    "voice": Attachment.VOICE,
    "video_note": Attachment.VOICE,
    "animation": Attachment.OTHER,
    "audio": Attachment.VOICE,
    "checklist": Attachment.OTHER,
    "contact": Attachment.OTHER,
    "dice": Attachment.OTHER,
    "document": Attachment.DOCUMENT,
    "game": Attachment.OTHER,
    "location": Attachment.OTHER,
    "paid_media": Attachment.OTHER,
    "poll": Attachment.OTHER,
    "rich_message": Attachment.OTHER,
    "story": Attachment.OTHER,
    "video": Attachment.OTHER,
}
_COMMAND_FOR_A_BOT = re.compile(r"(?P<command>/\w+)@(?P<bot>\w+)(?!\S)")


@dataclass(frozen=True, slots=True)
class Migration:
    """The change of id when a group becomes a supergroup."""

    old: str
    new: str


class Poller:
    """The long-polling loop, which commits each batch of updates before it confirms them."""

    def __init__(self, bot: Bot, intake: Intake, timings: Timings, heartbeat: Heartbeat) -> None:
        self._bot = bot
        self._intake = intake
        self._timings = timings
        self._heartbeat = heartbeat
        # Each bot has its own numbers, and the operator may change the token.
        self._cursor_key = f"updates:{bot.id}"

    async def run(self, on_press: Callable[[CallbackQuery], object]) -> None:
        backoff = Backoff("Receiving from Telegram", self._timings, self._bot.token)
        # The first poll, and the first after a failure, return at once to show that polling works.
        offset, wait = None, 0
        while True:
            try:
                updates = await self._fetch(offset, wait)
                await self._commit(updates)
            # This catches the inbox's failures too: on a full disk, the updates stay with Telegram.
            except Exception as error:
                # A short poll would slip past a second poller, and so end the back-off.
                offset, wait = None, self._timings.poll if isinstance(error, Conflict) else 0
                self._heartbeat.failed(in_brief(error))
                await backoff.pause(error)
                continue
            self._heartbeat.succeeded()
            backoff.succeeded()
            wait = self._timings.poll
            offset = updates[-1].update_id + 1 if updates else None
            for update in updates:
                if update.callback_query:
                    on_press(update.callback_query)

    async def _fetch(self, offset: int | None, wait: int) -> Sequence[Update]:
        # An overall limit: the HTTP client's own time-out restarts with every byte that arrives.
        async with asyncio.timeout(wait + self._timings.request):
            return await self._bot.get_updates(offset, timeout=wait, allowed_updates=WANTED_UPDATES)

    async def _commit(self, updates: Sequence[Update]) -> None:
        if not updates:
            return
        committed = (await self._intake.state()).get(self._cursor_key, "").split()
        numbers: list[str] = []
        messages: list[Message] = []
        for position, update in enumerate(updates, 1):
            number = str(update.update_id)
            event = None if number in committed else self._read(update, updates[position:])
            if isinstance(event, Migration):
                # What was written in the old chat has to be in the inbox to move with it.
                await self._accept(messages, numbers)
                await self._intake.move_chat(event.old, event.new)
                messages = []
            elif event:
                messages.append(event)
            numbers.append(number)
        await self._accept(messages, numbers)

    async def _accept(self, messages: Sequence[Message], numbers: Sequence[str]) -> None:
        await self._intake.accept(messages, {self._cursor_key: " ".join(numbers)})

    def _read(self, update: Update, later: Sequence[Update]) -> Message | Migration | None:
        try:
            return read_update(update, later, self._bot.bot)
        except Exception as error:
            log.warning("Skipped unreadable update %d (%s)", update.update_id, type(error).__name__)
            return None


def read_update(
    update: telegram.Update, later: Sequence[telegram.Update], me: telegram.User
) -> Message | Migration | None:
    """Return the update's message or migration. None for edits, other bots and service messages."""
    if update.callback_query:
        return _read_press(update.callback_query, later, me)
    if update.message:
        return _read_migration(update.message) or _read_message(update.message, me)
    return None


def _read_migration(message: telegram.Message) -> Migration | None:
    if message.migrate_to_chat_id:
        return Migration(id_of(message.chat_id), id_of(message.migrate_to_chat_id))
    if message.migrate_from_chat_id:
        return Migration(id_of(message.migrate_from_chat_id), id_of(message.chat_id))
    return None


def _read_message(message: telegram.Message, me: telegram.User) -> Message | None:
    author = message.from_user
    if author is None:
        return None
    # Whoever writes in the name of a chat appears as one of Telegram's own bots.
    anonymous = message.sender_chat is not None or id_of(author.id) in SHARED_IDS
    if author.is_bot and not anonymous:
        return None
    attachment, file = _attachment(message), file_of(message)
    if message.text is None and message.caption is None and attachment is None:
        return None
    group = message.chat.type != telegram.Chat.PRIVATE
    parent = _replied_to(message)
    implied = not group or (parent is not None and parent.from_user == me)
    address = address_of(message, me, implied=implied)
    if address is None:
        return None
    return Message(
        chat=id_of(message.chat_id),
        sender=id_of(author.id),
        text=address.text,
        at=message.date.astimezone(UTC),
        id=_id(message, me),
        thread=_thread(message),
        group=group,
        title=message.chat.title or "",
        name="" if anonymous else author.full_name,
        addressed=address.to_bot,
        attachment=file.kind if file and attachment is Attachment.DOCUMENT else attachment,
        file=file,
        forwarded=message.forward_origin is not None,
        anonymous=anonymous,
        reply_to=message_id(me.id, message.chat_id, parent.id) if parent else None,
        quoted=(_text_of(parent) or None) if parent else None,
    )


def _read_press(
    query: telegram.CallbackQuery, later: Sequence[telegram.Update], me: telegram.User
) -> Message | None:
    question, _, answer = (query.data or "").partition(":")
    message = query.message
    if message is None or not answer:
        return None
    pressed = message_id(me.id, message.chat.id, message.message_id)
    return Message(
        chat=id_of(message.chat.id),
        sender=id_of(query.from_user.id),
        text=answer,
        at=_latest_time_of_press(message.date, later),
        id=press_id(pressed, query.id),
        thread=_thread(message) if isinstance(message, telegram.Message) else "",
        group=message.chat.type != telegram.Chat.PRIVATE,
        reply_to=pressed,
        pressed=True,
        question=question or None,
    )


def _latest_time_of_press(shown: datetime, later: Sequence[telegram.Update]) -> datetime:
    """Return the latest time at which a button can have been pressed.

    A press has no date, but updates come in order, so it was made before the next message. Any
    earlier guess could let a press answer a question that had already expired.
    """
    dates = (update.message.date for update in later if update.message)
    now = datetime.now(UTC)
    return min(next((date for date in dates if date >= shown), now), now).astimezone(UTC)


def _id(message: telegram.Message, me: telegram.User) -> str:
    # An album arrives as up to ten messages. Under one id, the bare ones get a single answer.
    if message.media_group_id and not message.caption:
        return album_id(me.id, message.chat_id, message.media_group_id)
    return message_id(me.id, message.chat_id, message.id)


def _thread(message: telegram.Message) -> str:
    # Outside forums, replies carry a thread id too, and sending to that one fails.
    return str(message.message_thread_id or "") if message.is_topic_message else ""


def _replied_to(message: telegram.Message) -> telegram.Message | None:
    parent = message.reply_to_message
    # In a topic, every message that replies to no other replies to the one that opened it.
    if parent and message.is_topic_message and parent.id == message.message_thread_id:
        return None
    return parent


def _attachment(message: telegram.Message) -> Attachment | None:
    for field, attachment in _ATTACHMENTS.items():
        # Fields newer than the library end up in `api_kwargs`.
        if getattr(message, field, None) or field in message.api_kwargs:
            return attachment
    return None


@dataclass(frozen=True, slots=True)
class AddressedText:
    """A message's text without the bot's name, and whether it is meant for the bot."""

    text: str
    to_bot: bool


def address_of(
    message: telegram.Message, me: telegram.User, *, implied: bool
) -> AddressedText | None:
    """Return the text and whether it addresses the bot, or None for another bot's command.

    `implied` is true in a private chat and for a reply to the bot.
    """
    text = _text_of(message)
    if command := _COMMAND_FOR_A_BOT.match(text):
        if not _is_name_of(me, command["bot"]):
            return None
        return AddressedText(command["command"] + text[command.end() :], to_bot=True)
    if around := _around_first_mention(message, me):
        before, after = around
        if not before.strip():
            return AddressedText(re.sub(r"^[,:]?\s*", "", after), to_bot=True)
        # Where it is not needed to address the bot, a mention is part of what is being said.
        if not implied:
            return AddressedText(before.rstrip(" ") + after, to_bot=True)
    return AddressedText(text, to_bot=implied)


def _around_first_mention(message: telegram.Message, me: telegram.User) -> tuple[str, str] | None:
    for entity in message.entities or message.caption_entities:
        start, end = entity.offset, entity.offset + entity.length
        mention = _text_of(message, start, end) if entity.type == entity.MENTION else ""
        by_name = _is_name_of(me, mention.removeprefix("@"))
        if by_name or (entity.type == entity.TEXT_MENTION and entity.user == me):
            return _text_of(message, 0, start), _text_of(message, end)
    return None


def _text_of(message: telegram.Message, start: int = 0, end: int | None = None) -> str:
    """Return the text or caption, with each hidden link's address in brackets after its words.

    `start` and `end` count UTF-16 units, as the offsets of entities do.
    """
    units = (message.text or message.caption or "").encode("utf-16-le", "surrogatepass")
    end = len(units) // 2 if end is None else end

    def between(first: int, last: int) -> str:
        return units[2 * first : 2 * last].decode("utf-16-le", "replace")

    pieces = []
    for link in message.entities or message.caption_entities:
        stop = link.offset + link.length
        if link.url and start < stop <= end and link.url != between(link.offset, stop):
            words = between(start, stop)
            trimmed = words.rstrip()
            pieces.append(f"{trimmed} ({link.url}){words.removeprefix(trimmed)}")
            start = stop
    return "".join(pieces) + between(start, end)


def _is_name_of(me: telegram.User, username: str) -> bool:
    return username.lower() == (me.username or "").lower()
