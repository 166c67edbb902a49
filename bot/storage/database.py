"""The SQLite file: one connection that reads, and one that writes behind a gate."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import aiosqlite

from bot.storage.migrate import migrate, migrations
from skills.core.storage import Writer

_UNAVAILABLE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
)
_READING = ("query_only = ON",)
_WRITING = ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON")
_CHECKPOINT_ATTEMPTS = 2
"""Each waits up to SQLite's busy timeout for the readers to move on."""


class StorageUnavailableError(Exception):
    """The disk is full or failing, or another process holds the file. Trying later may work."""


class _Connection:
    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    async def rows(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        return list(await self._connection.execute_fetchall(sql, parameters))

    async def row(self, sql: str, *parameters: object) -> sqlite3.Row | None:
        return next(iter(await self.rows(sql, *parameters)), None)

    async def execute(self, sql: str, *parameters: object) -> None:
        await self.rows(sql, *parameters)

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        cursor = await self._connection.executemany(sql, rows)
        await cursor.close()

    async def insert(self, sql: str, *parameters: object) -> int:
        [row] = await self.rows(f"{sql} RETURNING rowid", *parameters)
        return int(row[0])


class Database:
    """Reads see only what is committed, and never wait for a writer."""

    def __init__(self, reading: aiosqlite.Connection, writing: aiosqlite.Connection) -> None:
        reader = _Connection(reading)
        self.rows = reader.rows
        self.row = reader.row
        self._writing = writing
        self._gate = asyncio.Lock()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Writer]:
        writer = _Connection(self._writing)
        async with self._gate:
            try:
                await writer.execute("BEGIN IMMEDIATE")
                yield writer
                await writer.execute("COMMIT")
            except BaseException as error:
                await self._writing.rollback()
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _UNAVAILABLE:
                    raise StorageUnavailableError(str(error)) from error
                raise

    async def compact(self) -> None:
        """Rewrite the file and empty its log, so that neither holds anything that was deleted."""
        writer = _Connection(self._writing)
        async with self._gate:
            try:
                await writer.execute("VACUUM")
                for _ in range(_CHECKPOINT_ATTEMPTS):
                    [(blocked, _pages, _moved)] = await writer.rows(
                        "PRAGMA wal_checkpoint(TRUNCATE)"
                    )
                    if not blocked:
                        return
            except sqlite3.OperationalError as error:
                raise StorageUnavailableError(str(error)) from error
        raise StorageUnavailableError("a reader keeps the write-ahead log from being emptied")


@asynccontextmanager
async def open_database(path: Path) -> AsyncIterator[Database]:
    await asyncio.to_thread(migrate, path, migrations())
    async with AsyncExitStack() as stack:
        connections = []
        for pragmas in (_READING, _WRITING):
            connection = await stack.enter_async_context(
                aiosqlite.connect(path, isolation_level=None)
            )
            connection.row_factory = sqlite3.Row
            for pragma in pragmas:
                await connection.execute_fetchall(f"PRAGMA {pragma}")
            connections.append(connection)
        yield Database(*connections)
