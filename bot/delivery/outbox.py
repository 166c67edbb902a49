"""The outbox: replies that wait to be sent, and what each sent message referred to."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import TypeAdapter

from bot.assistant.response import Notice
from bot.channels.base import Channel, Outgoing
from learning import dialogue
from skills.core.message import Message, channel_of
from skills.core.storage import Reader, Table, Writer
from skills.language.reply import Reply

TABLES = (
    Table("outbox", moves_with_chat=True, personal=None, by_account=True),
    Table(
        "sent",
        moves_with_chat=False,
        personal=None,
        erasure=("DELETE FROM sent WHERE chat = ?1",),
        expired="NOT EXISTS (SELECT 1 FROM requests WHERE id = request)"
        " AND NOT EXISTS (SELECT 1 FROM hand_offs WHERE 'hand-off ' || number = sent.question)"
        " AND NOT EXISTS (SELECT 1 FROM displays WHERE id = question)"
        " AND NOT EXISTS (SELECT 1 FROM conversations c"
        " WHERE (c.chat, c.question) = (sent.chat, sent.question))",
    ),
)

_JSON = TypeAdapter(Outgoing)


@dataclass(frozen=True, slots=True)
class OutboxEntry:
    """One part of a reply that waits to be sent."""

    position: int
    outgoing: Outgoing
    request: str | None
    is_last_part: bool
    uncertain_attempts: int
    is_report: bool


@dataclass(frozen=True, slots=True)
class Unreadable:
    """An outbox row whose stored reply cannot be parsed."""

    position: int
    is_report: bool


async def add(
    writer: Writer,
    chat: str,
    parts: Sequence[Reply],
    answered: Message | None = None,
    request: str | None = None,
    *,
    thread: str = "",
    notify: str | None = None,
    is_report: bool = False,
) -> None:
    thread = answered.thread if answered else thread
    reply_to = answered.id if answered and answered.group and not answered.pressed else None
    for number, part in enumerate(parts, 1):
        outgoing = Outgoing(
            key=secrets.token_hex(16),
            chat=chat,
            reply=part,
            thread=thread,
            reply_to=reply_to,
            notify=notify,
            file_for=answered.sender if answered and part.file else None,
        )
        await writer.execute(
            "INSERT INTO outbox (chat, request, is_last_part, is_report, outgoing)"
            " VALUES (?, ?, ?, ?, ?)",
            *(chat, request, number == len(parts), is_report),
            _JSON.dump_json(outgoing, exclude_defaults=True).decode(),
        )


async def add_notices(
    writer: Writer,
    channels: Mapping[str, Channel],
    notices: Iterable[Notice],
    *,
    is_report: bool = False,
) -> None:
    """Queue the notices, except those for a messenger that is not configured."""
    for notice in notices:
        if channel := channels.get(channel_of(notice.chat)):
            parts = channel.split(Reply(notice.text, notice.buttons, notice.about))
            await add(
                writer,
                notice.chat,
                parts,
                thread=notice.thread,
                notify=notice.person,
                is_report=is_report,
            )


async def oldest(database: Reader, chat: str) -> OutboxEntry | Unreadable | None:
    # Read as a blob, since damaged UTF-8 in a text column would fail the query itself.
    row = await database.row(
        "SELECT position, request, is_last_part, uncertain_attempts, is_report,"
        " CAST(outgoing AS BLOB) AS outgoing FROM outbox WHERE chat = ? ORDER BY position LIMIT 1",
        chat,
    )
    if row is None:
        return None
    try:
        outgoing = _JSON.validate_json(row["outgoing"])
    except ValueError:
        return Unreadable(row["position"], row["is_report"])
    if outgoing.chat != chat:
        # The message that it answers stayed behind in the old chat.
        outgoing = replace(outgoing, chat=chat, reply_to=None)
    return OutboxEntry(
        position=row["position"],
        outgoing=outgoing,
        request=row["request"],
        is_last_part=row["is_last_part"],
        uncertain_attempts=row["uncertain_attempts"],
        is_report=row["is_report"],
    )


async def waiting_chats(database: Reader) -> list[str]:
    return [row["chat"] for row in await database.rows("SELECT DISTINCT chat FROM outbox")]


async def count_uncertain(writer: Writer, entry: OutboxEntry) -> None:
    await writer.execute(
        "UPDATE outbox SET uncertain_attempts = uncertain_attempts + 1 WHERE position = ?",
        entry.position,
    )


async def drop(writer: Writer, entry: OutboxEntry | Unreadable) -> None:
    await writer.execute("DELETE FROM outbox WHERE position = ?", entry.position)


async def mark_seen(writer: Writer, entry: OutboxEntry, at: datetime) -> None:
    """Record that the entry's question may have been read, and so be answered, from `at` on."""
    if entry.is_last_part and (question := entry.outgoing.reply.question):
        await dialogue.mark_sent(writer, entry.outgoing.chat, question, at)


async def record_sent(
    writer: Writer, outgoing: Outgoing, message_id: str, request: str | None = None
) -> None:
    await writer.execute(
        "INSERT OR REPLACE INTO sent (chat, message_id, thread, request, question)"
        " VALUES (?, ?, ?, ?, ?)",
        *(outgoing.chat, message_id, outgoing.thread, request, outgoing.reply.question),
    )


async def with_context(database: Reader, message: Message) -> Message:
    """Return the message with the question, request and thread of the bot message it replies to."""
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
