"""Stores live chats: a guest's conversation with the staff, which follows a hand-off."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from skills.core.message import Message
from skills.core.storage import OWN, Reader, Table, Writer

TABLES = (
    Table(
        "live_chats",
        moves_with_chat=True,
        personal=OWN,
        exported="chat, thread, number, at",
        erasure=(
            f"DELETE FROM live_chats WHERE {OWN}",
            "UPDATE live_chats SET staff = NULL WHERE staff = ?1",
        ),
        expired="at < ?1",
        merging=("UPDATE OR REPLACE live_chats SET thread = '' WHERE chat = ?2",),
    ),
)
QUIET_TIME = timedelta(hours=24)
"""A live chat ends when neither side has written for so long."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LiveChat:
    """One guest's conversation with the staff. A guest has at most one in a chat and thread."""

    sender: str
    chat: str
    thread: str
    number: int
    """That of its hand-offs."""
    staff: str | None = None
    """Who last wrote to the guest."""
    personal: bool = False
    """Whether the guest has written in it. The number is then theirs alone."""
    asked: bool = False
    """Whether the staff's last message has a question that the guest has yet to answer."""


async def save(writer: Writer, live: LiveChat, at: datetime) -> None:
    """Store the live chat in place of the guest's earlier one, unless only that is personal."""
    await writer.execute(
        "INSERT OR REPLACE INTO live_chats SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8"
        " WHERE ?6 OR NOT EXISTS (SELECT 1 FROM live_chats"
        " WHERE (sender, chat, thread) = (?1, ?2, ?3) AND personal AND at > ?9)",
        *(live.sender, live.chat, live.thread, live.number, live.staff, live.personal),
        *(live.asked, at.timestamp(), (at - QUIET_TIME).timestamp()),
    )


async def of_sender(database: Reader, message: Message) -> LiveChat | None:
    place = (message.sender, message.chat, message.thread)
    found = await _select(database, message.arrived, "(sender, chat, thread) = (?, ?, ?)", *place)
    return next(iter(found), None)


async def numbered(database: Reader, number: int, now: datetime) -> list[LiveChat]:
    return await _select(database, now, "number = ?", number)


async def end(writer: Writer, live: LiveChat) -> None:
    await writer.execute(
        "DELETE FROM live_chats WHERE (sender, chat, thread) = (?, ?, ?)",
        *(live.sender, live.chat, live.thread),
    )


async def _select(database: Reader, now: datetime, where: str, *values: object) -> list[LiveChat]:
    rows = await database.rows(
        "SELECT sender, chat, thread, number, staff, personal, asked FROM live_chats"
        f" WHERE at > ? AND {where}",
        *((now - QUIET_TIME).timestamp(), *values),
    )
    return [LiveChat(**dict(row)) for row in rows]
