"""The real program, as a child process, on a Matrix account."""

import contextlib
import json

from tests.support.matrix_people import eventually
from tests.support.program import serving


class Program:
    def __init__(self, folder, url, account):
        self._folder = folder
        self._matrix = (
            f'[matrix]\nhomeserver = "{url}"\n'
            f'user = "{account.id}"\npassword = "{account.password}"\n'
        )
        self._running = contextlib.AsyncExitStack()
        self._starts = 0

    @property
    def log(self):
        return (self._folder / "bot.log").read_text(encoding="utf-8", errors="replace")

    async def start(self, *allowed, access="", more="", connected=True):
        self._config = f"[access]\nallow = {json.dumps(allowed)}\n{access}{self._matrix}{more}"
        await self._launch()
        if connected:
            await self.until_connected()

    async def until_connected(self):
        """Before that, there may be no device to encrypt for."""
        await eventually(
            lambda: (
                self.log.count("Connected to Matrix") >= self._starts
                or self._process.returncode is not None
            )
        )
        assert self._process.returncode is None, self.log

    async def stop(self):
        await self._running.aclose()

    async def kill(self):
        self._process.kill()
        await self._process.wait()

    async def restart(self):
        await self.stop()
        await self._launch()
        await self.until_connected()

    async def _launch(self):
        self._process = await self._running.enter_async_context(serving(self._folder, self._config))
        self._starts += 1
