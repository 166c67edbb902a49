"""A searchable copy of the index, for replays that must not delay live questions."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import cached_property
from typing import TypeVar

from skills.core.encoder import Encoder
from skills.knowledge.search.index import Index
from skills.knowledge.search.scope import Vectors
from skills.knowledge.search.search import search
from skills.knowledge.types import Finding, Passage

T = TypeVar("T")

_MOST_VECTORS = 4000


class CachingEncoder:
    """An encoder that caches its vectors.

    Each repair round replays much the same questions, and encoding them is most of its work.
    """

    def __init__(self, encoder: Encoder) -> None:
        self.name = encoder.name
        self._encoder = encoder
        self._vectors: dict[int, Vectors] = {}

    def encode(self, text: str) -> Vectors:
        # Keyed by hash, so that an erased question does not stay in memory.
        if (key := hash(text)) not in self._vectors:
            if len(self._vectors) >= _MOST_VECTORS:
                self._vectors.clear()
            self._vectors[key] = self._encoder.encode(text)
        return self._vectors[key]


class Snapshot:
    """An in-memory copy of the index as it was at one moment, with a thread of its own."""

    def __init__(self, copy: sqlite3.Connection, version: str, encoder: Encoder | None) -> None:
        self.version = version
        self._copy = copy
        self._encoder = encoder
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="snapshot")
        self._found: dict[tuple[str, str, str, date | None], Finding] = {}
        self._passages: dict[str, list[Passage]] = {}

    async def close(self) -> None:
        await self._in_thread(self._copy.close)
        self._thread.shutdown(wait=False)

    async def look_up(
        self, question: str, *, within: str = "", after: str = "", today: date | None = None
    ) -> Finding:
        """Search the copy. The result for each question is cached."""
        key = (question, within, after, today)
        if key not in self._found:
            self._found[key] = await self._in_thread(
                lambda: search(self._index.scope(within), self._encoder, question, after, today)
            )
        return self._found[key]

    async def passages(self, within: str) -> list[Passage]:
        def read() -> list[Passage]:
            scope = self._index.scope(within)
            return [scope.passage(position) for position in range(scope.size)]

        if within not in self._passages:
            self._passages[within] = await self._in_thread(read)
        return self._passages[within]

    @cached_property
    def _index(self) -> Index:
        index = Index(self._copy)
        if self._encoder:
            index.use(self._encoder.name)
        return index

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)
