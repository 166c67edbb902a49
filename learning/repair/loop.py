"""One round: the patches that need checking again, then the open incidents."""

import logging
import time
from collections.abc import AsyncIterator, Iterable

from learning.repair import incidents
from learning.repair.budget import Allowance
from learning.repair.incidents import Incident
from learning.repair.memory import Patch
from learning.repair.rechecking import recheck
from learning.repair.repairing import repair
from learning.repair.replay import Doubt, InconclusiveError
from learning.repair.reports import Ending, Report
from learning.repair.workshop import Workshop

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 8
FIRST_PAUSE = 600
"""Seconds. It doubles with each attempt."""

_WITHOUT_TOKENS = 6 * 3600


async def recheck_all(shop: Workshop, patches: Iterable[Patch]) -> list[Patch]:
    """Returns those of which nothing could be said."""
    undecided = []
    for patch in patches:
        try:
            await recheck(shop, patch)
        except InconclusiveError as error:
            log.info("Could not check patch %s again: %s", patch.number, error.doubt)
            undecided.append(patch)
        except Exception:
            log.exception("Could not check patch %s again", patch.number)
            undecided.append(patch)
    return undecided


async def work_through(
    shop: Workshop, numbers: Iterable[int], allowance: Allowance
) -> AsyncIterator[tuple[Incident, Report]]:
    for number in numbers:
        if not await allowance.is_left(shop.database):
            return
        incident = await incidents.numbered(shop.database, number)
        async with shop.database.transaction() as writer:
            # Counted first, so that an incident which brings the program down is given up.
            if incident is None or _is_hopeless(shop, incident):
                await incidents.give_up(writer, number)
                continue
            await incidents.postpone(writer, number, incident.attempts + 1, until=0)
            await allowance.use(writer, 1)
        calls = shop.stage.calls
        report = await _attempt(shop, incident)
        if report.ending is Ending.INCONCLUSIVE:
            is_broke = report.why == Doubt.BUDGET
            was_no_try = is_broke and shop.stage.calls == calls
            pause = _WITHOUT_TOKENS if is_broke else FIRST_PAUSE * 2**incident.attempts
            attempts = incident.attempts + (not was_no_try)
            async with shop.database.transaction() as writer:
                await incidents.postpone(writer, number, attempts, until=time.time() + pause)
                await allowance.use(writer, -was_no_try)
        log.info("Incident %d of %s: %s", number, incident.run.trace.workflow, report.ending)
        yield incident, report


def _is_hopeless(shop: Workshop, incident: Incident) -> bool:
    return incident.attempts >= MOST_ATTEMPTS or shop.is_blocked(incident.run.sender)


async def _attempt(shop: Workshop, incident: Incident) -> Report:
    try:
        return await repair(shop, incident)
    except InconclusiveError as error:
        return Report(ending=Ending.INCONCLUSIVE, why=error.doubt)
    except Exception:
        log.exception("Could not work on incident %d", incident.id)
        return Report(ending=Ending.INCONCLUSIVE, why=Doubt.ERROR)
