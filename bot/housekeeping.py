"""Expiring old history, and finishing an erasure that a crash interrupted."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from bot import personal_data
from bot.app import App

log = logging.getLogger(__name__)

EVERY = timedelta(hours=1)
# The first answers go before it.
_FIRST_PAUSE_SECONDS = 5


class Housekeeper:
    def __init__(self, app: App) -> None:
        self._database = app.database
        self._kept_for = timedelta(days=app.services.settings.privacy.history_days)
        self._last: datetime | None = None

    async def tidy_if_due(self, now: datetime) -> None:
        """Never raises: what fails is tried again the next time."""
        try:
            if self._last is None or abs(now - self._last) >= EVERY:
                self._last = now
                await personal_data.expire(self._database, now - self._kept_for)
            await personal_data.finish_erasures(self._database)
        except Exception:
            log.exception("Could not tidy up the database")


@asynccontextmanager
async def keep_tidy(app: App) -> AsyncIterator[None]:
    async def work() -> None:
        housekeeper = Housekeeper(app)
        await asyncio.sleep(_FIRST_PAUSE_SECONDS)
        while True:
            await housekeeper.tidy_if_due(datetime.now(UTC))
            await asyncio.sleep(60)

    task = asyncio.create_task(work())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
