"""One connection to an MCP server, from its start to its end."""

import asyncio
import math
import os
import threading
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

# Long enough for a first `npx` or `uvx`, which downloads the server. Nobody waits that long.
_HANDSHAKE_SECONDS = 60
_LONGEST_LINE = 10_000


@dataclass(frozen=True, slots=True, repr=False)
class Program:
    command: str
    args: Sequence[str]
    env: Mapping[str, str]
    folder: Path


@dataclass(frozen=True, slots=True, repr=False)
class Address:
    url: str
    headers: Mapping[str, str]


class Connection:
    """Held by a task of its own, as the SDK must be entered and left in one task."""

    def __init__(self, target: Program | Address) -> None:
        self.client: Client | None = None
        self.settled = asyncio.Event()
        """Set once it is open, or has failed."""
        self._target = target
        self._error = "no answer in time"
        self._last_words = ""
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + _HANDSHAKE_SECONDS)
        self.task = asyncio.create_task(self._hold())

    @property
    def cause(self) -> str:
        """Why it is not open. It may quote a secret."""
        last = f"; its last words: {self._last_words}" if self._last_words else ""
        return self._error + last

    def close(self) -> None:
        """`task` ends once the server's process has."""
        self._scope.cancel()

    async def _hold(self) -> None:
        try:
            with self._scope:
                async with self._open() as self.client:
                    self._scope.deadline = math.inf
                    self.settled.set()
                    await anyio.sleep_forever()
        except Exception as error:
            self._error = describe(error)
        finally:
            self.client = None
            self.settled.set()

    @asynccontextmanager
    async def _open(self) -> AsyncIterator[Client]:
        target = self._target
        if isinstance(target, Program):
            server = StdioServerParameters(
                command=target.command,
                args=list(target.args),
                env=dict(target.env),
                cwd=target.folder,
            )
            with self._standard_error() as errlog:
                async with Client(stdio_client(server, errlog), cache=None) as client:
                    yield client
            return
        timeout = httpx2.Timeout(_HANDSHAKE_SECONDS, read=None)
        async with httpx2.AsyncClient(
            headers=dict(target.headers), timeout=timeout, trust_env=False
        ) as http:
            # A broken connection then fails the call in hand, instead of cancelling this task.
            transport = streamable_http_client(
                target.url, http_client=http, keep_open_on_network_error=True
            )
            async with Client(transport, cache=None) as client:
                yield client

    @contextmanager
    def _standard_error(self) -> Iterator[TextIO]:
        """Kept off the terminal. Its last line mostly says why a server did not start."""
        reading, writing = os.pipe()

        def drain() -> None:
            with os.fdopen(reading, encoding="utf-8", errors="replace") as pipe:
                while line := pipe.readline(_LONGEST_LINE):
                    self._last_words = line.strip() or self._last_words

        threading.Thread(target=drain, daemon=True).start()
        with os.fdopen(writing, "w") as errlog:
            yield errlog


def describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__
