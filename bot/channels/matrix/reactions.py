"""Reactions as a substitute for buttons: their meanings, and adding them under a question."""

import asyncio
import logging
import re
import time
from collections.abc import Callable

from bot.channels.base import Outgoing
from bot.channels.matrix.client import Client, HomeserverError
from bot.channels.matrix.events import PREFIX

log = logging.getLogger(__name__)

_KEYCAPS = {str(n): f"{n}\ufe0f\u20e3" for n in range(1, 10)}
_OFFERED = _KEYCAPS | {"yes": "👍", "no": "👎", "later": "⏰", "undo": "↩️", "wrong": "🤔"}
_VARIANTS_AND_SKIN_TONES = re.compile("[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")
_ANSWERS = {_VARIANTS_AND_SKIN_TONES.sub("", key): answer for answer, key in _OFFERED.items()} | {
    "✅": "yes",
    "❌": "no",
}


def answer_of(reaction: str) -> str | None:
    """Return the button answer that an emoji stands for, or None."""
    return _ANSWERS.get(_VARIANTS_AND_SKIN_TONES.sub("", reaction))


class RateEstimate:
    """An estimate of how much of the homeserver's rate limit is left, by Synapse's defaults."""

    BURST = 10
    PER_SECOND = 0.2
    KEPT_FOR_REPLIES = 4

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._full_at = clock()

    @property
    def has_spare(self) -> bool:
        used = max(self._full_at - self._clock(), 0) * self.PER_SECOND
        return self.BURST - used >= self.KEPT_FOR_REPLIES + 1

    def spend(self, events: int = 1) -> None:
        now = self._clock()
        full_at = max(self._full_at, now) + events / self.PER_SECOND
        self._full_at = min(full_at, now + self.BURST / self.PER_SECOND)

    def exhaust(self) -> None:
        self.spend(self.BURST)


class ReactionButtons:
    """Adds reactions under questions, in the background and while the rate limit has room."""

    def __init__(self, client: Client, rate: RateEstimate) -> None:
        self._client = client
        self._rate = rate
        self._tasks: set[asyncio.Task[None]] = set()

    def make(self, outgoing: Outgoing, event_id: str) -> None:
        if outgoing.reply.buttons:
            task = asyncio.create_task(self._react(outgoing, event_id), name=outgoing.chat)
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    def withdraw(self, chat: str) -> None:
        """Stop adding reactions in this chat, so that its next reply is not held up."""
        for task in self._tasks:
            if task.get_name() == chat:
                task.cancel()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _react(self, outgoing: Outgoing, event_id: str) -> None:
        path = ("rooms", outgoing.chat.removeprefix(PREFIX), "send", "m.reaction")
        for answer in (b.answer for b in outgoing.reply.buttons if b.answer in _OFFERED):
            if not self._rate.has_spare:
                return
            self._rate.spend()
            relation = {"rel_type": "m.annotation", "event_id": event_id, "key": _OFFERED[answer]}
            try:
                await self._client.request(
                    "PUT", *path, f"{outgoing.key}.{answer}", body={"m.relates_to": relation}
                )
            except HomeserverError as error:
                log.info("Offering no more reactions in %s (%s)", outgoing.chat, error)
                self._rate.exhaust()
                return
