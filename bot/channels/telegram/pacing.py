"""Keeps sends within Telegram's limits, without delaying any that already are."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from bot.channels.base import RetryLaterError


@dataclass(frozen=True, slots=True)
class _Limit:
    messages: int
    seconds: float

    def wait(self, sent: Sequence[float], now: float) -> float:
        return sent[-self.messages] + self.seconds - now if len(sent) >= self.messages else 0


_OVERALL = _Limit(30, 1)
# Telegram asks for about one a second, and tolerates bursts.
_PRIVATE_CHAT = _Limit(20, 20)
_GROUP = _Limit(20, 60)


class Pacer:
    def __init__(
        self,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._clock = clock
        self._sleep = sleep
        self._sent: deque[tuple[float, int]] = deque()

    async def take_turn(self, chat: int) -> None:
        """Sleeps through a short wait; a long one is the outbox's, by `RetryLaterError`."""
        while (wait := self._wait(chat)) > 0:
            if wait > _OVERALL.seconds:
                raise RetryLaterError("Telegram's limit for one chat is reached", after=wait)
            await self._sleep(wait)
        self._sent.append((self._clock(), chat))

    def _wait(self, chat: int) -> float:
        now = self._clock()
        while self._sent and self._sent[0][0] <= now - _GROUP.seconds:
            self._sent.popleft()
        in_chat = _GROUP if chat < 0 else _PRIVATE_CHAT
        return max(
            _OVERALL.wait([at for at, _ in self._sent], now),
            in_chat.wait([at for at, to in self._sent if to == chat], now),
        )
