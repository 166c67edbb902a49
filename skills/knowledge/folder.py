"""The operator's folder, searchable and always up to date."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Self, TypeVar

from skills.knowledge.search.index import Index, IndexUpdater, open_index
from skills.knowledge.search.scope import Encoder, encode_all
from skills.knowledge.search.search import search
from skills.knowledge.snapshot import CachingEncoder, Snapshot
from skills.knowledge.types import Finding
from skills.language.words import storable

log = logging.getLogger(__name__)

T = TypeVar("T")

_PASSAGES_A_BATCH = 8


class Folder:
    """One thread owns the index. Vectors are computed in another, so no question waits for them."""

    def __init__(self, path: Path, cache: Path) -> None:
        self._cache = cache
        self._files = IndexUpdater(path)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="knowledge")
        self._index: Index | None = None
        self._encoder: Encoder | None = None
        self._for_snapshots: Encoder | None = None
        self._upkeep: asyncio.Task[None] | None = None
        self._needs_upkeep = False

    async def __aenter__(self) -> Self:
        """Indexing begins, but does not hold up the start."""
        self._start_upkeep()
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._upkeep:
            self._upkeep.cancel()
            await asyncio.wait([self._upkeep])
        await asyncio.get_running_loop().run_in_executor(self._thread, self._close)
        self._thread.shutdown(wait=False)

    @property
    def problems(self) -> Sequence[str]:
        """One line for each file that does not serve, as of the last refresh or question."""
        return self._files.problems

    async def refresh(self) -> list[str]:
        """Returns the files that had changed."""
        changed = await self._with_index(self._files.update)
        if changed and self._encoder:
            self._start_upkeep()
        return changed

    async def use(self, encoder: Encoder) -> None:
        await self._with_index(lambda index: index.use(encoder.name))
        self._encoder, self._for_snapshots = encoder, CachingEncoder(encoder)
        self._start_upkeep()

    async def settled(self) -> None:
        await self.refresh()
        while self._upkeep and not self._upkeep.done():
            await asyncio.wait([self._upkeep])

    async def version(self) -> str:
        await self.refresh()
        return await self._with_index(lambda index: index.version)

    async def snapshot(self) -> Snapshot:
        await self.settled()
        copy, version = await self._with_index(lambda index: (index.copy(), index.version))
        return Snapshot(copy, version, self._for_snapshots)

    async def look_up(self, question: str, *, within: str = "", after: str = "") -> Finding:
        if self._files.is_due:
            await self.refresh()
        subfolder = "/".join(PurePosixPath(within).parts)
        question, after = storable(question), storable(after)
        return await self._with_index(
            lambda index: search(index.scope(subfolder), self._encoder, question, after)
        )

    def _start_upkeep(self) -> None:
        self._needs_upkeep = True
        if not self._upkeep or self._upkeep.done():
            self._upkeep = asyncio.create_task(self._keep_up())

    async def _keep_up(self) -> None:
        try:
            while self._needs_upkeep:
                self._needs_upkeep = False
                await self._with_index(self._files.update)
                if self._encoder:
                    await self._encode_lacking(self._encoder)
        except Exception:
            log.exception("Indexing the knowledge folder stopped")

    async def _encode_lacking(self, encoder: Encoder) -> None:
        lacking = await self._with_index(Index.lacking_vectors)
        for start in range(0, len(lacking), _PASSAGES_A_BATCH):
            batch = lacking[start : start + _PASSAGES_A_BATCH]
            texts = await self._with_index(partial(Index.meanings, digests=batch))
            encoded = await asyncio.to_thread(encode_all, encoder, texts)
            await self._with_index(
                partial(Index.put_vectors, encoder=encoder.name, encoded=encoded)
            )

    async def _with_index(self, work: Callable[[Index], T]) -> T:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, self._attempt, work, loop)

    def _attempt(self, work: Callable[[Index], T], loop: asyncio.AbstractEventLoop) -> T:
        self._index = self._index or open_index(self._cache)
        try:
            return work(self._index)
        except sqlite3.DatabaseError as error:
            log.warning("The search index is damaged, and is made anew: %s", error)
        self._close()
        self._index = open_index(self._cache, anew=True)
        self._files.update(self._index)
        if self._encoder:
            self._index.use(self._encoder.name)
            loop.call_soon_threadsafe(self._start_upkeep)
        return work(self._index)

    def _close(self) -> None:
        if self._index:
            with suppress(sqlite3.Error):
                self._index.close()
        self._index = None
