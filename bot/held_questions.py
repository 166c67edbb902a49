"""Questions that got a suggestion. If the sender does not take it up, they go to the admins."""

from datetime import datetime, timedelta

from bot.hand_offs import Asked
from skills.core.storage import OWN, Reader, Table, Writer

TABLES = (Table("held_questions", moves_with_chat=True, personal=OWN, expired="at < ?1"),)

HELD_FOR = timedelta(minutes=10)


async def hold(writer: Writer, request: str, asked: Asked, at: datetime) -> None:
    await writer.execute(
        "INSERT OR REPLACE INTO held_questions VALUES (?, ?, ?, ?, ?, ?, ?)",
        *(request, asked.sender, asked.chat, asked.thread, asked.guest, asked.question),
        at.timestamp(),
    )


async def release(writer: Writer, request: str) -> None:
    await writer.execute("DELETE FROM held_questions WHERE request = ?", request)


async def overdue(database: Reader, now: datetime) -> dict[str, Asked]:
    """By request."""
    rows = await database.rows(
        "SELECT request, sender, chat, thread, guest, question FROM held_questions"
        " WHERE at <= ? ORDER BY at",
        (now - HELD_FOR).timestamp(),
    )
    return {row.pop("request"): Asked(**row) for row in map(dict, rows)}
