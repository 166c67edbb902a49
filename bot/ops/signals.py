"""Signal handling that ends `gemerkt run` cleanly on SIGTERM or Ctrl-C at any moment."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def exiting_at_once() -> Iterator[None]:
    """Exit at once on a signal, for use while nothing is open yet.

    An exception raised by a handler could get lost inside an import.
    """
    before = {number: signal.signal(number, lambda *_: os._exit(0)) for number in _SIGNALS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@asynccontextmanager
async def until_signal() -> AsyncIterator[None]:
    """Cancel the block on the first signal.

    Later signals do not interrupt the clean-up after it.
    """
    scope, inside = asyncio.timeout(None), True

    def cancel() -> None:
        if inside and not scope.expired():
            scope.reschedule(0)

    try:
        async with scope:
            for number in _SIGNALS:
                asyncio.get_running_loop().add_signal_handler(number, cancel)
            yield
    except TimeoutError:
        if not scope.expired():
            raise
    finally:
        inside = False
