"""Group chats: their titles, their members, and moving a group to a new id."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable

from bot.people import access, profiles
from skills.core.call import Group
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

    def __init__(self, database: Reader) -> None:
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


async def is_group(database: Reader, chat: str) -> bool:
    return await database.row("SELECT 1 FROM groups WHERE chat = ?", chat) is not None


async def note_member(writer: Writer, message: Message) -> None:
    await writer.execute(
        "INSERT INTO groups (chat, title) VALUES (?1, ?2)"
        " ON CONFLICT DO UPDATE SET title = ?2 WHERE ?2 NOT IN ('', title)",
        *(message.chat, shorten(message.title)),
    )
    await writer.execute(
        "INSERT OR IGNORE INTO members (sender, chat) VALUES (?, ?)", message.sender, message.chat
    )


async def move_chat(writer: Writer, tables: Iterable[Table], old: str, new: str) -> None:
    """Move a chat's rows to its new id: a Telegram supergroup, or an upgraded Matrix room."""
    for table in tables:
        if table.moves_with_chat:
            await writer.execute(
                f"UPDATE OR REPLACE {table.name} SET chat = ? WHERE chat = ?", new, old
            )
    await profiles.move_private_chat(writer, old, new)
    await access.record_move(writer, old, new)
