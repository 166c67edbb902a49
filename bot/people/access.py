"""Access control. Nobody has access unless the config names them or an admin has let them in."""

import re
import time
from collections.abc import Iterable
from datetime import timedelta
from enum import StrEnum
from functools import cache

from skills.core.message import SHARED_IDS, Message
from skills.core.storage import OWN, Reader, Table, Writer

TABLES = (
    Table("strangers", moves_with_chat=True, personal=OWN, expired="told_at < ?1", by_account=True),
    Table("moved_chats", moves_with_chat=False, personal=None),
    # Erasing one's data neither locks one out nor lifts a block.
    Table("grants", moves_with_chat=True, personal="chat = ?1", erasure=(), by_account=True),
)

ADMINS = "admins"

_TELL_STRANGERS_EVERY = timedelta(days=1)


class AccessRole(StrEnum):
    """What a sender or chat may do. The values are stored."""

    ADMIN = "admin"
    STAFF = "staff"
    ALLOWED = "allowed"
    GUEST = "guest"
    BLOCKED = "blocked"


class Access:
    """The roles from the config, combined with those granted in the chat."""

    def __init__(
        self,
        admins: Iterable[str],
        allow: Iterable[str],
        guests: Iterable[str] = (),
        staff: Iterable[str] = (),
        *,
        allows_others: bool = False,
    ) -> None:
        """With `allows_others`, whoever has no other role is a member."""
        self.staff = _without_shared(staff)
        self._allows_others = allows_others
        self.configured_admins = _without_shared(admins)
        self.configured_allow = _without_shared(allow)
        self.guests = _without_shared(guests)
        self.granted: dict[str, AccessRole] = {}
        """The roles granted by chat commands and codes, by sender or chat id."""
        self.admins = self.configured_admins
        self._current_ids: dict[str, str] = {}
        self._former_ids: dict[str, list[str]] = {}
        self._code_open_until = 0.0

    def allows(self, sender: str, chat: str) -> bool:
        return self._role_of(sender, chat) not in (None, AccessRole.BLOCKED)

    def is_member(self, sender: str, chat: str) -> bool:
        return self.allows(sender, chat) and not self.is_guest(sender, chat)

    def is_guest(self, sender: str, chat: str) -> bool:
        return self._role_of(sender, chat) is AccessRole.GUEST

    def _role_of(self, sender: str, chat: str) -> AccessRole | None:
        if sender in self.admins:
            return AccessRole.ADMIN
        granted = (self.granted.get(sender), self.granted.get(chat))
        if AccessRole.BLOCKED in granted:
            return AccessRole.BLOCKED
        if sender in self.staff:
            return AccessRole.STAFF
        if granted[0]:
            return AccessRole.ALLOWED
        # Not even a pattern lets in a shared id: only its group can be let in.
        ids = _without_shared((sender, chat, *self._former_ids.get(chat, ())))
        # A person listed by id as a guest stays one, even if a pattern or their group is allowed.
        allowed = granted[1] or any(map(_any_of(self.configured_allow).fullmatch, ids))
        if allowed and sender not in self.guests:
            return AccessRole.ALLOWED
        if any(map(_any_of(self.guests).fullmatch, ids)):
            return AccessRole.GUEST
        return AccessRole.ALLOWED if self._allows_others else None

    def welcomes(self, sender: str, chat: str) -> bool:
        """Whether to accept a room invite.

        On Matrix, a person with a code must first invite the bot.
        """
        may_bring_code = time.time() < self._code_open_until and not self.blocks(sender)
        return may_bring_code or self.allows(sender, chat)

    def current_id(self, chat: str) -> str:
        """Return the chat's new id if it has moved, and else the given one."""
        return self._current_ids.get(chat, chat)

    def blocks(self, sender: str) -> bool:
        return self.granted.get(sender) is AccessRole.BLOCKED

    def may_administer(self, message: Message) -> bool:
        return message.origin.sender in self.admins and not (message.group or message.anonymous)

    @property
    def answerers(self) -> tuple[str, ...]:
        """Those who get hand-offs: the admins and the staff."""
        return tuple(dict.fromkeys((*self.admins, *(s for s in self.staff if not self.blocks(s)))))

    def may_answer(self, message: Message) -> bool:
        is_private = not (message.group or message.anonymous)
        return is_private and message.origin.sender in self.answerers

    def is_among(self, sender: str, entries: tuple[str, ...]) -> bool:
        """Whether the sender matches an entry: a sender id, a pattern, or `ADMINS`."""
        as_admin = ADMINS in entries and sender in self.admins
        return as_admin or (sender not in SHARED_IDS and bool(_any_of(entries).fullmatch(sender)))

    async def load(self, database: Reader) -> None:
        """Read the grants, codes and moved chats. Call it after any change to them.

        A chat's new id keeps the old one's access.
        """
        moves = await database.rows("SELECT old, new FROM moved_chats")
        [(until,)] = await database.rows("SELECT max(expires_at) FROM codes WHERE for_strangers")
        grants = await database.rows("SELECT chat, role FROM grants ORDER BY chat")
        self._current_ids = {row["old"]: row["new"] for row in moves}
        self._former_ids = {}
        for old, new in moves:
            self._former_ids.setdefault(new, []).append(old)
        self._code_open_until = until or 0.0
        self.granted = {who: AccessRole(role) for who, role in grants if who not in SHARED_IDS}
        paired = (who for who, role in self.granted.items() if role is AccessRole.ADMIN)
        self.admins = tuple(dict.fromkeys((*self.configured_admins, *paired)))


def _without_shared(ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(each for each in ids if each not in SHARED_IDS)


@cache
def _any_of(entries: tuple[str, ...]) -> re.Pattern[str]:
    patterns = (".*".join(map(re.escape, entry.split("*"))) for entry in entries)
    return re.compile("|".join(patterns) or "(?!)", re.DOTALL)


async def grant(writer: Writer, sender_or_chat: str, role: AccessRole) -> None:
    await writer.execute(
        "INSERT OR REPLACE INTO grants (chat, role) VALUES (?, ?)", sender_or_chat, role
    )


async def record_move(writer: Writer, old: str, new: str) -> None:
    await writer.execute("UPDATE moved_chats SET new = ? WHERE new = ?", new, old)
    await writer.execute("INSERT OR REPLACE INTO moved_chats (old, new) VALUES (?, ?)", old, new)


async def should_tell_stranger(writer: Writer, message: Message) -> bool:
    """Whether to tell a stranger that they have no access.

    True once a day for each stranger and chat, so that nobody can make the bot flood a chat.
    """
    await writer.execute(
        "DELETE FROM strangers WHERE told_at < ?", (message.at - _TELL_STRANGERS_EVERY).timestamp()
    )
    added = await writer.row(
        "INSERT OR IGNORE INTO strangers (sender, chat, told_at) VALUES (?, ?, ?) RETURNING 1",
        *(message.sender, message.chat, message.at.timestamp()),
    )
    return added is not None
