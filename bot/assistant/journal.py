"""The undo history, and the journal that keeps an outside call from running twice."""

import json
from dataclasses import dataclass
from typing import Any

from learning.requests import Request
from skills.core.call import Value
from skills.core.message import Message
from skills.core.storage import OWN, Reader, Store, Table, Writer

TABLES = (
    Table(
        "changes",
        moves_with_chat=True,
        personal=OWN,
        exported="chat, request, skill, amends",
        # What somebody else deleted lives on in their undo.
        erasure=(f"DELETE FROM changes WHERE {OWN} OR ?1 IN (SELECT atom FROM json_tree(state))",),
        expired="request NOT IN (SELECT id FROM requests)",
    ),
    Table("effects", moves_with_chat=True, personal=OWN),
)
MOST_KEPT = 20


@dataclass(frozen=True, slots=True)
class UndoEntry:
    id: int
    request: str
    skill: str
    state: Any
    amends: dict[str, Value] | None
    """The arguments of the write that it replaced."""


async def record_change(
    writer: Writer, chat: str, request: Request, state: object, amends: dict[str, Value] | None
) -> None:
    await writer.execute(
        "INSERT INTO changes (sender, chat, request, skill, state, amends)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        *(request.sender, chat, request.id, request.skill, json.dumps(state), json.dumps(amends)),
    )
    await writer.execute(
        "DELETE FROM changes WHERE id IN (SELECT id FROM changes WHERE sender = ? AND chat = ?"
        " ORDER BY id DESC LIMIT -1 OFFSET ?)",
        *(request.sender, chat, MOST_KEPT),
    )


async def last_change(database: Reader, message: Message) -> UndoEntry | None:
    return await _newest(database, "sender = ? AND chat = ?", message.sender, message.chat)


async def change_made_by(database: Reader, request: str, skill: str) -> UndoEntry | None:
    return await _newest(database, "request = ? AND skill = ?", request, skill)


async def make_last(writer: Writer, change: UndoEntry) -> None:
    await writer.execute(
        "INSERT INTO changes (sender, chat, request, skill, state, amends)"
        " SELECT sender, chat, request, skill, state, amends FROM changes WHERE id = ?",
        change.id,
    )
    await drop_change(writer, change)


async def drop_change(writer: Writer, change: UndoEntry) -> None:
    await writer.execute("DELETE FROM changes WHERE id = ?", change.id)


async def _newest(database: Reader, condition: str, *parameters: object) -> UndoEntry | None:
    row = await database.row(
        f"SELECT * FROM changes WHERE {condition} ORDER BY id DESC LIMIT 1", *parameters
    )
    if row is None:
        return None
    state, amends = json.loads(row["state"]), json.loads(row["amends"])
    return UndoEntry(row["id"], row["request"], row["skill"], state, amends)


async def begin_effect(database: Store, message: Message, skill: str) -> bool:
    """False if this message has begun one before, and never reached its commit."""
    if not message.id:
        # Only the inbox hands a message over again, and that goes by its id.
        return True
    async with database.transaction() as writer:
        added = await writer.row(
            "INSERT OR IGNORE INTO effects (chat, sender, message_id, skill) VALUES (?, ?, ?, ?)"
            " RETURNING 1",
            *(message.chat, message.sender, message.id, skill),
        )
    return added is not None


async def end_effect(writer: Writer, message: Message) -> None:
    await writer.execute(
        "DELETE FROM effects WHERE chat = ? AND message_id = ?", message.chat, message.id
    )
