"""Who asked for each saved answer, so that their erasure deletes its file.

The erasure's transaction only marks the rows. They go last, so a crash cannot leave a file.
"""

import asyncio
from collections.abc import Iterable, Sequence
from pathlib import Path
from sqlite3 import Row
from typing import TYPE_CHECKING

from bot.storage.files import sync_folder
from skills.core.storage import OWN, Store, Table, Writer
from skills.knowledge.save_answer import SAVED_FOLDER, saved_files

if TYPE_CHECKING:
    from skills.knowledge.folder import Folder

TABLES = (
    Table(
        "saved_answers",
        moves_with_chat=False,
        personal=OWN,
        # The question may be in another asker's words.
        exported="number",
        erasure=(f"UPDATE saved_answers SET sender = NULL WHERE {OWN}",),
    ),
)


async def record(writer: Writer, number: int, question: str, askers: Iterable[str]) -> None:
    """Note a saved answer. It is due to be erased if one of its askers has been meanwhile."""
    await writer.execute_many(
        "INSERT OR IGNORE INTO saved_answers"
        " VALUES (?1, (SELECT sender FROM hand_offs WHERE number = ?1 AND sender = ?2), ?3)",
        [(number, asker, question) for asker in askers],
    )


async def delete_erased(database: Store, folder: "Folder | None") -> None:
    """Delete the marked answers: their files, and their copies in the index and in traces."""
    due = await database.rows("SELECT number, question FROM saved_answers WHERE sender IS NULL")
    if not due:
        return
    if folder:
        await asyncio.to_thread(_delete_files, folder.path, due)
        await folder.compact()
    async with database.transaction() as writer:
        await writer.execute_many(
            f"DELETE FROM traces WHERE data GLOB '*[\"/]{SAVED_FOLDER}/' || ? || '[-.]*'",
            [(row["number"],) for row in due],
        )
        await _forget(writer, due)
        await writer.execute("INSERT INTO compactions_due DEFAULT VALUES")


async def expire(database: Store, folder: "Folder | None") -> None:
    """Forget the answers whose hand-off has expired and whose file is gone."""
    old = await database.rows(
        "SELECT number, question FROM saved_answers GROUP BY number, question"
        " HAVING count(sender) = count(*) AND number NOT IN (SELECT number FROM hand_offs)"
    )
    if old:
        files = await asyncio.to_thread(_files_of, folder.path, old) if folder else {}
        async with database.transaction() as writer:
            await _forget(writer, (row for row in old if not files.get(row)))


async def _forget(writer: Writer, answers: Iterable[Row]) -> None:
    sql = "DELETE FROM saved_answers WHERE number = ? AND question = ?"
    await writer.execute_many(sql, map(tuple, answers))


def _files_of(folder: Path, answers: Sequence[Row]) -> dict[Row, list[Path]]:
    # A folder that is not mounted must raise, and not pass for one without these files.
    folder.stat()
    places = list(folder.rglob(SAVED_FOLDER))
    return {row: [path for one in places for path in saved_files(one, *row)] for row in answers}


def _delete_files(folder: Path, answers: Sequence[Row]) -> None:
    for paths in _files_of(folder, answers).values():
        for path in paths:
            path.unlink(missing_ok=True)
            sync_folder(path.parent)
