"""Exports and erases a person's data, and deletes expired history."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from bot.privacy import saved_answers
from bot.storage.database import Database
from skills.core.storage import Reader, Table, Writer

if TYPE_CHECKING:
    from skills.knowledge.folder import Folder

_JSON_COLUMNS = ("args", "amends", "data")
_OF_STRANGERS = {"strangers", "wrong_codes", "grants"}
_TIME_COLUMNS = ("at", "due")


async def export(
    database: Reader, tables: Iterable[Table], *accounts: str
) -> dict[str, list[dict[str, Any]]]:
    """Return the rows of a person's accounts, by table."""
    found = {}
    for table in tables:
        if table.personal and table.exported:
            sql = f"SELECT {table.exported} FROM {table.name} WHERE {table.personal}"
            if rows := [row for one in accounts for row in await database.rows(sql, one)]:
                found[table.name] = [{k: _readable(k, v) for k, v in dict(r).items()} for r in rows]
    return found


async def has_written(database: Reader, tables: Iterable[Table], sender: str) -> bool:
    """Whether more is stored of the sender than of a stranger, of whom only the id is kept."""
    return bool((await export(database, tables, sender)).keys() - _OF_STRANGERS)


async def erase(writer: Writer, tables: Iterable[Table], sender: str) -> None:
    """Delete the sender's rows. Their bytes leave the file only with `finish_erasures`."""
    for table in tables:
        usual = [f"DELETE FROM {table.name} WHERE {table.personal}"] if table.personal else []
        for step in usual if table.erasure is None else table.erasure:
            await (step(writer, sender) if callable(step) else _execute(writer, step, sender))
    await writer.execute("INSERT INTO compactions_due DEFAULT VALUES")


async def finish_erasures(database: Database, folder: "Folder | None") -> None:
    """Do the parts of an erasure that cannot be done in its transaction."""
    try:
        await saved_answers.delete_erased(database, folder)
    finally:
        await _compact(database)


async def _compact(database: Database) -> None:
    """Compact the database after an erasure: its free pages and log still hold the rows."""
    [(last,)] = await database.rows("SELECT max(id) FROM compactions_due")
    if last is not None:
        await database.compact()
        async with database.transaction() as writer:
            await writer.execute("DELETE FROM compactions_due WHERE id <= ?", last)


async def expire(database: Database, tables: Iterable[Table], before: datetime) -> None:
    for table in tables:
        if table.expired:
            async with database.transaction() as writer:
                sql = f"DELETE FROM {table.name} WHERE {table.expired}"
                await _execute(writer, sql, before.timestamp())


async def _execute(writer: Writer, statement: str, parameter: object) -> None:
    await writer.execute(statement, *([parameter] if "?1" in statement else []))


def _readable(column: str, value: object) -> object:
    if column in _JSON_COLUMNS and isinstance(value, str):
        return json.loads(value)
    if isinstance(value, int | float) and (column in _TIME_COLUMNS or column.endswith("_at")):
        return datetime.fromtimestamp(value, UTC).isoformat(timespec="seconds")
    return value
