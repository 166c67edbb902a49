"""Database writes for lists and items, and their undo.

Each write reads the current state again, because another chat may have changed it meanwhile.
"""

import json
from collections.abc import Sequence
from datetime import timedelta
from typing import TypedDict

from skills.core.call import Call
from skills.core.storage import Writer
from skills.lists import store
from skills.lists.items import key_of
from skills.lists.names import name_of
from skills.lists.store import List

KEPT_FOR_UNDO = timedelta(days=30)

_AMONG = "IN (SELECT value FROM json_each(?))"


class ListChange(TypedDict):
    """The ids that a write changed, which its undo needs."""

    items: list[int]
    lists: list[int]
    """The lists that the write created or deleted."""


async def add(
    writer: Writer, call: Call, target: List | str, texts: Sequence[str], assignee: str = ""
) -> ListChange:
    """Add the items that the list lacks, and return the change.

    A string `target` is the name of a list that this chat did not have when it was read.
    """
    list_id, created = await _ensure(writer, call, target)
    present = {item.key for item in await store.open_items(writer, [list_id])}
    ids = [
        await writer.insert(
            "INSERT INTO list_items (list, sender, request, text, key, created_at, assignee)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(list_id, call.sender, call.request, text, key_of(text), call.now.timestamp()),
            assignee,
        )
        for text in texts
        if key_of(text) not in present
    ]
    await _note_use(writer, call, list_id)
    return ListChange(items=ids, lists=[list_id] if created else [])


async def undo_add(writer: Writer, call: Call, change: ListChange) -> None:
    await writer.execute(f"DELETE FROM list_items WHERE id {_AMONG}", json.dumps(change["items"]))
    await _delete_if_empty(writer, call, change["lists"])


async def remove(
    writer: Writer, call: Call, ids: Sequence[int], deleting: Sequence[int] = ()
) -> ListChange:
    items = [item for item in await store.items_with_ids(writer, ids) if item.is_open]
    removed = [item.id for item in items]
    await writer.execute(
        f"UPDATE list_items SET removed_at = ?, removing_request = ? WHERE id {_AMONG}",
        *(call.now.timestamp(), call.request, json.dumps(removed)),
    )
    if items:
        await _note_use(writer, call, items[-1].list)
    deleted = await _delete_if_empty(writer, call, deleting)
    expired = (call.now - KEPT_FOR_UNDO).timestamp()
    await writer.execute("DELETE FROM list_items WHERE removed_at < ?", expired)
    await writer.execute("DELETE FROM lists WHERE removed_at < ?", expired)
    return ListChange(items=removed, lists=deleted)


async def undo_remove(writer: Writer, change: ListChange) -> None:
    """Restore lists and items to their old positions, except items that were added again since."""
    items = await store.items_with_ids(writer, change["items"])
    lists = {*change["lists"], *(item.list for item in items)}
    await writer.execute(
        f"UPDATE lists SET removed_at = NULL WHERE id {_AMONG}", json.dumps([*lists])
    )
    await writer.execute_many(
        "UPDATE list_items SET removed_at = NULL, removing_request = NULL WHERE id = ?1"
        " AND NOT EXISTS (SELECT 1 FROM list_items"
        " WHERE list = ?2 AND key = ?3 AND removed_at IS NULL)",
        [(item.id, item.list, item.key) for item in items],
    )


async def reword(writer: Writer, item: int, text: str) -> None:
    sql = "UPDATE list_items SET text = ?, key = ? WHERE id = ?"
    await writer.execute(sql, text, key_of(text), item)


async def rename(writer: Writer, list_id: int, name: str) -> None:
    sql = "UPDATE lists SET name = ?, stem = ? WHERE id = ?"
    await writer.execute(sql, name, name_of(name).stem, list_id)


async def _ensure(writer: Writer, call: Call, target: List | str) -> tuple[int, bool]:
    """Find or create the list, and return its id and whether it was created.

    A deleted list of that name is reused, so that undoing the deletion creates no duplicate.
    """
    name = name_of(target if isinstance(target, str) else target.name)
    chat = call.chat if isinstance(target, str) else target.chat
    rows = await writer.rows(
        "SELECT id, name, removed_at FROM lists WHERE chat = ? AND stem = ?"
        " ORDER BY id = ? DESC, removed_at IS NULL DESC",
        *(chat, name.stem, None if isinstance(target, str) else target.id),
    )
    row = next((row for row in rows if name.fits(name_of(row["name"]))), None)
    if row and row["removed_at"] is None:
        return row["id"], False
    list_id = await writer.insert(
        "INSERT INTO lists (id, chat, sender, request, name, stem, created_at)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE"
        " SET sender = ?3, request = ?4, name = ?5, created_at = ?7, removed_at = NULL",
        *(row["id"] if row else None, chat, call.sender, call.request),
        *(name.shown, name.stem, call.now.timestamp()),
    )
    return (row["id"] if row else list_id), True


async def _delete_if_empty(writer: Writer, call: Call, ids: Sequence[int]) -> list[int]:
    holding = {item.list for item in await store.open_items(writer, ids)}
    lists = await store.lists_with_ids(writer, set(ids) - holding)
    deleted = [one.id for one in lists if not one.removed]
    await writer.execute(
        f"UPDATE lists SET removed_at = ? WHERE id {_AMONG}",
        *(call.now.timestamp(), json.dumps(deleted)),
    )
    return deleted


async def _note_use(writer: Writer, call: Call, list_id: int) -> None:
    await writer.execute(
        "INSERT OR REPLACE INTO list_uses (chat, sender, list, at) VALUES (?, ?, ?, ?)",
        *(call.chat, call.sender, list_id, call.now.timestamp()),
    )
