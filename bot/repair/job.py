"""The background tasks that run repair rounds and send the admins' notices."""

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
    """How long the background tasks wait, in seconds."""

    lull: float = 2
    """How long no workflow must have run before a round begins."""
    longest_wait: float = 30
    """The longest time between rounds, even if workflows keep running or only files change."""
    after_fault: float = 60


@asynccontextmanager
async def repair_job(
    assistant: Assistant, deliver: Announce | None, pauses: RepairPauses | None = None
) -> AsyncIterator[None]:
    """Run the tasks for the duration of the block.

    Without `deliver`, the caller notifies admins.
    """
    if not assistant.services.workflows:
        yield
        return
    pauses = pauses or RepairPauses()
    # Separate tasks, since a round with a slow model may take an hour.
    jobs = [_notify_forever(assistant, deliver, pauses)] if deliver else []
    jobs += (
        [_repair_forever(assistant, pauses)]
        if assistant.services.settings.repair.background
        else []
    )
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _notify_forever(assistant: Assistant, deliver: Announce, pauses: RepairPauses) -> None:
    while True:
        await asyncio.sleep(pauses.lull)
        try:
            await tell_admins(assistant.services, deliver, datetime.now(UTC))
        except Exception:
            log.exception("Could not tell the admins of repairs, and will try again")
            await asyncio.sleep(pauses.after_fault)


async def _repair_forever(assistant: Assistant, pauses: RepairPauses) -> None:
    await asyncio.sleep(pauses.lull)
    # Importing takes a moment, for which neither the start nor a reply should wait.
    await asyncio.to_thread(import_module, "bot.repair.round")
    from bot.repair.round import RepairRounds

    rounds = RepairRounds(assistant)
    worked_up_to, worked_at = -1, time.monotonic()
    while True:
        try:
            seen = await traces.last_id(assistant.services.database)
            await asyncio.sleep(pauses.lull)
            has_settled = worked_up_to != seen == await traces.last_id(assistant.services.database)
            is_overdue = time.monotonic() >= worked_at + pauses.longest_wait
            if has_settled or is_overdue:
                await rounds.run(patient=True)
                worked_up_to, worked_at = seen, time.monotonic()
        except Exception:
            log.exception("The repair loop failed, and will try again")
            await asyncio.sleep(pauses.after_fault)
