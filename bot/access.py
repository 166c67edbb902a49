"""Who is served. Nobody is, unless the operator named them or their chat."""

import re
from collections.abc import Iterable
from datetime import timedelta
from functools import cache

from skills.core.message import Message
from skills.core.storage import Reader, Table, Writer

TABLES = (Table("strangers", moves_with_chat=True), Table("moved_chats", moves_with_chat=False))

ADMINS = "admins"

_TELL_STRANGERS_EVERY = timedelta(days=1)


class Access:
    def __init__(self, admins: Iterable[str], allow: Iterable[str]) -> None:
        self.admins = tuple(admins)
        self._allowed = _any_of((*self.admins, *allow))
        self._former_ids: dict[str, str] = {}

    def allows(self, sender: str, chat: str) -> bool:
        ids = (sender, chat, self._former_ids.get(chat, chat))
        return any(map(self._allowed.fullmatch, ids))

    def may_administer(self, message: Message) -> bool:
        return message.sender in self.admins and not (message.group or message.anonymous)

    def is_among(self, sender: str, entries: tuple[str, ...]) -> bool:
        """`entries` are senders, patterns, or the word for all admins."""
        as_admin = ADMINS in entries and sender in self.admins
        return as_admin or _any_of(entries).fullmatch(sender) is not None

    async def load_moves(self, database: Reader) -> None:
        """A chat that got a new id keeps the permission of the old one."""
        rows = await database.rows("SELECT old, new FROM moved_chats")
        self._former_ids = {row["new"]: row["old"] for row in rows}


@cache
def _any_of(entries: tuple[str, ...]) -> re.Pattern[str]:
    patterns = (".*".join(map(re.escape, entry.split("*"))) for entry in entries)
    return re.compile("|".join(patterns) or "(?!)", re.DOTALL)


async def record_move(writer: Writer, old: str, new: str) -> None:
    await writer.execute("INSERT OR REPLACE INTO moved_chats (old, new) VALUES (?, ?)", old, new)


async def should_tell_stranger(writer: Writer, message: Message) -> bool:
    """True once a day for each stranger and chat, so that nobody can make the bot chatter."""
    await writer.execute(
        "DELETE FROM strangers WHERE told_at < ?", (message.at - _TELL_STRANGERS_EVERY).timestamp()
    )
    added = await writer.row(
        "INSERT OR IGNORE INTO strangers (sender, chat, told_at) VALUES (?, ?, ?) RETURNING 1",
        *(message.sender, message.chat, message.at.timestamp()),
    )
    return added is not None
