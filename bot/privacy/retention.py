"""The background job that expires old history and finishes an erasure that a crash interrupted."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from bot.background import in_background
from bot.privacy import personal_data, saved_answers
from bot.storage.database import Database
from skills.core.storage import Table

if TYPE_CHECKING:
    from skills.knowledge.folder import Folder

log = logging.getLogger(__name__)

EVERY = timedelta(hours=1)
# Lets the first replies after a start go out before the first clean-up.
_FIRST_PAUSE_SECONDS = 5


class Housekeeper:
    """Expires history once an hour, and finishes pending erasures."""

    def __init__(
        self,
        database: Database,
        tables: Sequence[Table],
        history_days: float,
        folder: "Folder | None",
    ) -> None:
        self._database = database
        self._tables = tables
        self._folder = folder
        self._kept_for = timedelta(days=history_days)
        self._last: datetime | None = None

    async def tidy_if_due(self, now: datetime) -> None:
        """Do what is due. Never raises: what fails is tried again the next time."""
        try:
            if self._last is None or abs(now - self._last) >= EVERY:
                self._last = now
                await personal_data.expire(self._database, self._tables, now - self._kept_for)
                await saved_answers.expire(self._database, self._folder)
            await personal_data.finish_erasures(self._database, self._folder)
        except Exception:
            log.exception("Could not tidy up the database")


@asynccontextmanager
async def keep_tidy(housekeeper: Housekeeper) -> AsyncIterator[None]:
    """Run the housekeeper in the background, once a minute, for the duration of the block."""

    async def work() -> None:
        await asyncio.sleep(_FIRST_PAUSE_SECONDS)
        while True:
            await housekeeper.tidy_if_due(datetime.now(UTC))
            await asyncio.sleep(60)

    async with in_background(work()):
        yield
