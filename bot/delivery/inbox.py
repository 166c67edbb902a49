"""The inbox: received messages, kept until their response is committed.

It also stores what was set aside, and each channel's state.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from pydantic import TypeAdapter

from skills.core.message import MAX_TEXT_LENGTH, Message
from skills.core.storage import Reader, Table, Writer

TABLES = (
    # A handled message leaves only its id. Those that wait are the sender's next requests.
    Table(
        "inbox",
        moves_with_chat=True,
        personal=None,
        erasure=("DELETE FROM inbox WHERE chat = ?1 AND message IS NULL",),
        expired="message IS NULL AND received_at < ?1",
        by_account=True,
    ),
    Table(
        "set_aside",
        moves_with_chat=True,
        personal="sender = ?1",
        expired="at < ?1",
        by_account=True,
    ),
    Table("channel_state", moves_with_chat=False, personal=None),
)

_JSON = TypeAdapter(Message)


async def add(writer: Writer, messages: Sequence[Message]) -> None:
    """Store the messages, except those that are already known."""
    for message in messages:
        # One character over the limit is enough to refuse it.
        kept = replace(message, text=message.text[: MAX_TEXT_LENGTH + 1])
        await writer.execute(
            "INSERT OR IGNORE INTO inbox (chat, origin, message_id, received_at, message)"
            " VALUES (coalesce((SELECT new FROM moved_chats WHERE old = ?1), ?1), ?1, ?2, ?3, ?4)",
            *(message.chat, message.id, time.time(), _JSON.dump_json(kept).decode()),
        )


async def oldest(database: Reader, chat: str) -> tuple[int, Message | None] | None:
    """Return the position and message of the chat's oldest entry. An unreadable message is None."""
    # Read as a blob, since damaged UTF-8 in a text column would fail the query itself.
    row = await database.row(
        "SELECT position, received_at, CAST(message AS BLOB) AS message FROM inbox"
        " WHERE chat = ? AND message IS NOT NULL ORDER BY position LIMIT 1",
        chat,
    )
    if row is None:
        return None
    try:
        received = datetime.fromtimestamp(row["received_at"], UTC)
        message = _JSON.validate_json(row["message"])
    except (ValueError, TypeError, OverflowError):
        return row["position"], None
    return row["position"], replace(message, chat=chat, received=received)


async def finish(writer: Writer, position: int, rest: Message | None) -> None:
    """Mark the message as handled. Its remaining request, if any, takes its position."""
    left = _JSON.dump_json(rest).decode() if rest else None
    await writer.execute(
        "UPDATE inbox SET message = ?, attempts = 0 WHERE position = ?", left, position
    )


async def set_aside(writer: Writer, position: int, cause: str) -> None:
    await writer.execute(
        "INSERT INTO set_aside (chat, sender, at, cause, data) SELECT chat,"
        " coalesce(iif(json_valid(message), json_extract(message, '$.sender'), NULL), ''),"
        " ?, ?, message FROM inbox WHERE position = ? AND message IS NOT NULL",
        *(time.time(), cause, position),
    )
    await finish(writer, position, None)


async def keep_aside(writer: Writer, chat: str, sender: str, cause: str, data: str) -> None:
    """Set aside a damaged row of another table. `data` is JSON."""
    await writer.execute(
        "INSERT INTO set_aside (chat, sender, at, cause, data) VALUES (?, ?, ?, ?, ?)",
        *(chat, sender, time.time(), cause, data),
    )


async def set_attempts(writer: Writer, position: int, attempts: int) -> None:
    await writer.execute("UPDATE inbox SET attempts = ? WHERE position = ?", attempts, position)


async def heads(database: Reader) -> list[tuple[str, int, int]]:
    """Return the chat, position and attempts of each chat's oldest waiting message."""
    rows = await database.rows(
        "SELECT chat, min(position), attempts FROM inbox WHERE message IS NOT NULL GROUP BY chat"
    )
    return [(chat, position, attempts) for chat, position, attempts in rows]


async def waiting_chats(database: Reader) -> list[str]:
    rows = await database.rows("SELECT DISTINCT chat FROM inbox WHERE message IS NOT NULL")
    return [row["chat"] for row in rows]


async def state_of(database: Reader, channel: str) -> dict[str, str]:
    rows = await database.rows("SELECT key, value FROM channel_state WHERE channel = ?", channel)
    return {row["key"]: row["value"] for row in rows}


async def save_state(writer: Writer, channel: str, state: Mapping[str, str | None]) -> None:
    await writer.execute_many(
        "DELETE FROM channel_state WHERE channel = ? AND key = ?",
        [(channel, key) for key, value in state.items() if value is None],
    )
    await writer.execute_many(
        "INSERT OR REPLACE INTO channel_state (channel, key, value) VALUES (?, ?, ?)",
        [(channel, key, value) for key, value in state.items() if value is not None],
    )
