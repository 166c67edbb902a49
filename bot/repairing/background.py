"""The loop as a job beside the messages."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import import_module

from bot.app import App
from bot.repairing.telling import Deliver, tell_admins
from skills.workflows import traces

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Pace:
    """In seconds."""

    lull: float = 2
    """Without a workflow's run, before a round begins."""
    longest_wait: float = 30
    """For a lull, and between two looks at the files."""
    after_fault: float = 60


@asynccontextmanager
async def repairing(
    app: App, deliver: Deliver | None, pace: Pace | None = None
) -> AsyncIterator[None]:
    """Without `deliver`, the caller tells the admins."""
    if not app.services.workflows:
        yield
        return
    pace = pace or Pace()
    # Apart, since a round with a slow model may take an hour.
    jobs = [_tell(app, deliver, pace)] if deliver else []
    jobs += [_repair(app, pace)] if app.services.settings.repair.background else []
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _tell(app: App, deliver: Deliver, pace: Pace) -> None:
    while True:
        await asyncio.sleep(pace.lull)
        try:
            await tell_admins(app.services, deliver, datetime.now(UTC))
        except Exception:
            log.exception("Could not tell the admins of repairs, and will try again")
            await asyncio.sleep(pace.after_fault)


async def _repair(app: App, pace: Pace) -> None:
    await asyncio.sleep(pace.lull)
    # Importing takes a moment, for which neither the start nor a reply should wait.
    await asyncio.to_thread(import_module, "bot.repairing.rounds")
    from bot.repairing.rounds import Rounds

    rounds = Rounds(app)
    worked_up_to, worked_at = -1, time.monotonic()
    while True:
        try:
            seen = await traces.last_id(app.database)
            await asyncio.sleep(pace.lull)
            has_settled = worked_up_to != seen == await traces.last_id(app.database)
            is_overdue = time.monotonic() >= worked_at + pace.longest_wait
            if has_settled or is_overdue:
                await rounds.run(patient=True)
                worked_up_to, worked_at = seen, time.monotonic()
        except Exception:
            log.exception("The repair loop failed, and will try again")
            await asyncio.sleep(pace.after_fault)
