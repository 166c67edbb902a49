"""Moves a person's stored data when two accounts are linked or unlinked."""

from collections.abc import Sequence

from bot.people import links, profiles
from skills.core.message import Address
from skills.core.storage import Table, Writer

# On Matrix, a person may have several private rooms.
_PRIVATE_CHATS = """
    SELECT chat FROM (
        SELECT chat, sender FROM notes UNION SELECT chat, sender FROM lists
        UNION SELECT chat, sender FROM requests
        UNION SELECT chat, sender FROM reminders WHERE recipient = ''
    ) WHERE chat NOT IN (SELECT chat FROM groups)
    GROUP BY chat HAVING min(sender) = ?1 AND max(sender) = ?1"""


async def link(writer: Writer, tables: Sequence[Table], first: Address, second: Address) -> None:
    """Make both accounts one person, with the id of the first, whose settings come first."""
    person = first.sender
    for account in (first, second):
        rooms = await writer.rows(_PRIVATE_CHATS, account.sender)
        for chat in {account.chat, *(room["chat"] for room in rooms)} - {person}:
            await _move_chat(writer, tables, chat, person)
    await _merge(writer, tables, second.sender, person)
    await profiles.update(writer, person, "private_chat", person)
    await links.add(writer, first, second)


async def unlink(
    writer: Writer, tables: Sequence[Table], person: str, keeper: Address, other: Address
) -> None:
    """Leave the person's data with `keeper`. The other account keeps a copy of the settings."""
    await links.remove(writer, person)
    if keeper.sender != person:
        await _merge(writer, tables, person, keeper.sender)
    await _move_chat(writer, tables, person, keeper.chat)
    for table in tables:
        for statement in table.unlinking:
            await writer.execute(statement, keeper.sender, other.sender)
    for account in (keeper, other):
        await profiles.update(writer, account.sender, "private_chat", account.chat)


async def _move_chat(writer: Writer, tables: Sequence[Table], old: str, new: str) -> None:
    for table in tables:
        if not table.by_account:
            await table.move_chat(writer, old, new)


async def _merge(writer: Writer, tables: Sequence[Table], old: str, new: str) -> None:
    for table in tables:
        for step in table.merging:
            await (step(writer, new) if callable(step) else writer.execute(step, old, new))
        for column in table.person_columns if table.personal and not table.by_account else ():
            update = f"UPDATE OR IGNORE {table.name} SET {column} = ?2 WHERE {column} = ?1"
            await writer.execute(update, old, new)
            # What is left has a counterpart with the same key.
            await writer.execute(f"DELETE FROM {table.name} WHERE {column} = ?", old)
