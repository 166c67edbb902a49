"""Telegram's updates as the program's messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import telegram

from bot.channels.telegram.addressing import address_of
from bot.channels.telegram.ids import album_id, id_of, message_id, press_id
from skills.core.message import Attachment, Message

WANTED_UPDATES = (telegram.Update.MESSAGE, telegram.Update.CALLBACK_QUERY)

_ATTACHMENTS = {
    "photo": Attachment.PHOTO,
    "live_photo": Attachment.PHOTO,
    "sticker": Attachment.STICKER,
    "voice": Attachment.VOICE,
    "video_note": Attachment.VOICE,
    "animation": Attachment.OTHER,
    "audio": Attachment.OTHER,
    "checklist": Attachment.OTHER,
    "contact": Attachment.OTHER,
    "dice": Attachment.OTHER,
    "document": Attachment.OTHER,
    "game": Attachment.OTHER,
    "location": Attachment.OTHER,
    "paid_media": Attachment.OTHER,
    "poll": Attachment.OTHER,
    "rich_message": Attachment.OTHER,
    "story": Attachment.OTHER,
    "video": Attachment.OTHER,
}


@dataclass(frozen=True, slots=True)
class Migration:
    """A group became a supergroup, and so got a new id."""

    old: str
    new: str


def read_update(
    update: telegram.Update, later: Sequence[telegram.Update], me: telegram.User
) -> Message | Migration | None:
    """None for what the bot does not act on: edits, other bots, service messages."""
    if update.callback_query:
        return _press(update.callback_query, later, me)
    if update.message:
        return _migration(update.message) or _written(update.message, me)
    return None


def _migration(message: telegram.Message) -> Migration | None:
    if message.migrate_to_chat_id:
        return Migration(id_of(message.chat_id), id_of(message.migrate_to_chat_id))
    if message.migrate_from_chat_id:
        return Migration(id_of(message.migrate_from_chat_id), id_of(message.chat_id))
    return None


def _written(message: telegram.Message, me: telegram.User) -> Message | None:
    author = message.from_user
    # Whoever writes in the name of a chat appears as one of Telegram's own bots.
    anonymous = message.sender_chat is not None
    if author is None or (author.is_bot and not anonymous):
        return None
    attachment = _attachment(message)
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
        addressed=address.to_bot,
        attachment=attachment,
        forwarded=message.forward_origin is not None,
        anonymous=anonymous,
        reply_to=message_id(me.id, message.chat_id, parent.id) if parent else None,
        quoted=(parent.text or parent.caption) if parent else None,
    )


def _press(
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
    """A press has no date, but updates come in order: it was made before the next message.

    Any earlier guess could let a press answer a question that had already expired.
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
