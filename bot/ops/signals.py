"""Signal handling that ends a command cleanly on SIGTERM or Ctrl-C at any moment."""

import asyncio
import os
import signal
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def exiting_at_once() -> AbstractContextManager[None]:
    """Exit at once on a signal, for use while nothing is open yet.

    An exception raised by a handler could get lost inside an import.
    """
    return _handled(lambda *_: os._exit(0), _SIGNALS)


def unwinding() -> AbstractContextManager[None]:
    """Turn a signal into `SystemExit`, so that the block's clean-up runs."""

    def leave(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    return _handled(leave, _with_hang_up())


def uninterrupted() -> AbstractContextManager[None]:
    """Ignore signals, for a command's last steps, which must not be left half done."""
    return _handled(lambda *_: None, _with_hang_up())


def _with_hang_up() -> tuple[signal.Signals, ...]:
    under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    return _SIGNALS if under_nohup else (*_SIGNALS, signal.SIGHUP)


@contextmanager
def _handled(
    handler: Callable[[int, object], None], numbers: tuple[signal.Signals, ...]
) -> Iterator[None]:
    # Only the main thread gets signals, and only it may set a handler.
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number in numbers if is_main}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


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
