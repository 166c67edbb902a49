"""Each sender's stored settings."""

from dataclasses import dataclass
from typing import Literal

from skills.core.storage import OWN, Reader, Table, Writer

TABLES = (
    Table(
        "people",
        moves_with_chat=False,
        personal=OWN,
        merging=(
            "UPDATE people SET language = coalesce(people.language, old.language),"
            " zone = coalesce(people.zone, old.zone),"
            " written_language = coalesce(people.written_language, old.written_language),"
            " keeps_examples = people.keeps_examples AND old.keeps_examples,"
            " wants_speech = people.wants_speech OR old.wants_speech"
            " FROM people old WHERE old.sender = ?1 AND people.sender = ?2",
        ),
        unlinking=(
            "INSERT OR REPLACE INTO people"
            " (sender, language, zone, written_language, keeps_examples, wants_speech)"
            " SELECT ?2, language, zone, written_language, keeps_examples, wants_speech FROM people"
            " WHERE sender = ?1",
        ),
    ),
)


@dataclass(frozen=True, slots=True)
class Person:
    """A sender's language, private chat, time zone and choices about examples and speech."""

    language: str | None = None
    private_chat: str | None = None
    keeps_examples: bool = True
    zone: str | None = None
    written_language: str | None = None
    """The one that they last clearly wrote in. It counts until they choose one."""
    wants_speech: bool = False


async def load(database: Reader, sender: str) -> Person:
    row = await database.row(
        "SELECT language, private_chat, keeps_examples, zone, written_language, wants_speech"
        " FROM people WHERE sender = ?",
        sender,
    )
    return Person(*row) if row else Person()


async def update(
    writer: Writer,
    sender: str,
    column: Literal[
        "language", "private_chat", "keeps_examples", "zone", "written_language", "wants_speech"
    ],
    value: str | bool,
) -> None:
    await writer.execute(
        f"INSERT INTO people (sender, {column}) VALUES (?1, ?2)"
        f" ON CONFLICT DO UPDATE SET {column} = ?2",
        *(sender, value),
    )


async def move_private_chat(writer: Writer, old: str, new: str) -> None:
    await writer.execute("UPDATE people SET private_chat = ? WHERE private_chat = ?", new, old)
