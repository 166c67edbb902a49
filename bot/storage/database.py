"""The SQLite file: one connection that reads, and one that writes behind a gate.

Writers who wait at the gate together share one transaction, and so one fsync. Each has a savepoint
of its own, and none returns before the commit.
"""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from bot.storage.connection import (
    Connection,
    ReadBatch,
    Savepoint,
    TransactionLostError,
    WriteBatch,
)
from bot.storage.migrate import migrate, migrations
from skills.core.storage import Writer

DATABASE_FILE = "gemerkt.db"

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

_Commit = asyncio.Task[sqlite3.Error | None]
"""Its result is what made it fail, for each of its writers to raise."""


class StorageUnavailableError(Exception):
    """The disk is full or failing, or another process holds the file. Trying later may work."""


class Database:
    """Reads see only what is committed, and never wait for a writer."""

    def __init__(self, reading: ReadBatch, writing: Connection) -> None:
        self._reading = reading
        self._writing = WriteBatch(writing)
        self._gate = asyncio.Lock()
        self._compacting = asyncio.Lock()
        self._commit: _Commit | None = None

    async def rows(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        return await self._reading.rows(sql, parameters)

    async def row(self, sql: str, *parameters: object) -> sqlite3.Row | None:
        return next(iter(await self.rows(sql, *parameters)), None)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Writer]:
        """All or nothing, and on disk when it returns.

        Inside, read through the writer: only it sees what the writers just before have done.
        A statement's error may be raised as late as the end of the block.
        """
        async with self._compacting:
            pass
        with _reporting_faults():
            async with self._turn() as commit:
                savepoint = Savepoint(self._writing)
                try:
                    yield savepoint
                    savepoint.keep()
                except BaseException:
                    await savepoint.undo()
                    raise
            if failure := savepoint.failure or commit.result():
                raise failure

    async def compact(self) -> None:
        """Rewrite the file and empty its log, so that neither holds anything that was deleted."""
        async with self._compacting:
            # Whoever is at the gate already goes first. Nobody else gets there meanwhile.
            async with self._gate:
                last = self._commit
            if last:
                await asyncio.wait([last])
            try:
                await self._writing.run(_compact)
            except sqlite3.OperationalError as error:
                raise StorageUnavailableError(str(error)) from error

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[_Commit]:
        """Holds the gate, within the open transaction or a new one; then waits for its end."""
        commit = None
        try:
            async with self._gate:
                if self._commit and not self._commit.done():
                    commit = self._commit
                else:
                    commit = self._commit = asyncio.create_task(self._commit_in_turn())
                    await self._writing.run(_begin)
                yield commit
        finally:
            if commit:
                await _outlast(commit)

    async def _commit_in_turn(self) -> sqlite3.Error | None:
        # The gate is fair: those who wait now get in before this, and latecomers cannot delay it.
        async with self._gate:
            return await self._writing.run(_commit)


@asynccontextmanager
async def open_database(path: Path) -> AsyncIterator[Database]:
    await asyncio.to_thread(migrate, path, migrations())
    reading, writing = Connection(path, _READING), Connection(path, _WRITING)
    async with reading, writing:
        reads = ReadBatch(reading)
        try:
            yield Database(reads, writing)
        finally:
            await reads.settled()


async def _outlast(commit: _Commit) -> None:
    """Even a cancelled writer waits, so that what it reads next shows whether it was saved."""
    try:
        await asyncio.shield(commit)
    except asyncio.CancelledError:
        await asyncio.wait([commit])
        raise


@contextmanager
def _reporting_faults() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _UNAVAILABLE or isinstance(error, TransactionLostError):
            raise StorageUnavailableError(str(error)) from error
        raise


def _begin(connection: sqlite3.Connection) -> None:
    # One is still open if its commit was cancelled, as all tasks are at a loop's end.
    connection.rollback()
    connection.execute("BEGIN IMMEDIATE")


def _commit(connection: sqlite3.Connection) -> sqlite3.Error | None:
    if not connection.in_transaction:
        return TransactionLostError()
    try:
        connection.commit()
    except sqlite3.Error as error:
        connection.rollback()
        return error
    return None


def _compact(connection: sqlite3.Connection) -> None:
    connection.execute("VACUUM")
    for _ in range(_CHECKPOINT_ATTEMPTS):
        [(blocked, _pages, _moved)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if not blocked:
            return
    raise StorageUnavailableError("a reader keeps the write-ahead log from being emptied")
