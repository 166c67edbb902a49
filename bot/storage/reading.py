"""Reads that wait together share one visit to the connection's thread.

A visit costs several times what a look-up by index does.
"""

import asyncio
import sqlite3
from collections.abc import Sequence
from functools import partial

from bot.storage.connection import Connection

Rows = list[sqlite3.Row]
_Query = tuple[str, Sequence[object]]


class Reads:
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
