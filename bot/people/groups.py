"""Group chats: their titles, their members, and moving a group to a new id."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable

from bot.people import access, profiles
from skills.core.call import Contact, Group, Viewer
from skills.core.message import Message, channel_of
from skills.core.storage import OWN, Reader, Table, Writer
from skills.language.words import shorten

TABLES = (
    Table("groups", moves_with_chat=True, personal=None),
    Table("members", moves_with_chat=True, personal=OWN),
)

# The most groups checked, at one request each. Those that the sender has written in come first.
MOST_ASKED = 20

IsMember = Callable[[str, str], Awaitable[bool]]


class Membership:
    """Looks up which groups a sender is in."""

    def __init__(self, database: Reader, is_served: Callable[[str, str], bool]) -> None:
        self._is_served = is_served
        self._database = database
        self.messengers: dict[str, IsMember] = {}
        """The membership check of each channel. Without one, whoever wrote in a group is in it."""

    async def joined_by(self, sender: str, chats: Iterable[str]) -> list[Group]:
        channel = channel_of(sender)
        rows = await self._database.rows(
            "SELECT chat, title, (?1, chat) IN members AS wrote FROM groups"
            " WHERE chat IN (SELECT value FROM json_each(?2)) ORDER BY wrote DESC, chat LIMIT ?3",
            *(sender, json.dumps([c for c in chats if channel_of(c) == channel]), MOST_ASKED),
        )
        if is_member := self.messengers.get(channel):
            inside = await asyncio.gather(*(is_member(row["chat"], sender) for row in rows))
        else:
            inside = [row["wrote"] for row in rows]
        return [Group(r["chat"], r["title"]) for r, yes in zip(rows, inside, strict=True) if yes]

    async def contacts(self, viewer: Viewer) -> list[Contact]:
        own = await self._database.rows("SELECT chat FROM members WHERE sender = ?", viewer.sender)
        chats = [viewer.chat] if viewer.group else [row["chat"] for row in own]
        found: dict[str, Contact] = {}
        # The sender is noted as a member only with this message's commit.
        here = [Group(viewer.chat, "")]
        for group in here if viewer.group else await self.joined_by(viewer.sender, chats):
            rows = await self._database.rows(
                "SELECT sender AS id, name, private_chat FROM members"
                " LEFT JOIN people USING (sender) WHERE chat = ? AND name <> '' ORDER BY name",
                group.chat,
            )
            for person, name, private in rows:
                has_chat = private and self._is_served(person, private)
                if has_chat or self._is_served(person, group.chat):
                    contact = Contact(person, name, group, private if has_chat else None)
                    found.setdefault(person, contact)
        return list(found.values())


async def is_group(database: Reader, chat: str) -> bool:
    return await database.row("SELECT 1 FROM groups WHERE chat = ?", chat) is not None


async def note_member(writer: Writer, message: Message) -> None:
    await writer.execute(
        "INSERT INTO groups (chat, title) VALUES (?1, ?2)"
        " ON CONFLICT DO UPDATE SET title = ?2 WHERE ?2 NOT IN ('', title)",
        *(message.chat, shorten(message.title)),
    )
    await writer.execute(
        "INSERT INTO members (sender, chat, name) VALUES (?1, ?2, ?3)"
        " ON CONFLICT DO UPDATE SET name = ?3 WHERE ?3 NOT IN ('', name)",
        *(message.sender, message.chat, shorten(message.name)),
    )


async def move_chat(writer: Writer, tables: Iterable[Table], old: str, new: str) -> None:
    """Move a chat's rows to its new id: a Telegram supergroup, or an upgraded Matrix room."""
    for table in tables:
        for column in table.chat_columns if table.moves_with_chat else ():
            await writer.execute(
                f"UPDATE OR REPLACE {table.name} SET {column} = ? WHERE {column} = ?", new, old
            )
    await profiles.move_private_chat(writer, old, new)
    await access.record_move(writer, old, new)
