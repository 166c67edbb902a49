"""Linked accounts: whose an account is, and where that person is reached.

A person's id is that of one of their accounts. It is also the id under which their private chats
are stored as one: no group can ever have it. An account that is not linked is its own person.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from bot.people.access import Access
from skills.core.message import Address, Message, channel_of
from skills.core.storage import Reader, Table, Writer

TABLES = (Table("links", moves_with_chat=True, personal="account = ?1", by_account=True),)


class LinkChangedError(Exception):
    """The sender was linked or unlinked while their message was being handled."""


@dataclass(frozen=True, slots=True)
class Link:
    """One of a person's two accounts."""

    account: str
    person: str
    chat: str
    wrote_last: bool


class Links:
    """Translates between accounts and people."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._by_account: dict[str, Link] = {}
        self._by_chat: dict[str, Link] = {}
        self._by_person: dict[str, list[Link]] = {}
        self.channels: set[str] | None = None
        """The messengers that are served, or None for any."""

    async def load(self, database: Reader) -> None:
        """Read the links. Call it after any change to them."""
        rows = await database.rows("SELECT * FROM links ORDER BY account <> person")
        links = [Link(**dict(row)) for row in rows]
        self._by_account = {link.account: link for link in links}
        self._by_chat = {link.chat: link for link in links}
        self._by_person = {}
        for link in links:
            self._by_person.setdefault(link.person, []).append(link)

    def is_linked(self, account: str) -> bool:
        return account in self._by_account

    def person_of(self, account: str) -> str:
        link = self._by_account.get(account)
        return link.person if link else account

    def accounts_of(self, account: str) -> list[str]:
        """Return all accounts of this one's person, the person's id first."""
        return [link.account for link in self._links_of(account)] or [account]

    def resolved(self, message: Message) -> Message:
        """Return the message as its person's, in their one private chat unless it is in a group."""
        message = message.as_written
        if not self.is_linked(message.sender):
            return message
        person = self.person_of(message.sender)
        message = replace(message, sender=person, address=message.origin)
        # A thread's id means nothing on the other messenger.
        return message if message.group else replace(message, chat=person, thread="")

    def address(self, person: str, chat: str, among: Collection[str] = ()) -> Address:
        """Return the account and the real chat through which a person is reached in a stored chat.

        With `among`, only these of their accounts count.
        """
        links = [link for link in self._links_of(person) if not among or link.account in among]
        links.sort(key=lambda link: not link.wrote_last)
        if chat == self.person_of(person):
            ways = [Address(link.account, link.chat) for link in links]
        else:
            there = (link for link in links if channel_of(link.account) == channel_of(chat))
            ways = [Address(link.account, chat) for link in there]
        return max(ways, key=self._usability, default=Address(person, chat))

    def allows(self, person: str, chat: str) -> bool:
        """Whether the person has access to a stored chat through one of their accounts."""
        address = self.address(person, chat)
        return self._access.allows(address.sender, address.chat)

    def is_member(self, person: str, chat: str) -> bool:
        address = self.address(person, chat)
        return self._access.is_member(address.sender, address.chat)

    def destination(self, chat: str) -> str:
        """Return the real chat that gets what is due in a stored chat."""
        return self.address(chat, chat).chat if chat in self._by_person else chat

    def stored_chat(self, chat: str) -> str:
        """Return the id under which a real chat's entries are stored."""
        link = self._by_chat.get(chat)
        return link.person if link else chat

    def is_last_used(self, chat: str) -> bool:
        """Whether it is the private chat in which a linked person last wrote."""
        return chat in self._by_chat and self._by_chat[chat].wrote_last

    def is_served(self, account: str) -> bool:
        return self.channels is None or channel_of(account) in self.channels

    def _links_of(self, account: str) -> list[Link]:
        return self._by_person.get(self.person_of(account), [])

    def _usability(self, address: Address) -> tuple[bool, ...]:
        ids = address.sender, address.chat
        is_guest = self._access.is_guest(*ids)
        return self._access.allows(*ids), not is_guest, self.is_served(address.sender)


async def check_unchanged(database: Reader, message: Message) -> None:
    """Raise `LinkChangedError` unless the message is resolved as the stored links have it."""
    row = await database.row("SELECT person FROM links WHERE account = ?", message.origin.sender)
    if (row["person"] if row else None) != (message.sender if message.address else None):
        raise LinkChangedError


async def add(writer: Writer, person: Address, other: Address) -> None:
    await writer.execute_many(
        "INSERT INTO links (account, person, chat, wrote_last) VALUES (?, ?, ?, ?)",
        [(one.sender, person.sender, one.chat, one is person) for one in (person, other)],
    )


async def remove(writer: Writer, person: str) -> None:
    await writer.execute("DELETE FROM links WHERE person = ?", person)


async def note_private_message(writer: Writer, message: Message) -> None:
    await writer.execute(
        "UPDATE links SET wrote_last = account = ?1, chat = iif(account = ?1, ?2, chat)"
        " WHERE person = ?3",
        *(message.origin.sender, message.origin.chat, message.sender),
    )


async def pass_over(writer: Writer, chat: str) -> None:
    """Prefer the person's other account, until they write in private again."""
    await writer.execute(
        "UPDATE links SET wrote_last = chat <> ?1"
        " WHERE person IN (SELECT person FROM links WHERE chat = ?1)",
        chat,
    )
