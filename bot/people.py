"""What the bot keeps about a sender beside their lessons."""

from dataclasses import dataclass

from skills.core.storage import Reader, Table, Writer

TABLES = (Table("people", moves_with_chat=False),)


@dataclass(frozen=True, slots=True)
class Person:
    language: str | None = None
    private_chat: str | None = None


async def load(database: Reader, sender: str) -> Person:
    row = await database.row("SELECT language, private_chat FROM people WHERE sender = ?", sender)
    return Person(*row) if row else Person()


async def set_language(writer: Writer, sender: str, code: str) -> None:
    await writer.execute(
        "INSERT INTO people (sender, language) VALUES (?1, ?2)"
        " ON CONFLICT DO UPDATE SET language = ?2",
        *(sender, code),
    )


async def set_private_chat(writer: Writer, sender: str, chat: str) -> None:
    await writer.execute(
        "INSERT INTO people (sender, private_chat) VALUES (?1, ?2)"
        " ON CONFLICT DO UPDATE SET private_chat = ?2",
        *(sender, chat),
    )
