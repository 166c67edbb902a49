"""Fetches updates, and confirms them to Telegram only once they are committed.

An offset makes Telegram forget every update below it, and after a quiet week the next number is
random, so an old offset can destroy new messages. Hence an offset is sent only in the poll right
after its batch. What is stored instead is the numbers of that batch: after a crash or an outage
the poll has no offset, and they tell what Telegram repeats from what is new.
"""

import asyncio
import logging
from collections.abc import Callable, Sequence

from telegram import Bot, CallbackQuery, Update
from telegram.error import Conflict

from bot.channels.base import Intake
from bot.channels.pulse import Pulse
from bot.channels.telegram.failures import Backoff, in_brief
from bot.channels.telegram.timings import Timings
from bot.channels.telegram.updates import WANTED_UPDATES, Migration, read_update
from skills.core.message import Message

log = logging.getLogger(__name__)


class Poller:
    def __init__(self, bot: Bot, intake: Intake, timings: Timings, pulse: Pulse) -> None:
        self._bot = bot
        self._intake = intake
        self._timings = timings
        self._pulse = pulse
        # Each bot has its own numbers, and the operator may change the token.
        self._cursor_key = f"updates:{bot.id}"

    async def run(self, on_press: Callable[[CallbackQuery], object]) -> None:
        backoff = Backoff("Receiving from Telegram", self._timings, self._bot.token)
        # The first poll, and the first after a failure, return at once to show that polling works.
        offset, wait = None, 0
        while True:
            try:
                updates = await self._fetch(offset, wait)
                await self._commit(updates)
            # The inbox's failures too: on a full disk, the updates stay with Telegram.
            except Exception as error:
                # A short poll would slip past a second poller, and so end the back-off.
                offset, wait = None, self._timings.poll if isinstance(error, Conflict) else 0
                self._pulse.failed(in_brief(error))
                await backoff.pause(error)
                continue
            self._pulse.succeeded()
            backoff.succeeded()
            wait = self._timings.poll
            offset = updates[-1].update_id + 1 if updates else None
            for update in updates:
                if update.callback_query:
                    on_press(update.callback_query)

    async def _fetch(self, offset: int | None, wait: int) -> Sequence[Update]:
        # The watchdog: the HTTP client's own time-out starts anew with every byte that arrives.
        async with asyncio.timeout(wait + self._timings.request):
            return await self._bot.get_updates(offset, timeout=wait, allowed_updates=WANTED_UPDATES)

    async def _commit(self, updates: Sequence[Update]) -> None:
        if not updates:
            return
        committed = (await self._intake.state()).get(self._cursor_key, "").split()
        numbers: list[str] = []
        messages: list[Message] = []
        for position, update in enumerate(updates, 1):
            number = str(update.update_id)
            event = None if number in committed else self._read(update, updates[position:])
            if isinstance(event, Migration):
                # What was written in the old chat has to be in the inbox to move with it.
                await self._accept(messages, numbers)
                await self._intake.move_chat(event.old, event.new)
                messages = []
            elif event:
                messages.append(event)
            numbers.append(number)
        await self._accept(messages, numbers)

    async def _accept(self, messages: Sequence[Message], numbers: Sequence[str]) -> None:
        await self._intake.accept(messages, {self._cursor_key: " ".join(numbers)})

    def _read(self, update: Update, later: Sequence[Update]) -> Message | Migration | None:
        try:
            return read_update(update, later, self._bot.bot)
        except Exception as error:
            log.warning("Skipped unreadable update %d (%s)", update.update_id, type(error).__name__)
            return None
