"""Each sender's latest writes in a chat, with what it takes to undo them."""

import json
from dataclasses import dataclass
from typing import Any

from learning.requests import Request
from skills.core.call import Value
from skills.core.message import Message
from skills.core.storage import OWN, Reader, Table, Writer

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
)

MOST_KEPT = 20


@dataclass(frozen=True, slots=True)
class Change:
    id: int
    request: str
    skill: str
    state: Any
    amends: dict[str, Value] | None
    """The arguments of the write that it replaced."""


async def record(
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


async def last(database: Reader, message: Message) -> Change | None:
    return await _newest(database, "sender = ? AND chat = ?", message.sender, message.chat)


async def made_by(database: Reader, request: str, skill: str) -> Change | None:
    return await _newest(database, "request = ? AND skill = ?", request, skill)


async def make_last(writer: Writer, change: Change) -> None:
    await writer.execute(
        "INSERT INTO changes (sender, chat, request, skill, state, amends)"
        " SELECT sender, chat, request, skill, state, amends FROM changes WHERE id = ?",
        change.id,
    )
    await drop(writer, change)


async def drop(writer: Writer, change: Change) -> None:
    await writer.execute("DELETE FROM changes WHERE id = ?", change.id)


async def _newest(database: Reader, condition: str, *parameters: object) -> Change | None:
    row = await database.row(
        f"SELECT * FROM changes WHERE {condition} ORDER BY id DESC LIMIT 1", *parameters
    )
    if row is None:
        return None
    state, amends = json.loads(row["state"]), json.loads(row["amends"])
    return Change(row["id"], row["request"], row["skill"], state, amends)
