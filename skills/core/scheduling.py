"""Pauses in the work on a long text, in which other chats are served."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_LONGEST_QUICK_TEXT = 200
_SECONDS_OF_WORK = 0.01
# A short message takes several turns of the event loop, so `sleep(0)` would not let it finish.
_SECONDS_OF_PAUSE = 0.005
_resumed = 0.0


async def give_way(text: str) -> None:
    """Pause before the next step with this text, if it is long and no pause has just ended."""
    global _resumed
    if len(text) > _LONGEST_QUICK_TEXT and time.monotonic() - _resumed > _SECONDS_OF_WORK:
        await asyncio.sleep(_SECONDS_OF_PAUSE)
        _resumed = time.monotonic()


async def aside(text: str, work: Callable[[], T]) -> T:
    """Do one long step with this text. If the text is long, a thread does it."""
    return await asyncio.to_thread(work) if len(text) > _LONGEST_QUICK_TEXT else work()
