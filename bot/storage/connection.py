"""An aiosqlite connection that can do several things in one visit to its thread."""

import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar, cast

import aiosqlite

T = TypeVar("T")

_ROWS_A_FETCH = 64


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
