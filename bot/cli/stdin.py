"""Reads lines from standard input without blocking the event loop, and sanitises output."""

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
    """Yield each line. One over `LONGEST_LINE` bytes is cut, but still exceeds that limit."""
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


def without_control_characters(text: str) -> str:
    """Replace control characters, so that a user's text cannot control the terminal."""
    return _CONTROL.sub("\ufffd", text)
