"""The aiosqlite connection, with batched reads and writes and a savepoint for each writer.

A visit costs several times what a look-up by index does.

A visit to the connection's thread costs more than most statements do. So those without a result
wait, and travel with the next one that has a result, whoever's it is, or with the commit.
"""

import asyncio
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

import aiosqlite

T = TypeVar("T")
_ROWS_A_FETCH = 64
Rows = list[sqlite3.Row]
_Query = tuple[str, Sequence[object]]
_Statement = tuple[str, Sequence[Sequence[object]]]
"""SQL, and the parameters for each time that it is run."""


class Connection(aiosqlite.Connection):
    def __init__(self, path: Path, pragmas: Sequence[str]) -> None:
        def connect() -> sqlite3.Connection:
            connection = sqlite3.connect(path, isolation_level=None)
            connection.row_factory = sqlite3.Row
            for pragma in pragmas:
                connection.execute(f"PRAGMA {pragma}")
            return connection

        super().__init__(connect, _ROWS_A_FETCH)

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Work is done in the order of the calls, and even if its caller is cancelled."""
        return cast(T, await self._execute(work, self._conn))  # type: ignore[no-untyped-call]


class ReadBatch:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._waiting: list[tuple[_Query, asyncio.Future[Rows]]] = []
        self._visiting: asyncio.Task[None] | None = None

    async def rows(self, sql: str, parameters: Sequence[object]) -> Rows:
        answer: asyncio.Future[Rows] = asyncio.get_running_loop().create_future()
        self._waiting.append(((sql, parameters), answer))
        if self._visiting is None or self._visiting.done():
            self._visiting = asyncio.create_task(self._visit())
        return await answer

    async def settled(self) -> None:
        if self._visiting:
            await asyncio.wait([self._visiting])

    async def _visit(self) -> None:
        while batch := self._waiting:
            self._waiting = []
            outcomes: Sequence[Rows | Exception]
            try:
                outcomes = await self._connection.run(
                    partial(_fetch, [query for query, _ in batch])
                )
            except Exception as error:
                outcomes = [error] * len(batch)
            for (_, answer), outcome in zip(batch, outcomes, strict=True):
                if answer.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    answer.set_exception(outcome)
                else:
                    answer.set_result(outcome)


def _fetch(queries: Sequence[_Query], connection: sqlite3.Connection) -> list[Rows | Exception]:
    outcomes: list[Rows | Exception] = []
    for sql, parameters in queries:
        try:
            outcomes.append(connection.execute(sql, parameters).fetchall())
        except Exception as error:
            outcomes.append(error)
    return outcomes


class TransactionLostError(sqlite3.OperationalError):
    """After a full or failing disk, SQLite rolls back more than the statement that met it."""

    def __init__(self) -> None:
        super().__init__("the transaction was lost to a fault that another write met")


class WriteBatch:
    """The writing connection, and the work that waits for the next visit to its thread."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._waiting: list[Callable[[sqlite3.Connection], None]] = []

    def later(self, work: Callable[[sqlite3.Connection], None]) -> None:
        """It must not raise."""
        self._waiting.append(work)

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        earlier, self._waiting = self._waiting, []

        def in_order(connection: sqlite3.Connection) -> T:
            for waiting in earlier:
                waiting(connection)
            return work(connection)

        return await self._connection.run(in_order)


class Savepoint:
    """A `Writer`. One failed statement fails it as a whole, even if the error is caught."""

    def __init__(self, connection: WriteBatch) -> None:
        self._connection = connection
        self._waiting: list[_Statement] = []
        # Only the connection's thread touches these, so no cancellation can leave them wrong.
        self._open = False
        self.failure: Exception | None = None

    async def execute(self, sql: str, *parameters: object) -> None:
        self._waiting.append((sql, [parameters]))

    async def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._waiting.append((sql, list(rows)))

    async def rows(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        await self.execute(sql, *parameters)
        return await self._connection.run(partial(self._apply, self._take()))

    async def row(self, sql: str, *parameters: object) -> sqlite3.Row | None:
        return next(iter(await self.rows(sql, *parameters)), None)

    async def insert(self, sql: str, *parameters: object) -> int:
        [row] = await self.rows(f"{sql} RETURNING rowid", *parameters)
        return int(row[0])

    def keep(self) -> None:
        """Whether that worked shows in `failure`, once the transaction has ended."""
        self._connection.later(partial(self._release, self._take()))

    async def undo(self) -> None:
        await self._connection.run(self._roll_back)

    def _take(self) -> list[_Statement]:
        taken, self._waiting = self._waiting, []
        return taken

    def _apply(
        self, statements: list[_Statement], connection: sqlite3.Connection
    ) -> list[sqlite3.Row]:
        """Returns the last one's rows."""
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
            # Better that all fail than that half of this part is committed with them.
            connection.rollback()
