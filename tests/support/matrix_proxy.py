"""A loopback proxy in front of the test homeserver, which fails the requests it is told to."""

import asyncio
import contextlib
import math
import re
from dataclasses import dataclass

import aiohttp
from aiohttp import web
from yarl import URL


@dataclass
class Fault:
    pattern: str
    status: int
    body: dict | None
    times: float
    delivered: bool
    hits: int = 0

    def end(self):
        self.times = 0


class FaultyProxy:
    def __init__(self, upstream, session):
        self.url = None
        self.requests = []
        self.omitted = None
        """A top-level field to leave out of the answers."""
        self._upstream = upstream
        self._session = session
        self._faults = []
        self._holds = {}

    def fail(self, pattern, status=502, body=None, *, times=math.inf, delivered=False):
        """Answer matching paths with this error; if `delivered`, after passing them on.

        Status 0 cuts the connection instead.
        """
        self._faults.append(Fault(pattern, status, body, times, delivered))
        return self._faults[-1]

    def hold(self, pattern):
        """Pass matching requests on, but keep their answers until the returned event is set."""
        return self._holds.setdefault(pattern, asyncio.Event())

    async def handle(self, request):
        self.requests.append(request.path)
        faults = (
            f for f in self._faults if f.hits < f.times and re.search(f.pattern, request.path)
        )
        fault = next(faults, None)
        if fault is None:
            return await self._pass_on(request)
        fault.hits += 1
        if fault.delivered:
            await self._pass_on(request)
        if fault.status == 0:
            request.transport.abort()
            return web.Response()
        if fault.body is None:
            return web.Response(status=fault.status, text="<h1>Something went wrong</h1>")
        return web.json_response(fault.body, status=fault.status)

    async def _pass_on(self, request):
        address = URL(self._upstream + request.raw_path, encoded=True)
        headers = {
            k: v for k, v in request.headers.items() if k in ("Authorization", "Content-Type")
        }
        async with self._session.request(
            request.method, address, data=await request.read(), headers=headers
        ) as answer:
            response = web.json_response(body=await answer.read(), status=answer.status)
            if self.omitted:
                kept = {k: v for k, v in (await answer.json()).items() if k != self.omitted}
                response = web.json_response(kept, status=answer.status)
        for pattern, released in list(self._holds.items()):
            if re.search(pattern, request.path):
                await released.wait()
        return response


@contextlib.asynccontextmanager
async def faulty_proxy(upstream):
    async with aiohttp.ClientSession() as session:
        proxy = FaultyProxy(upstream, session)
        runner = web.ServerRunner(
            web.Server(proxy.handle, handler_cancellation=True, access_log=None),
            shutdown_timeout=0.1,
        )
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            proxy.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
            yield proxy
        finally:
            await runner.cleanup()
