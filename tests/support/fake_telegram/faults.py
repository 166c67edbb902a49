"""Ways for one request to go wrong, for `FakeTelegram.fail`.

A fault gets the HTTP request, and `carry_out`, which does what the request asks for.
"""

import asyncio

from aiohttp import web

from tests.support.fake_telegram.rules import RefusedError


def refusal(status, description="Internal Server Error", **parameters):
    async def fault(request, carry_out):
        raise RefusedError(description, status, **parameters)

    return fault


def flood(seconds):
    return refusal(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)


def page(status):
    """A proxy's own page, which quotes the address and so the token."""

    async def fault(request, carry_out):
        html = f"<html>Cannot serve {request.path}</html>"
        return web.Response(status=status, text=html, content_type="text/html")

    return fault


async def hang(request, carry_out):
    await asyncio.Event().wait()


async def trickle(request, carry_out):
    """Never ends, and never falls silent for long enough to trip a read time-out."""
    response = web.StreamResponse()
    await response.prepare(request)
    while True:
        await response.write(b" ")
        await asyncio.sleep(0.05)


async def cut(request, carry_out):
    """Takes effect, but the answer is lost with the connection."""
    await carry_out()
    request.transport.abort()
    return web.Response()


async def truncate(request, carry_out):
    return web.Response(body=(await carry_out()).body[:-5])
