"""Group chats: their titles, their members, and moving a group to a new id."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace

from bot.people import profiles
from bot.people.access import Access, record_move
from bot.people.links import Links
from skills.core.call import Contact, Group, Viewer
from skills.core.message import Message, channel_of
from skills.core.storage import OWN, Reader, Table, Writer
from skills.language.words import shorten

TABLES = (
    Table("groups", moves_with_chat=True, personal=None, by_account=True),
    Table("members", moves_with_chat=True, personal=OWN, by_account=True),
)

# The most groups checked, at one request each. Those that the sender has written in come first.
MOST_ASKED = 20

IsMember = Callable[[str, str], Awaitable[bool]]


@dataclass(frozen=True, slots=True)
class Membership:
    """Looks up which groups a person is in, with any of their accounts."""

    database: Reader
    access: Access
    links: Links
    messengers: dict[str, IsMember] = field(default_factory=dict)
    """The membership check of each channel. Without one, whoever wrote in a group is in it."""
    account: str = ""
    """The account in use. It reaches the other one's groups only where both have access."""

    def seen_by(self, account: str) -> "Membership":
        return replace(self, account=account)

    async def joined_by(self, sender: str, chats: Iterable[str]) -> list[Group]:
        chats, accounts = list(chats), self.links.accounts_of(sender)
        found: list[Group] = []
        for account in accounts:
            is_own = account == self.account or len(accounts) == 1
            open_to = chats if is_own else [c for c in chats if self._is_lent(account, c)]
            found += await self._groups_of(account, open_to)
        return list(dict.fromkeys(found))

    async def contacts(self, viewer: Viewer) -> list[Contact]:
        own = await self.database.rows(
            "SELECT chat FROM members WHERE sender IN (SELECT value FROM json_each(?))",
            json.dumps(self.links.accounts_of(viewer.sender)),
        )
        chats = [viewer.chat] if viewer.group else [row["chat"] for row in own]
        found: dict[str, Contact] = {}
        # The sender is noted as a member only with this message's commit.
        here = [Group(viewer.chat, "")]
        for group in here if viewer.group else await self.joined_by(viewer.sender, chats):
            rows = await self.database.rows(
                "SELECT coalesce(person, members.sender) AS id, name, private_chat FROM members"
                " LEFT JOIN links ON account = members.sender"
                " LEFT JOIN people ON people.sender = id"
                " WHERE members.chat = ? AND name <> '' ORDER BY name",
                group.chat,
            )
            for person, name, private in rows:
                has_chat = private and self.links.is_member(person, private)
                if has_chat or self.links.is_member(person, group.chat):
                    contact = Contact(person, name, group, private if has_chat else None)
                    found.setdefault(person, contact)
        return list(found.values())

    def _is_lent(self, account: str, chat: str) -> bool:
        """Whether a group of an account that is not in use counts as its person's."""
        # While its messenger is not connected, nobody can tell whether the account has left.
        if self.messengers and channel_of(account) not in self.messengers:
            return False
        involved = {account} | ({self.account} & set(self.links.accounts_of(account)))
        return all(self.access.is_member(one, chat) for one in involved)

    async def _groups_of(self, account: str, chats: Iterable[str]) -> list[Group]:
        channel = channel_of(account)
        rows = await self.database.rows(
            "SELECT chat, title, (?1, chat) IN (SELECT sender, chat FROM members) AS wrote"
            " FROM groups WHERE chat IN (SELECT value FROM json_each(?2))"
            " ORDER BY wrote DESC, chat LIMIT ?3",
            *(account, json.dumps([c for c in chats if channel_of(c) == channel]), MOST_ASKED),
        )
        if is_member := self.messengers.get(channel):
            inside = await asyncio.gather(*(is_member(row["chat"], account) for row in rows))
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
        "INSERT INTO members (sender, chat, name) VALUES (?1, ?2, ?3)"
        " ON CONFLICT DO UPDATE SET name = ?3 WHERE ?3 NOT IN ('', name)",
        *(message.origin.sender, message.chat, shorten(message.name)),
    )


async def move_chat(writer: Writer, tables: Iterable[Table], old: str, new: str) -> None:
    """Move a chat's rows to its new id: a Telegram supergroup, or an upgraded Matrix room."""
    for table in tables:
        await table.move_chat(writer, old, new)
    await profiles.move_private_chat(writer, old, new)
    await record_move(writer, old, new)
