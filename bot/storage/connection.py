"""The aiosqlite connection, with batched reads and writes and a savepoint for each writer.

A round trip to the connection's thread costs more than most statements do. So reads that wait at
the same time are sent together. Writes that return no rows are queued, and are sent with the next
statement that returns some, or with the commit.
"""

import asyncio
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

import aiosqlite

T = TypeVar("T")
_ROWS_PER_FETCH = 64
Rows = list[sqlite3.Row]
_Query = tuple[str, Sequence[object]]
_Statement = tuple[str, Sequence[Sequence[object]]]
"""SQL, and the parameters for each time that it is run."""


class TransactionLostError(sqlite3.OperationalError):
    """SQLite rolled back the whole shared transaction, as it does on a full or failing disk."""

    def __init__(self) -> None:
        super().__init__("the transaction was lost to a fault that another write met")


class Connection(aiosqlite.Connection):
    """An aiosqlite connection that can run a whole function on its thread."""

    def __init__(self, path: Path, pragmas: Sequence[str]) -> None:
        def connect() -> sqlite3.Connection:
            connection = sqlite3.connect(path, isolation_level=None)
            connection.row_factory = sqlite3.Row
            for pragma in pragmas:
                connection.execute(f"PRAGMA {pragma}")
            return connection

        super().__init__(connect, _ROWS_PER_FETCH)

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Calls `work` on the thread, in the order of the calls, even if this one is cancelled."""
        # aiosqlite has no public method for this, so pyproject.toml bounds its version.
        return cast(T, await self._execute(work, self._conn))  # type: ignore[no-untyped-call]


class ReadBatch:
    """The reading connection. Queries that wait at the same time share one round trip."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._queued: list[tuple[_Query, asyncio.Future[Rows]]] = []
        self._sending: asyncio.Task[None] | None = None

    async def rows(self, sql: str, parameters: Sequence[object]) -> Rows:
        result: asyncio.Future[Rows] = asyncio.get_running_loop().create_future()
        self._queued.append(((sql, parameters), result))
        if self._sending is None or self._sending.done():
            self._sending = asyncio.create_task(self._send())
        return await result

    async def drain(self) -> None:
        """Waits until every queued query has been answered."""
        if self._sending:
            await asyncio.wait([self._sending])

    async def _send(self) -> None:
        while batch := self._queued:
            self._queued = []
            outcomes: Sequence[Rows | Exception]
            try:
                outcomes = await self._connection.run(
                    partial(_fetch_each, [query for query, _ in batch])
                )
            except Exception as error:
                outcomes = [error] * len(batch)
            for (_, result), outcome in zip(batch, outcomes, strict=True):
                if result.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    result.set_exception(outcome)
                else:
                    result.set_result(outcome)


def _fetch_each(
    queries: Sequence[_Query], connection: sqlite3.Connection
) -> list[Rows | Exception]:
    outcomes: list[Rows | Exception] = []
    for sql, parameters in queries:
        try:
            outcomes.append(connection.execute(sql, parameters).fetchall())
        except Exception as error:
            outcomes.append(error)
    return outcomes


class WriteBatch:
    """The writing connection, with a queue of work that is sent with the next round trip."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._queued: list[Callable[[sqlite3.Connection], None]] = []

    def queue(self, work: Callable[[sqlite3.Connection], None]) -> None:
        """Queues `work`, which must not raise, until the next `run`."""
        self._queued.append(work)

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Calls the queued work and then `work`, in one round trip."""
        earlier, self._queued = self._queued, []

        def in_order(connection: sqlite3.Connection) -> T:
            for queued in earlier:
                queued(connection)
            return work(connection)

        return await self._connection.run(in_order)


class Savepoint:
    """One writer's part of a shared transaction. It implements `Writer`.

    One failed statement fails the whole savepoint, even if the caller catches the error.
    """

    def __init__(self, connection: WriteBatch) -> None:
        self._connection = connection
        self._queued: list[_Statement] = []
        # Only the connection's thread touches these, so no cancellation can leave them wrong.
        self._open = False
        self.failure: Exception | None = None

    async def execute(self, sql: str, *parameters: object) -> None:
        self._queued.append((sql, [parameters]))

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._queued.append((sql, list(rows)))

    async def rows(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        await self.execute(sql, *parameters)
        return await self._connection.run(partial(self._apply, self._take_queued()))

    async def row(self, sql: str, *parameters: object) -> sqlite3.Row | None:
        return next(iter(await self.rows(sql, *parameters)), None)

    async def insert(self, sql: str, *parameters: object) -> int:
        [row] = await self.rows(f"{sql} RETURNING rowid", *parameters)
        return int(row[0])

    def release(self) -> None:
        """Queues the release. If it fails, `failure` is set by the end of the transaction."""
        self._connection.queue(partial(self._release, self._take_queued()))

    async def roll_back(self) -> None:
        await self._connection.run(self._roll_back)

    def _take_queued(self) -> list[_Statement]:
        taken, self._queued = self._queued, []
        return taken

    def _apply(
        self, statements: list[_Statement], connection: sqlite3.Connection
    ) -> list[sqlite3.Row]:
        """Executes the statements inside the savepoint, and returns the rows of the last."""
        if self.failure:
            raise self.failure
        # Outside a transaction, each statement would commit by itself.
        if not connection.in_transaction:
            raise TransactionLostError
        if not self._open:
            connection.execute("SAVEPOINT caller")
            self._open = True
        rows = []
        for sql, runs in statements:
            try:
                for parameters in runs:
                    rows = connection.execute(sql, parameters).fetchall()
            except Exception as error:
                # The traceback no longer leads to the statement.
                error.add_note(f"in: {sql}")
                self.failure = error
                raise
        return rows

    def _release(self, statements: list[_Statement], connection: sqlite3.Connection) -> None:
        try:
            self._apply(statements, connection)
            connection.execute("RELEASE caller")
        except Exception as error:
            self.failure = error
            self._roll_back(connection)
        self._open = False

    def _roll_back(self, connection: sqlite3.Connection) -> None:
        if not (self._open and connection.in_transaction):
            return
        try:
            connection.execute("ROLLBACK TO caller")
            connection.execute("RELEASE caller")
        except sqlite3.Error:
            # Fail every writer, rather than commit half of this one's changes.
            connection.rollback()
