"""Stores hand-offs and held questions.

A hand-off is a question that waits for the staff; those with the same words share a number. A
personal one, such as a complaint or a message in a live chat, is never shared. A held question got
a suggestion, and becomes a hand-off if the sender does not take that up.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import TypeAdapter

from skills.core.message import Message
from skills.core.storage import OWN, Reader, Table, Writer
from skills.language.vocabulary import is_content, is_negated, stems, word_list
from skills.language.words import words_of

TABLES = tuple(
    Table(
        name,
        moves_with_chat=True,
        personal=OWN,
        expired="at < ?1",
        merging=(f"UPDATE {name} SET thread = '' WHERE chat = ?2",),
    )
    for name in ("hand_offs", "held_questions")
)
DISMISSED = ""
"""Stored as the answer of a hand-off that an admin dismissed."""
HELD_FOR = timedelta(minutes=10)
_PERSONAL = ""
"""The key of a personal hand-off."""
_MESSAGE = TypeAdapter(Message)


@dataclass(frozen=True, slots=True, kw_only=True)
class HandOff:
    """One person's question for the admins, and the answer once there is one."""

    sender: str
    chat: str
    thread: str
    guest: bool
    question: str
    answer: str | None = None


@dataclass(frozen=True, slots=True)
class OpenQuestion:
    """An unanswered question, with its number and how often it was asked."""

    number: int
    question: str
    times: int


async def add(writer: Writer, asked: HandOff, at: datetime) -> tuple[int, bool]:
    """Store the hand-off. Return its number, and whether the question is new."""
    # Guests' questions are grouped apart: an answer meant for a colleague must not reach a guest.
    key = f"{asked.guest:d} {_key(asked.question)}"
    same = await writer.row("SELECT number FROM hand_offs WHERE key = ? AND answer IS NULL", key)
    return await _insert(writer, asked, at, key, same["number"] if same else None), same is None


async def add_personal(writer: Writer, said: HandOff, at: datetime, follows: int | None) -> int:
    """Store a hand-off that nobody else can join, and return its number.

    That is `follows`, unless others asked under it too: a reply to these words would reach them.
    """
    place = (said.sender, said.chat, said.thread)
    earlier = await numbered(writer, follows) if follows else []
    own = follows if {(one.sender, one.chat, one.thread) for one in earlier} == {place} else None
    await writer.execute("UPDATE hand_offs SET key = ? WHERE number = ?", _PERSONAL, own)
    return await _insert(writer, said, at, _PERSONAL, own)


async def is_personal(database: Reader, number: int) -> bool:
    sql = "SELECT 1 FROM hand_offs WHERE number = ? AND key = ?"
    return await database.row(sql, number, _PERSONAL) is not None


async def last_open(database: Reader, asked: HandOff, since: datetime) -> int | None:
    """Return the number of the sender's latest open hand-off in the same chat and thread."""
    row = await database.row(
        "SELECT number FROM hand_offs WHERE (sender, chat, thread) = (?, ?, ?)"
        " AND answer IS NULL AND at > ? ORDER BY id DESC",
        *(asked.sender, asked.chat, asked.thread, since.timestamp()),
    )
    return row["number"] if row else None


async def _insert(
    writer: Writer, asked: HandOff, at: datetime, key: str, number: int | None
) -> int:
    row = await writer.insert(
        "INSERT INTO hand_offs (number, key, sender, chat, thread, guest, question, at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(number or 0, key, asked.sender, asked.chat, asked.thread),
        *(asked.guest, asked.question, at.timestamp()),
    )
    if number is None:
        await writer.execute("UPDATE hand_offs SET number = id WHERE id = ?", row)
    return number or row


async def count_today(database: Reader, sender: str, now: datetime) -> int:
    """Count the sender's open hand-offs of the last 24 hours."""
    [(count,)] = await database.rows(
        "SELECT count(*) FROM hand_offs WHERE sender = ? AND answer IS NULL AND at > ? - 86400",
        *(sender, now.timestamp()),
    )
    return int(count)


async def most_frequent(database: Reader) -> list[OpenQuestion]:
    """Return the open questions, the most often asked first."""
    # With min(), SQLite takes the other columns from that very row.
    rows = await database.rows(
        "SELECT number, question, iif(key = ?, 1, count(*)) AS times, min(id) FROM hand_offs"
        " WHERE answer IS NULL GROUP BY number ORDER BY times DESC, number",
        _PERSONAL,
    )
    return [OpenQuestion(row["number"], row["question"], row["times"]) for row in rows]


async def numbered(database: Reader, number: int) -> list[HandOff]:
    rows = await database.rows(
        "SELECT sender, chat, thread, guest, question, answer FROM hand_offs"
        " WHERE number = ? ORDER BY id",
        number,
    )
    return [HandOff(**dict(row)) for row in rows]


async def answered(database: Reader) -> list[str]:
    """Return the questions that an admin has answered."""
    rows = await database.rows("SELECT DISTINCT question FROM hand_offs WHERE answer != ''")
    return [row["question"] for row in rows]


async def close(writer: Writer, number: int, answer: str) -> None:
    await writer.execute(
        "UPDATE hand_offs SET answer = ? WHERE number = ? AND answer IS NULL", answer, number
    )


async def hold(
    writer: Writer, request: str, asked: HandOff, at: datetime, with_file: Message | None
) -> None:
    with_file = await held_with_file(writer, request) or with_file
    await writer.execute(
        "INSERT OR REPLACE INTO held_questions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(request, asked.sender, asked.chat, asked.thread, asked.guest, asked.question),
        at.timestamp(),
        with_file and _MESSAGE.dump_json(with_file, exclude_defaults=True).decode(),
    )


async def held_with_file(database: Reader, request: str | None) -> Message | None:
    """Return the photo or voice message with which a held question was asked."""
    row = await database.row("SELECT with_file FROM held_questions WHERE request = ?", request)
    return _MESSAGE.validate_json(row["with_file"]) if row and row["with_file"] else None


async def release(writer: Writer, request: str) -> None:
    await writer.execute("DELETE FROM held_questions WHERE request = ?", request)


async def overdue(database: Reader, now: datetime) -> dict[str, HandOff]:
    """Return the questions held for `HELD_FOR` or longer, by request id."""
    rows = await database.rows(
        "SELECT request, sender, chat, thread, guest, question FROM held_questions"
        " WHERE at <= ? ORDER BY at",
        (now - HELD_FOR).timestamp(),
    )
    return {row.pop("request"): HandOff(**row) for row in map(dict, rows)}


def _key(question: str) -> str:
    """Return the key under which equal questions are grouped.

    It ignores word order and function words, except numbers and words such as wann, wo and mit.
    """
    words = words_of(question)
    stemmed = sorted({min(stems(word.folded)) for word in words if is_content(word)})
    asking = [
        word.folded for word in words if word.is_number or word.folded in word_list("asking_for")
    ]
    key = " ".join((*asking, *stemmed, *(["-"] if is_negated(words) else [])))
    return key if stemmed else question
