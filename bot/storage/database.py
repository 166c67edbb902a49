"""The SQLite database: one connection that reads, and one that writes under a lock.

Writers that wait for the lock at the same time share one transaction, and so one fsync (a group
commit). Each has a savepoint of its own, and none returns before the commit.
"""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from bot.errors import SetupError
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
DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
DAMAGE_ADVICE = "stop the bot and run `gemerkt restore --move-aside BACKUP`"

_UNAVAILABLE_CODES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
)
_READ_PRAGMAS = ("query_only = ON",)
_WRITE_PRAGMAS = ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON")
_CHECKPOINT_ATTEMPTS = 2
"""Each waits up to SQLite's busy timeout for the readers to move on."""

_Commit = asyncio.Task[sqlite3.Error | None]
"""A pending commit. Its result is the error, if any, that each of its writers must raise."""


class StorageUnavailableError(Exception):
    """The disk is full or failing, or another process holds the file. Trying later may work."""


class StorageDamagedError(SetupError):
    """A statement met a damaged page. Those that need other pages still work."""


class Database:
    """The open database. Reads see only what is committed, and never wait for a writer."""

    def __init__(self, reading: ReadBatch, writing: Connection) -> None:
        self._reading = reading
        self._writing = WriteBatch(writing)
        self._write_lock = asyncio.Lock()
        self._compacting = asyncio.Lock()
        self._commit: _Commit | None = None
        self.damage: str | None = None
        """What is wrong with the file, once that is known."""

    async def rows(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        try:
            return await self._reading.rows(sql, parameters)
        except sqlite3.Error as error:
            self._raise_if_damaged(error)
            raise

    async def row(self, sql: str, *parameters: object) -> sqlite3.Row | None:
        return next(iter(await self.rows(sql, *parameters)), None)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Writer]:
        """A transaction: all of its writes are on disk when the block ends, or none is.

        Inside, read through the writer: only it sees what the writers just before have done.
        A statement's error may be raised as late as the end of the block.
        """
        async with self._compacting:
            pass
        with self._translating_errors():
            async with self._shared_transaction() as commit:
                savepoint = Savepoint(self._writing)
                try:
                    yield savepoint
                    savepoint.release()
                except BaseException:
                    await savepoint.roll_back()
                    raise
            if failure := savepoint.failure or commit.result():
                raise failure

    async def compact(self, *, only_log: bool = False) -> None:
        """Rewrite the file and empty its log, so that neither holds anything that was deleted."""
        async with self._compacting:
            # Writers that already wait for the lock go first. New ones wait for `_compacting`.
            async with self._write_lock:
                last = self._commit
            if last:
                await asyncio.wait([last])
            try:
                await self._writing.run(_empty_log if only_log else _compact)
            except sqlite3.OperationalError as error:
                raise StorageUnavailableError(str(error)) from error
            except sqlite3.Error as error:
                self._raise_if_damaged(error)
                raise

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        """Raises `StorageUnavailableError` for the SQLite errors that may pass."""
        try:
            yield
        except sqlite3.Error as error:
            self._raise_if_damaged(error)
            if _code_of(error) in _UNAVAILABLE_CODES or isinstance(error, TransactionLostError):
                raise StorageUnavailableError(str(error)) from error
            raise

    def _raise_if_damaged(self, error: sqlite3.Error) -> None:
        if _code_of(error) in DAMAGE_CODES:
            self.damage = f"is damaged ({error})"
            raise StorageDamagedError(f"the database {self.damage}; {DAMAGE_ADVICE}") from error

    @asynccontextmanager
    async def _shared_transaction(self) -> AsyncIterator[_Commit]:
        """Joins the open transaction or begins one, under the lock; then waits for its commit."""
        commit = None
        try:
            async with self._write_lock:
                if self._commit and not self._commit.done():
                    commit = self._commit
                else:
                    commit = self._commit = asyncio.create_task(self._commit_after_writers())
                    await self._writing.run(_begin)
                yield commit
        finally:
            if commit:
                await _wait_for_commit(commit)

    async def _commit_after_writers(self) -> sqlite3.Error | None:
        # The lock is first in, first out: waiting writers go first, and later ones cannot delay it.
        async with self._write_lock:
            return await self._writing.run(_commit)


@asynccontextmanager
async def open_database(path: Path) -> AsyncIterator[Database]:
    """Creates or migrates the file, and opens it. Raises `SetupError`."""
    await asyncio.to_thread(migrate, path, migrations())
    reading, writing = Connection(path, _READ_PRAGMAS), Connection(path, _WRITE_PRAGMAS)
    async with reading, writing:
        reads = ReadBatch(reading)
        try:
            yield Database(reads, writing)
        finally:
            await reads.drain()


async def _wait_for_commit(commit: _Commit) -> None:
    """Waits even when cancelled, so that the writer's next read shows whether it was saved."""
    try:
        await asyncio.shield(commit)
    except asyncio.CancelledError:
        await asyncio.wait([commit])
        raise


def _code_of(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _begin(connection: sqlite3.Connection) -> None:
    # A transaction is still open if its commit was cancelled, as happens when the loop closes.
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
    _empty_log(connection)


def _empty_log(connection: sqlite3.Connection) -> None:
    for _ in range(_CHECKPOINT_ATTEMPTS):
        [(blocked, _pages, _moved)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if not blocked:
            return
    raise StorageUnavailableError("a reader keeps the write-ahead log from being emptied")
