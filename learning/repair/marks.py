"""The loop's running numbers, such as the last trace that it has read."""

from skills.core.storage import Reader, Table, Writer

TABLES = (Table("repair_marks", moves_with_chat=False, personal=None),)


async def read(database: Reader, name: str) -> int:
    row = await database.row("SELECT value FROM repair_marks WHERE name = ?", name)
    return int(row["value"]) if row else 0


async def write(writer: Writer, name: str, value: int) -> None:
    await writer.execute("INSERT OR REPLACE INTO repair_marks VALUES (?, ?)", name, value)
