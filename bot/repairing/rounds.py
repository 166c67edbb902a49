"""Sets up a round of the loop from the running program's parts."""

import math
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import date, datetime
from functools import partial
from zoneinfo import ZoneInfo

from bot import limits
from bot.app import App
from bot.repairing.rehearsal import Rehearsals
from learning.repair import incidents, loop, memory, rechecking
from learning.repair.budget import Allowance
from learning.repair.incidents import Incident
from learning.repair.limits import Limits
from learning.repair.memory import Patch
from learning.repair.noticing import Noticing
from learning.repair.promotion import Policy
from learning.repair.replay import Doubt, InconclusiveError, Stage
from learning.repair.reports import Report
from learning.repair.workshop import Workshop, version_of
from skills.core.language import language
from skills.core.model import ChatMessage, Completion, LanguageModel, ToolSpec
from skills.core.skill import Risk

# A message that waits for the model needs no processor, so a replay waits no longer than this.
_LONGEST_WAIT = 0.5


class Rounds:
    def __init__(self, app: App) -> None:
        self._app = app
        self._services = services = app.services
        self._settings = settings = services.settings
        self._noticing = Noticing(
            app.database, services.workflows, lambda sender: sender in services.access.admins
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
                from bot.llm.client import ModelClient

                # A client of its own, so that its failures open no breaker for the messages.
                model = ModelClient(settings.llm)
                stack.push_async_callback(model.close)
                chat = partial(self._chat, model, settings.llm.daily_tokens)
            yield Workshop(
                database=app.database,
                workflows=services.workflows,
                stage=Stage(
                    snapshot=snapshot,
                    escalate=settings.knowledge.escalate,
                    language=language(settings.language),
                    worker_for=Rehearsals(app.assistant, app.database, app.built_in).worker_for,
                    chat=chat,
                    give_way=partial(services.messages.lull, _LONGEST_WAIT),
                ),
                limits=Limits(settings.knowledge.escalate, self._only_reads),
                policy=Policy(settings.repair.by_itself, settings.repair.witnesses),
                folder_version=self._folder_version(snapshot.version if snapshot else ""),
            )

    async def _stale(self) -> list[Patch]:
        app = self._app
        if not await memory.has_winners(app.database):
            return []
        version = self._folder_version(await app.folder.version() if app.folder else "")
        return await rechecking.stale(app.database, self._services.workflows, version)

    def _folder_version(self, of_files: str) -> str:
        return version_of(of_files, self._settings.knowledge.escalate)

    async def _chat(
        self,
        model: LanguageModel,
        shared_tokens: float,
        messages: Sequence[ChatMessage],
        tools: Sequence[ToolSpec],
    ) -> Completion:
        database, today = self._app.database, self._today()
        # The second half of the day's tokens is kept for the messages.
        is_spare = await limits.spent_on(database, today) < shared_tokens / 2
        if not (is_spare and await self._tokens.is_left(database)):
            raise InconclusiveError(Doubt.BUDGET)
        completion = await self._services.model_calls.behind(partial(model.chat, messages, tools))
        async with database.transaction() as writer:
            await self._tokens.use(writer, completion.usage.charged)
            await limits.spend(writer, today, completion.usage.charged)
        return completion

    def _only_reads(self, key: str) -> bool:
        skill = self._services.all_skills.get(key)
        return skill is not None and skill.risk is Risk.READS

    def _today(self) -> date:
        return datetime.now(ZoneInfo(self._settings.timezone)).date()
