"""`Folder`, which searches the knowledge folder and keeps its index and vectors up to date."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Self, TypeVar

from skills.core.encoder import Encoder
from skills.knowledge.search.index import Index, IndexUpdater, open_index
from skills.knowledge.search.scope import encode_all
from skills.knowledge.search.search import search
from skills.knowledge.snapshot import CachingEncoder, Snapshot
from skills.knowledge.types import Finding
from skills.language.locale import DEFAULT_LANGUAGE
from skills.language.words import storable

log = logging.getLogger(__name__)

T = TypeVar("T")

_PASSAGES_PER_BATCH = 8


class Folder:
    """The searchable knowledge folder.

    One thread owns the index. Vectors are computed in another, so no question waits for them.
    """

    def __init__(self, path: Path, cache: Path, language: str = DEFAULT_LANGUAGE) -> None:
        self.path = path
        self._cache = cache
        self._updater = IndexUpdater(path, language)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="knowledge")
        self._index: Index | None = None
        self._encoder: Encoder | None = None
        self._snapshot_encoder: Encoder | None = None
        self._indexing: asyncio.Task[None] | None = None
        self._needs_indexing = False

    async def __aenter__(self) -> Self:
        """Start indexing in the background."""
        self._start_indexing()
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._indexing:
            self._indexing.cancel()
            await asyncio.wait([self._indexing])
        await asyncio.get_running_loop().run_in_executor(self._thread, self._close)
        self._thread.shutdown(wait=False)

    @property
    def problems(self) -> Sequence[str]:
        """One line for each file that cannot be used, as of the last refresh or question."""
        return self._updater.problems

    async def refresh(self) -> list[str]:
        """Update the index and return the files that had changed."""
        changed = await self._with_index(self._updater.update)
        if changed and self._encoder:
            self._start_indexing()
        return changed

    async def compact(self) -> None:
        """Update the index, and leave no byte of a deleted file in it."""
        await self.refresh()
        await self._with_index(Index.compact)

    async def use(self, encoder: Encoder) -> None:
        """Search with this encoder from now on, and compute its vectors in the background."""
        await self._with_index(lambda index: index.use(encoder.name))
        self._encoder, self._snapshot_encoder = encoder, CachingEncoder(encoder)
        self._start_indexing()

    async def settled(self) -> None:
        """Wait until the index and all vectors are up to date."""
        await self.refresh()
        while self._indexing and not self._indexing.done():
            await asyncio.wait([self._indexing])

    async def version(self) -> str:
        await self.refresh()
        return await self._with_index(lambda index: index.version)

    async def snapshot(self) -> Snapshot:
        await self.settled()
        copy, version = await self._with_index(lambda index: (index.copy(), index.version))
        return Snapshot(copy, version, self._snapshot_encoder)

    async def look_up(
        self, question: str, *, within: str = "", after: str = "", today: date | None = None
    ) -> Finding:
        if self._updater.is_due:
            await self.refresh()
        subfolder = "/".join(PurePosixPath(within).parts)
        question, after = storable(question), storable(after)
        return await self._with_index(
            lambda index: search(index.scope(subfolder), self._encoder, question, after, today)
        )

    def _start_indexing(self) -> None:
        self._needs_indexing = True
        if not self._indexing or self._indexing.done():
            self._indexing = asyncio.create_task(self._index_and_encode())

    async def _index_and_encode(self) -> None:
        try:
            while self._needs_indexing:
                self._needs_indexing = False
                await self._with_index(self._updater.update)
                if self._encoder:
                    await self._encode_missing(self._encoder)
        except Exception:
            log.exception("Indexing the knowledge folder stopped")

    async def _encode_missing(self, encoder: Encoder) -> None:
        missing = await self._with_index(Index.lacking_vectors)
        for start in range(0, len(missing), _PASSAGES_PER_BATCH):
            batch = missing[start : start + _PASSAGES_PER_BATCH]
            texts = await self._with_index(partial(Index.meanings, digests=batch))
            encoded = await asyncio.to_thread(encode_all, encoder, texts)
            await self._with_index(
                partial(Index.put_vectors, encoder=encoder.name, encoded=encoded)
            )

    async def _with_index(self, work: Callable[[Index], T]) -> T:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, self._run_or_rebuild, work, loop)

    def _run_or_rebuild(self, work: Callable[[Index], T], loop: asyncio.AbstractEventLoop) -> T:
        """Run `work`. If the index is damaged, rebuild it and run `work` once more."""
        self._index = self._index or open_index(self._cache)
        try:
            return work(self._index)
        except sqlite3.DatabaseError as error:
            log.warning("The search index is damaged, and is made anew: %s", error)
        self._close()
        self._index = open_index(self._cache, anew=True)
        self._updater.update(self._index)
        if self._encoder:
            self._index.use(self._encoder.name)
            loop.call_soon_threadsafe(self._start_indexing)
        return work(self._index)

    def _close(self) -> None:
        if self._index:
            with suppress(sqlite3.Error):
                self._index.close()
        self._index = None
