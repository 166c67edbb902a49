"""The repair loop: checking patches again, and working through incidents within a daily budget."""

import logging
import time
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import dataclass
from datetime import date

from learning.repair import incidents
from learning.repair.context import RepairContext
from learning.repair.incidents import Incident
from learning.repair.patches import Patch
from learning.repair.recheck import recheck
from learning.repair.repair import repair
from learning.repair.replay import Doubt, InconclusiveError
from learning.repair.reports import RepairResult, Report
from skills.core.storage import Reader, Writer

log = logging.getLogger(__name__)
MOST_ATTEMPTS = 8
FIRST_PAUSE = 600
"""Seconds until an inconclusive incident is tried again. It doubles with each attempt."""
_PAUSE_WITHOUT_TOKENS = 6 * 3600


@dataclass(frozen=True, slots=True)
class DailyBudget:
    """How much of something the loop may use in a day. A restart does not renew it."""

    name: str
    most: float
    today: Callable[[], date]

    async def is_left(self, database: Reader) -> bool:
        return await self._used(database) < self.most

    async def use(self, writer: Writer, amount: int) -> None:
        await incidents.write_mark(writer, self.name, await self._used(writer) + amount)
        await incidents.write_mark(writer, f"{self.name} day", self.today().toordinal())

    async def _used(self, database: Reader) -> int:
        day = await incidents.read_mark(database, f"{self.name} day")
        is_today = day == self.today().toordinal()
        return await incidents.read_mark(database, self.name) if is_today else 0


async def recheck_all(context: RepairContext, patches: Iterable[Patch]) -> list[Patch]:
    """Checks each patch again, and returns those whose check was inconclusive or raised."""
    undecided = []
    for patch in patches:
        try:
            await recheck(context, patch)
        except InconclusiveError as error:
            log.info("Could not check patch %s again: %s", patch.number, error.doubt)
            undecided.append(patch)
        except Exception:
            log.exception("Could not check patch %s again", patch.number)
            undecided.append(patch)
    return undecided


async def work_through(
    context: RepairContext, numbers: Iterable[int], budget: DailyBudget
) -> AsyncIterator[tuple[Incident, Report]]:
    """Tries to repair each incident while the budget lasts, and yields it with its report."""
    for number in numbers:
        if not await budget.is_left(context.database):
            return
        incident = await incidents.numbered(context.database, number)
        async with context.database.transaction() as writer:
            # The attempt is counted first, so that an incident that crashes the bot is given up.
            if incident is None or _should_give_up(context, incident):
                await incidents.give_up(writer, number)
                continue
            await incidents.postpone(writer, number, incident.attempts + 1, until=0)
            await budget.use(writer, 1)
        calls = context.environment.calls
        report = await _attempt(context, incident)
        if report.ending is RepairResult.INCONCLUSIVE:
            out_of_tokens = report.why == Doubt.BUDGET
            was_not_tried = out_of_tokens and context.environment.calls == calls
            pause = _PAUSE_WITHOUT_TOKENS if out_of_tokens else FIRST_PAUSE * 2**incident.attempts
            attempts = incident.attempts + (not was_not_tried)
            async with context.database.transaction() as writer:
                await incidents.postpone(writer, number, attempts, until=time.time() + pause)
                await budget.use(writer, -was_not_tried)
        log.info("Incident %d of %s: %s", number, incident.run.trace.workflow, report.ending)
        yield incident, report


def _should_give_up(context: RepairContext, incident: Incident) -> bool:
    return incident.attempts >= MOST_ATTEMPTS or context.is_blocked(incident.run.sender)


async def _attempt(context: RepairContext, incident: Incident) -> Report:
    try:
        return await repair(context, incident)
    except InconclusiveError as error:
        return Report(ending=RepairResult.INCONCLUSIVE, why=error.doubt)
    except Exception:
        log.exception("Could not work on incident %d", incident.id)
        return Report(ending=RepairResult.INCONCLUSIVE, why=Doubt.ERROR)
