"""Records whose entries a request has copied, so that an erasure finds exactly those copies."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from sqlite3 import Row

from skills.core.storage import Reader, Table, Writer

TABLES = (
    Table(
        "copies",
        moves_with_chat=False,
        personal="author = ?1",
        person_columns=("author",),
        exported="",
        expired="request NOT IN (SELECT id FROM requests)",
    ),
)

COPYING_REQUESTS = "(SELECT request FROM copies WHERE author = ?1)"
"""SQL for the ids of the requests that hold words of the sender `?1`."""


async def record(writer: Writer, request: str, authors: Iterable[str]) -> None:
    await writer.execute_many(
        "INSERT OR IGNORE INTO copies (author, request) VALUES (?, ?)",
        [(author, request) for author in authors],
    )


@dataclass(slots=True)
class AuthorTracker:
    """A `Reader` that notes the `sender` of each row read through it."""

    database: Reader
    authors: set[str] = field(default_factory=set)

    async def rows(self, sql: str, *parameters: object) -> list[Row]:
        rows = await self.database.rows(sql, *parameters)
        if rows and "sender" in rows[0].keys():  # noqa: SIM118 (a row's `in` looks at its values)
            self.authors.update(row["sender"] for row in rows)
        return rows

    async def row(self, sql: str, *parameters: object) -> Row | None:
        return next(iter(await self.rows(sql, *parameters)), None)
