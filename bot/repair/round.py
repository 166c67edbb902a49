"""Builds the repair loop's context from the running program, and runs one round."""

import math
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import date, datetime
from functools import partial
from zoneinfo import ZoneInfo

from bot.assistant.assistant import Assistant
from bot.assistant.handoff import store as handoffs
from bot.repair.dry_run import DryRun
from learning.repair import incidents, loop, patches, recheck
from learning.repair.context import RepairContext, version_of
from learning.repair.detect import IncidentDetector
from learning.repair.gate import Limits
from learning.repair.incidents import Incident
from learning.repair.loop import DailyBudget
from learning.repair.patches import Patch
from learning.repair.promotion import Policy
from learning.repair.replay import ReplayEnvironment
from learning.repair.reports import Report
from skills.core.skill import Risk
from skills.language.locale import load_locale

# A message that waits for the model needs no processor, so a replay waits no longer than this.
_LONGEST_WAIT = 0.5


class RepairRounds:
    """Runs rounds of the repair loop, within the daily budgets for incidents and tokens."""

    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant
        self._services = services = assistant.services
        self._settings = settings = services.settings
        self._give_way = partial(services.messages.wait_until_idle, _LONGEST_WAIT)
        self._detector = IncidentDetector(
            services.database,
            services.workflows,
            # A run does not say which of a person's accounts asked.
            lambda sender: set(services.links.accounts_of(sender)) <= set(services.access.admins),
            self._give_way,
            lambda: services.encoder,
        )
        self._incidents = DailyBudget("incidents", settings.repair.daily_incidents, self._today)
        self._tokens = DailyBudget("tokens", settings.repair.daily_tokens, self._today)
        self._recheck_at: dict[str, float] = {}

    async def run(self, *, patient: bool = False) -> list[tuple[Incident, Report]]:
        """Detect incidents, recheck stale patches, and return the handled incidents and reports.

        With `patient`, skip what was inconclusive a short while ago.
        """
        now = time.time() if patient else math.inf
        await self.detect_incidents()
        stale = [patch for patch in await self._stale() if self._recheck_at.get(patch.id, 0) <= now]
        due = await incidents.due(self._services.database, self._services.workflows, now)
        if not (stale or (due and await self.has_budget())):
            return []
        async with self.context() as context:
            for patch in await loop.recheck_all(context, stale):
                self._recheck_at[patch.id] = time.time() + 6 * loop.FIRST_PAUSE
            return [done async for done in loop.work_through(context, due, self._incidents)]

    async def detect_incidents(self) -> None:
        """File incidents for the workflow runs that have not been examined yet."""
        await self._detector.catch_up()

    async def has_budget(self) -> bool:
        return await self._incidents.is_left(self._services.database)

    @asynccontextmanager
    async def context(self) -> AsyncIterator[RepairContext]:
        services, settings = self._services, self._settings
        async with AsyncExitStack() as stack:
            snapshot = chat = None
            if services.knowledge:
                snapshot = await services.knowledge.snapshot()
                stack.push_async_callback(snapshot.close)
            if settings.llm:
                # Importing the SDK takes a second, which nobody without a model should wait for.
                from bot.repair.llm import BackgroundModel

                model = BackgroundModel(services, settings.llm, self._tokens)
                stack.push_async_callback(model.close)
                chat = model.chat
            yield RepairContext(
                database=services.database,
                workflows=services.workflows,
                environment=ReplayEnvironment(
                    snapshot=snapshot,
                    escalate=settings.knowledge.escalate,
                    language=load_locale(settings.language),
                    worker_for=DryRun(
                        self._assistant, services.database, services.built_in
                    ).worker_for,
                    chat=chat,
                    give_way=self._give_way,
                ),
                limits=Limits(settings.knowledge.escalate, self._only_reads),
                policy=Policy(settings.repair.by_itself, settings.repair.witnesses),
                folder_version=self._folder_version(snapshot.version if snapshot else ""),
                answered=await handoffs.answered(services.database),
                is_blocked=lambda who: any(
                    map(services.access.blocks, services.links.accounts_of(who))
                ),
            )

    async def _stale(self) -> list[Patch]:
        services = self._services
        if not await patches.has_winners(services.database):
            return []
        version = self._folder_version(
            await services.knowledge.version() if services.knowledge else ""
        )
        return await recheck.stale(services.database, self._services.workflows, version)

    def _folder_version(self, of_files: str) -> str:
        return version_of(of_files, self._settings.knowledge.escalate)

    def _only_reads(self, key: str) -> bool:
        skill = self._services.all_skills.get(key)
        return skill is not None and skill.risk is Risk.READS

    def _today(self) -> date:
        return datetime.now(ZoneInfo(self._settings.timezone)).date()
