"""The undo history, and the journal of calls with an outside effect.

The history holds each sender's latest writes in a chat. The journal keeps an outside call from
being repeated after a crash.
"""

import json
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from learning.requests import Request
from skills.core import copies
from skills.core.call import Value
from skills.core.message import Message
from skills.core.storage import OWN, Reader, Store, Table, Writer

_PEOPLE = ("sender", "recipient")


async def _erase_from_others(writer: Writer, sender: str) -> None:
    """Take the sender's rows out of the undo states of those who changed or deleted them."""

    def without_own(state: Any) -> Any:
        if isinstance(state, list):
            return [
                row
                for row in state
                if not (isinstance(row, dict) and sender in map(row.get, _PEOPLE))
            ]
        return {k: without_own(v) for k, v in state.items()} if isinstance(state, dict) else state

    rows = await writer.rows(
        "SELECT id, state FROM changes WHERE EXISTS"
        " (SELECT 1 FROM json_tree(state) WHERE key IN (?, ?) AND atom = ?)",
        *(*_PEOPLE, sender),
    )
    await writer.execute_many(
        "UPDATE changes SET state = ? WHERE id = ?",
        [(json.dumps(without_own(json.loads(state))), number) for number, state in rows],
    )


TABLES = (
    Table(
        "changes",
        moves_with_chat=True,
        personal=OWN,
        exported="chat, request, skill, amends",
        # An undo would bring rows back under ids that are no longer theirs.
        merging=("DELETE FROM changes WHERE sender IN (?1, ?2)",),
        unlinking=("DELETE FROM changes WHERE sender IN (?1, ?2)",),
        erasure=(
            f"DELETE FROM changes WHERE {OWN}",
            "UPDATE changes SET amends = json_remove(amends, '$.items')"
            f" WHERE request IN {copies.COPYING_REQUESTS}",
            _erase_from_others,
        ),
        expired="request NOT IN (SELECT id FROM requests)",
    ),
    Table("effects", moves_with_chat=True, personal=OWN, by_account=True),
)
MOST_KEPT = 20
_AMENDS: TypeAdapter[dict[str, Value] | None] = TypeAdapter(dict[str, Value] | None)


@dataclass(frozen=True, slots=True)
class UndoEntry:
    """One write of a skill, with the state needed to undo it."""

    id: int
    request: str
    skill: str
    state: Any
    amends: dict[str, Value] | None
    """The arguments of the earlier write that this one replaced."""


async def record_change(
    writer: Writer, chat: str, request: Request, state: object, amends: dict[str, Value] | None
) -> None:
    await writer.execute(
        "INSERT INTO changes (sender, chat, request, skill, state, amends)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        *(request.sender, chat, request.id, request.skill, json.dumps(state)),
        _AMENDS.dump_json(amends).decode(),
    )
    await writer.execute(
        "DELETE FROM changes WHERE id IN (SELECT id FROM changes WHERE sender = ? AND chat = ?"
        " ORDER BY id DESC LIMIT -1 OFFSET ?)",
        *(request.sender, chat, MOST_KEPT),
    )


async def last_change(
    database: Reader, message: Message, request: str | None = None
) -> UndoEntry | None:
    """Return the sender's last write in the chat, or the last one for this request."""
    condition = "sender = ? AND chat = ? AND request = coalesce(?, request)"
    return await _newest_change(database, condition, message.sender, message.chat, request)


async def change_made_by(database: Reader, request: str, skill: str) -> UndoEntry | None:
    return await _newest_change(database, "request = ? AND skill = ?", request, skill)


async def make_last(writer: Writer, change: UndoEntry) -> None:
    """Move the entry to the end of the history, so that the next undo takes it back."""
    await writer.execute(
        "INSERT INTO changes (sender, chat, request, skill, state, amends)"
        " SELECT sender, chat, request, skill, state, amends FROM changes WHERE id = ?",
        change.id,
    )
    await drop_change(writer, change)


async def drop_change(writer: Writer, change: UndoEntry) -> None:
    await writer.execute("DELETE FROM changes WHERE id = ?", change.id)


async def _newest_change(database: Reader, condition: str, *parameters: object) -> UndoEntry | None:
    row = await database.row(
        f"SELECT * FROM changes WHERE {condition} ORDER BY id DESC LIMIT 1", *parameters
    )
    if row is None:
        return None
    state, amends = json.loads(row["state"]), _AMENDS.validate_json(row["amends"])
    return UndoEntry(row["id"], row["request"], row["skill"], state, amends)


async def begin_effect(database: Store, message: Message, skill: str) -> bool:
    """Journal an outside call. Return False if the message began one before and never committed."""
    if not message.id:
        # Only messages from the inbox are retried after a crash, and those have an id.
        return True
    async with database.transaction() as writer:
        added = await writer.row(
            "INSERT OR IGNORE INTO effects (chat, sender, message_id, skill) VALUES (?, ?, ?, ?)"
            " RETURNING 1",
            *(message.origin.chat, message.origin.sender, message.id, skill),
        )
    return added is not None


async def end_effect(writer: Writer, message: Message) -> None:
    await writer.execute(
        "DELETE FROM effects WHERE chat = ? AND message_id = ?", message.origin.chat, message.id
    )
