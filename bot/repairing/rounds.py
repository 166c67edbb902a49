"""Sets up a round of the loop from the running program's parts."""

import math
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import date, datetime
from functools import partial
from zoneinfo import ZoneInfo

from bot import hand_offs
from bot.app import App
from bot.repairing.rehearsal import Rehearsals
from learning.repair import incidents, loop, memory, rechecking
from learning.repair.budget import Allowance
from learning.repair.incidents import Incident
from learning.repair.limits import Limits
from learning.repair.memory import Patch
from learning.repair.noticing import Noticing
from learning.repair.promotion import Policy
from learning.repair.replay import Stage
from learning.repair.reports import Report
from learning.repair.workshop import Workshop, version_of
from skills.core.language import language
from skills.core.skill import Risk

# A message that waits for the model needs no processor, so a replay waits no longer than this.
_LONGEST_WAIT = 0.5


class Rounds:
    def __init__(self, app: App) -> None:
        self._app = app
        self._services = services = app.services
        self._settings = settings = services.settings
        self._give_way = partial(services.messages.lull, _LONGEST_WAIT)
        self._noticing = Noticing(
            app.database,
            services.workflows,
            lambda sender: sender in services.access.admins,
            self._give_way,
        )
        self._incidents = Allowance("incidents", settings.repair.daily_incidents, self._today)
        self._tokens = Allowance("tokens", settings.repair.daily_tokens, self._today)
        self._recheck_at: dict[str, float] = {}

    async def run(self, *, patient: bool = False) -> list[tuple[Incident, Report]]:
        """`patient` leaves alone what was inconclusive a short while ago."""
        now = time.time() if patient else math.inf
        await self.notice()
        stale = [patch for patch in await self._stale() if self._recheck_at.get(patch.id, 0) <= now]
        due = await incidents.due(self._app.database, self._services.workflows, now)
        if not (stale or (due and await self.has_budget())):
            return []
        async with self.workshop() as shop:
            for patch in await loop.recheck_all(shop, stale):
                self._recheck_at[patch.id] = time.time() + 6 * loop.FIRST_PAUSE
            return [done async for done in loop.work_through(shop, due, self._incidents)]

    async def notice(self) -> None:
        await self._noticing.catch_up()

    async def has_budget(self) -> bool:
        return await self._incidents.is_left(self._app.database)

    @asynccontextmanager
    async def workshop(self) -> AsyncIterator[Workshop]:
        app, services, settings = self._app, self._services, self._settings
        async with AsyncExitStack() as stack:
            snapshot = chat = None
            if app.folder:
                snapshot = await app.folder.snapshot()
                stack.push_async_callback(snapshot.close)
            if settings.llm:
                # Importing the SDK takes a second, which nobody without a model should wait for.
                from bot.repairing.model import BackgroundModel

                model = BackgroundModel(services, settings.llm, self._tokens)
                stack.push_async_callback(model.close)
                chat = model.chat
            yield Workshop(
                database=app.database,
                workflows=services.workflows,
                stage=Stage(
                    snapshot=snapshot,
                    escalate=settings.knowledge.escalate,
                    language=language(settings.language),
                    worker_for=Rehearsals(app.assistant, app.database, app.built_in).worker_for,
                    chat=chat,
                    give_way=self._give_way,
                ),
                limits=Limits(settings.knowledge.escalate, self._only_reads),
                policy=Policy(settings.repair.by_itself, settings.repair.witnesses),
                folder_version=self._folder_version(snapshot.version if snapshot else ""),
                answered=await hand_offs.answered(app.database),
                is_blocked=services.access.blocks,
            )

    async def _stale(self) -> list[Patch]:
        app = self._app
        if not await memory.has_winners(app.database):
            return []
        version = self._folder_version(await app.folder.version() if app.folder else "")
        return await rechecking.stale(app.database, self._services.workflows, version)

    def _folder_version(self, of_files: str) -> str:
        return version_of(of_files, self._settings.knowledge.escalate)

    def _only_reads(self, key: str) -> bool:
        skill = self._services.all_skills.get(key)
        return skill is not None and skill.risk is Risk.READS

    def _today(self) -> date:
        return datetime.now(ZoneInfo(self._settings.timezone)).date()
