"""The repair loop's language model, which keeps to its budget and gives way to messages."""

import asyncio
from collections.abc import Sequence
from functools import partial

from bot.assistant.services import Services
from bot.config.schema import LlmSettings
from bot.llm.client import ModelClient
from bot.people import limits
from learning.repair.loop import DailyBudget
from learning.repair.replay import Doubt, InconclusiveError
from skills.core.llm import ChatMessage, Completion, ToolSpec

RETRY_SECONDS = 2
"""Seconds to wait after a cancelled call, since a workflow often calls the model twice in a row."""


class BackgroundModel:
    """A model with its own client, so that its failures do not pause the model for messages."""

    def __init__(self, services: Services, settings: LlmSettings, tokens: DailyBudget) -> None:
        self._services = services
        self._settings = settings
        self._tokens = tokens
        self._client: ModelClient | None = None

    async def chat(self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec]) -> Completion:
        while True:
            if completion := await self._attempt(messages, tools):
                return completion
            await asyncio.sleep(RETRY_SECONDS)

    async def _attempt(
        self, messages: Sequence[ChatMessage], tools: Sequence[ToolSpec]
    ) -> Completion | None:
        """Make one call and record its tokens. Return None if a message's call cancelled it."""
        database, today = self._services.database, self._tokens.today()
        # The second half of the day's tokens is kept for the messages.
        is_spare = await limits.spent_on(database, today) < self._settings.daily_tokens / 2
        if not (is_spare and await self._tokens.is_left(database)):
            raise InconclusiveError(Doubt.BUDGET)
        # Created late: making a client reads all certificates, and most rounds need none.
        self._client = self._client or await asyncio.to_thread(ModelClient, self._settings)
        ask = partial(self._client.chat, messages, tools)
        completion = await self._services.model_calls.run_when_idle(ask)
        # An endpoint may well charge for the prompt of a call that was dropped.
        tokens = completion.usage.charged if completion else sum(len(m.text) for m in messages) // 4
        async with database.transaction() as writer:
            await self._tokens.use(writer, tokens)
            await limits.spend(writer, today, tokens)
        return completion

    async def close(self) -> None:
        if self._client:
            await self._client.close()
