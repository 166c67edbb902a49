"""The loop as a job beside the messages."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import import_module

from bot.assistant.assistant import Assistant
from bot.repair.messages import Announce, tell_admins
from skills.workflows import traces

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class RepairPauses:
    """In seconds."""

    lull: float = 2
    """Without a workflow's run, before a round begins."""
    longest_wait: float = 30
    """For a lull, and between two looks at the files."""
    after_fault: float = 60


@asynccontextmanager
async def repair_job(
    assistant: Assistant, deliver: Announce | None, pace: RepairPauses | None = None
) -> AsyncIterator[None]:
    """Without `deliver`, the caller tells the admins."""
    if not assistant.services.workflows:
        yield
        return
    pace = pace or RepairPauses()
    # Apart, since a round with a slow model may take an hour.
    jobs = [_tell(assistant, deliver, pace)] if deliver else []
    jobs += [_repair(assistant, pace)] if assistant.services.settings.repair.background else []
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _tell(assistant: Assistant, deliver: Announce, pace: RepairPauses) -> None:
    while True:
        await asyncio.sleep(pace.lull)
        try:
            await tell_admins(assistant.services, deliver, datetime.now(UTC))
        except Exception:
            log.exception("Could not tell the admins of repairs, and will try again")
            await asyncio.sleep(pace.after_fault)


async def _repair(assistant: Assistant, pace: RepairPauses) -> None:
    await asyncio.sleep(pace.lull)
    # Importing takes a moment, for which neither the start nor a reply should wait.
    await asyncio.to_thread(import_module, "bot.repair.round")
    from bot.repair.round import RepairRounds

    rounds = RepairRounds(assistant)
    worked_up_to, worked_at = -1, time.monotonic()
    while True:
        try:
            seen = await traces.last_id(assistant.services.database)
            await asyncio.sleep(pace.lull)
            has_settled = worked_up_to != seen == await traces.last_id(assistant.services.database)
            is_overdue = time.monotonic() >= worked_at + pace.longest_wait
            if has_settled or is_overdue:
                await rounds.run(patient=True)
                worked_up_to, worked_at = seen, time.monotonic()
        except Exception:
            log.exception("The repair loop failed, and will try again")
            await asyncio.sleep(pace.after_fault)
