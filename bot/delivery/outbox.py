"""Replies that wait for their messenger, and what each sent one was about."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import TypeAdapter

from bot.channels.base import Outgoing
from learning import dialogue
from skills.core.message import Message
from skills.core.reply import Reply
from skills.core.storage import Reader, Table, Writer

TABLES = (Table("outbox", moves_with_chat=True), Table("sent", moves_with_chat=False))

_JSON = TypeAdapter(Outgoing)


@dataclass(frozen=True, slots=True)
class Waiting:
    position: int
    outgoing: Outgoing
    request: str | None
    is_last_part: bool
    uncertain_attempts: int


async def add(
    writer: Writer,
    chat: str,
    parts: Sequence[Reply],
    answered: Message | None = None,
    request: str | None = None,
    notify: str | None = None,
) -> None:
    thread = answered.thread if answered else ""
    reply_to = answered.id if answered and answered.group and not answered.pressed else None
    for number, part in enumerate(parts, 1):
        outgoing = Outgoing(
            key=secrets.token_hex(16),
            chat=chat,
            reply=part,
            thread=thread,
            reply_to=reply_to,
            notify=notify,
        )
        await writer.execute(
            "INSERT INTO outbox (chat, request, is_last_part, outgoing) VALUES (?, ?, ?, ?)",
            *(chat, request, number == len(parts)),
            _JSON.dump_json(outgoing, exclude_defaults=True).decode(),
        )


async def oldest(database: Reader, chat: str) -> Waiting | None:
    row = await database.row("SELECT * FROM outbox WHERE chat = ? ORDER BY position LIMIT 1", chat)
    if row is None:
        return None
    outgoing = _JSON.validate_json(row["outgoing"])
    if outgoing.chat != chat:
        # The message that it answers stayed behind in the old chat.
        outgoing = replace(outgoing, chat=chat, reply_to=None)
    return Waiting(
        row["position"], outgoing, row["request"], row["is_last_part"], row["uncertain_attempts"]
    )


async def waiting_chats(database: Reader) -> list[str]:
    return [row["chat"] for row in await database.rows("SELECT DISTINCT chat FROM outbox")]


async def count_uncertain(writer: Writer, waiting: Waiting) -> None:
    await writer.execute(
        "UPDATE outbox SET uncertain_attempts = uncertain_attempts + 1 WHERE position = ?",
        waiting.position,
    )


async def drop(writer: Writer, waiting: Waiting) -> None:
    await writer.execute("DELETE FROM outbox WHERE position = ?", waiting.position)


async def mark_seen(writer: Writer, waiting: Waiting, at: datetime) -> None:
    """From `at` on, its question may have been read, and so may be answered."""
    if waiting.is_last_part and (question := waiting.outgoing.reply.question):
        await dialogue.mark_sent(writer, waiting.outgoing.chat, question, at)


async def record_sent(
    writer: Writer, outgoing: Outgoing, message_id: str, request: str | None = None
) -> None:
    await writer.execute(
        "INSERT OR REPLACE INTO sent (chat, message_id, thread, request, question)"
        " VALUES (?, ?, ?, ?, ?)",
        *(outgoing.chat, message_id, outgoing.thread, request, outgoing.reply.question),
    )


async def with_context(database: Reader, message: Message) -> Message:
    """The message, knowing which of the bot's questions and answers it refers to."""
    if message.reply_to is None:
        return message
    row = await database.row(
        "SELECT * FROM sent WHERE chat = ? AND message_id = ?", message.chat, message.reply_to
    )
    if row is None:
        return message
    return replace(
        message,
        question=message.question or row["question"],
        request=row["request"],
        thread=row["thread"],
    )
