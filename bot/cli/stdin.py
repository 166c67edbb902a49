"""Lines from standard input, without blocking the event loop."""

import asyncio
import codecs
import os
import sys
import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future

import regex

_CONTROL = regex.compile(r"[^\P{Cc}\n\t]")

LONGEST_LINE = 1_000_000
_CHUNK = 65_536


async def input_lines() -> AsyncIterator[bytes]:
    """A line longer than `LONGEST_LINE` bytes is cut, but stays longer than that."""
    line = b""
    while chunk := await _read():
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield (line + end).removeprefix(codecs.BOM_UTF8).removesuffix(b"\r")
            line = b""
        if len(line) <= LONGEST_LINE + _CHUNK:
            line += rest
    if line:
        yield line.removeprefix(codecs.BOM_UTF8)


async def _read() -> bytes:
    # An executor's thread, stuck in a read, would keep Ctrl-C from ending the program.
    result: Future[bytes] = Future()
    result.set_running_or_notify_cancel()

    def read() -> None:
        try:
            result.set_result(os.read(sys.stdin.fileno(), _CHUNK))
        except (OSError, AttributeError):
            result.set_result(b"")

    threading.Thread(target=read, daemon=True).start()
    return await asyncio.wrap_future(result)


def harmless(text: str) -> str:
    """What someone wrote must not steer the terminal."""
    return _CONTROL.sub("\ufffd", text)
