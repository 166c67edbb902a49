"""A size limit for the responses of an httpx2 client, which the OpenAI and MCP SDKs read whole."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing

import httpx2


class ResponseTooLargeError(httpx2.StreamError):
    """A response's body is over the limit."""


class _LimitedStream(httpx2.AsyncByteStream):
    """A response's body, decompressed in pieces and counted."""

    def __init__(self, source: httpx2.Response, most_bytes: int) -> None:
        self._source = source
        self._most_bytes = most_bytes

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async with aclosing(self._source.aiter_bytes()) as chunks:
            async for chunk in chunks:
                size += len(chunk)
                if size > self._most_bytes:
                    raise ResponseTooLargeError(f"a response of over {self._most_bytes:,} bytes")
                yield chunk

    async def aclose(self) -> None:
        await self._source.aclose()


def response_limit(most_bytes: int) -> Callable[[httpx2.Response], Awaitable[None]]:
    """Return a response hook after which reading past `most_bytes` raises, whatever the status."""

    async def hook(response: httpx2.Response) -> None:
        encoding = {"Content-Encoding": response.headers.pop("Content-Encoding", "identity")}
        source = httpx2.Response(response.status_code, headers=encoding, stream=response.stream)
        response.stream = _LimitedStream(source, most_bytes)

    return hook
