"""The list tables and their read queries. Access is checked in `select.reachable`, not here."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from skills.core.storage import OWN, Reader, Table, Writer
from skills.lists.names import name_of


async def _join_namesakes(writer: Writer, chat: str) -> None:
    """Make the chat's lists of one name one list, with each open item once."""
    kept: list[List] = []
    for one in await lists_in(writer, chat):
        first = next((k for k in kept if name_of(k.name).fits(name_of(one.name))), None)
        if first is None:
            kept.append(one)
            continue
        await writer.execute(
            "UPDATE list_items SET list = ?1 WHERE list = ?2 AND (removed_at IS NOT NULL"
            " OR key NOT IN (SELECT key FROM list_items WHERE list = ?1 AND removed_at IS NULL))",
            *(first.id, one.id),
        )
        await writer.execute("DELETE FROM lists WHERE id = ?", one.id)


TABLES = (
    Table(
        "list_items",
        moves_with_chat=False,
        personal=OWN,
        person_columns=("sender", "assignee"),
        exported="list, text, created_at, removed_at",
        erasure=(
            f"DELETE FROM list_items WHERE {OWN}",
            "UPDATE list_items SET assignee = '' WHERE assignee = ?1",
        ),
        expired="removed_at < ?1",
    ),
    Table(
        "lists",
        moves_with_chat=True,
        personal=OWN,
        merging=(_join_namesakes,),
        # A list that others have written on stays theirs.
        erasure=(
            f"DELETE FROM lists WHERE {OWN} AND id NOT IN (SELECT list FROM list_items)",
            f"UPDATE lists SET sender = '' WHERE {OWN}",
        ),
        expired="removed_at < ?1",
    ),
    Table("list_uses", moves_with_chat=True, personal=OWN, expired="at < ?1"),
)

_AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class List:
    """A stored list, without its items."""

    id: int
    chat: str
    request: str
    name: str
    removed: bool
    group: str | None = None
    """The group's title, which may be empty, if the list is reached from a private chat."""


@dataclass(frozen=True, slots=True)
class Item:
    """A stored list item, open or ticked off."""

    id: int
    list: int
    sender: str
    request: str
    text: str
    key: str
    removing_request: str | None
    assignee: str = ""
    """The person to whom the to-do was given."""

    @property
    def is_open(self) -> bool:
        return self.removing_request is None


async def lists_in(database: Reader, chat: str) -> list[List]:
    return await _lists(database, "removed_at IS NULL AND chat = ?", chat)


async def all_lists(database: Reader) -> list[List]:
    return await _lists(database, "removed_at IS NULL")


async def lists_with_stem(database: Reader, chat: str, stem: str) -> list[List]:
    """Return the lists with this name stem, in this chat and in any group."""
    near = "chat IN (SELECT ? UNION ALL SELECT chat FROM groups)"
    return await _lists(database, f"removed_at IS NULL AND {near} AND stem = ?", chat, stem)


async def lists_with_ids(database: Reader, ids: Iterable[int]) -> list[List]:
    """Return the lists with these ids, including deleted ones."""
    return await _lists(database, f"id {_AMONG}", json.dumps([*ids]))


async def was_deleted(database: Reader, chat: str, name: str, request: str) -> bool:
    """Whether the chat had a list of this name, and not only by an earlier try at this request."""
    condition = "chat = ? AND name = ? AND removed_at IS NOT NULL AND request <> ?"
    return bool(await _lists(database, condition, chat, name, request))


async def lists_holding(database: Reader, parts: Iterable[str], request: str) -> list[List]:
    """Return the lists with an open item (as in `open_items`) whose key contains one of `parts`."""
    return await _lists(
        database,
        "removed_at IS NULL AND EXISTS (SELECT 1 FROM list_items, json_each(?) AS part"
        " WHERE list = lists.id AND coalesce(removing_request, ?) = ?"
        " AND instr(list_items.key, part.value))",
        *(json.dumps([*parts]), request, request),
    )


async def open_items(database: Reader, ids: Iterable[int], request: str = "") -> list[Item]:
    """Return the open items of these lists.

    Items that `request` ticked off count as open, because correcting the request undoes that.
    """
    condition = f"list {_AMONG} AND coalesce(removing_request, ?) = ?"
    return await _items(database, condition, json.dumps([*ids]), request, request)


async def items_with_ids(database: Reader, ids: Iterable[int]) -> list[Item]:
    """Return the items with these ids, including ticked ones."""
    return await _items(database, f"id {_AMONG}", json.dumps([*ids]))


async def last_changed(database: Reader, chat: str, sender: str) -> tuple[int, float] | None:
    """Return the id of the list that the sender last changed in this chat, and the time."""
    row = await database.row(
        "SELECT list, at FROM list_uses WHERE chat = ? AND sender = ?", chat, sender
    )
    return (row["list"], row["at"]) if row else None


async def _lists(database: Reader, condition: str, *parameters: object) -> list[List]:
    rows = await database.rows(
        f"SELECT id, chat, request, name, removed_at FROM lists WHERE {condition} ORDER BY id",
        *parameters,
    )
    return [
        List(row["id"], row["chat"], row["request"], row["name"], row["removed_at"] is not None)
        for row in rows
    ]


async def _items(database: Reader, condition: str, *parameters: object) -> list[Item]:
    rows = await database.rows(
        "SELECT id, list, sender, request, text, key, removing_request, assignee"
        f" FROM list_items WHERE {condition} ORDER BY id",
        *parameters,
    )
    return [Item(*row) for row in rows]
