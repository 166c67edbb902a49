"""An MCP server that may come and go. It is checked before a call, so no call is sent twice."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from mcp import Client, MCPError
from mcp.types import CONNECTION_CLOSED, INVALID_PARAMS, CallToolResult, Tool

from skills.core.text import shorten
from skills.external.action import FailedError, Values, bounded
from skills.external.mcp_connection import Address, Connection, Program, describe
from skills.external.templates import Secrets

CONNECT_SECONDS = 10
_CHECK_SECONDS = 3
_MOST_PAGES = 50
_LONGEST_ERROR = 500


class Server:
    def __init__(self, target: Program | Address, secrets: Secrets, seconds: float) -> None:
        self.secrets = secrets
        self._target = target
        self._seconds = seconds
        self._connection: Connection | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._tools: Mapping[str, Tool] = {}
        self._calls = 0
        self._checking = asyncio.Lock()

    async def tools(self, seconds: float = CONNECT_SECONDS) -> Mapping[str, Tool]:
        """As the server lists them now. It connects anew if need be."""
        try:
            async with asyncio.timeout(seconds), self._checking:
                if not await self._is_alive():
                    self._tools = await _listed(await self._connect())
        except FailedError:
            raise
        except TimeoutError:
            raise FailedError("unreachable", detail=f"no answer within {seconds:g} s") from None
        except Exception as error:
            raise FailedError("unreachable", detail=self._quoted(describe(error))) from None
        return self._tools

    async def call(self, tool: str, values: Values) -> CallToolResult:
        client = self._connection.client if self._connection else None
        if client is None:
            raise FailedError("unreachable")
        self._calls += 1
        try:
            async with asyncio.timeout(self._seconds):
                return await client.call_tool(tool, dict(values))
        except TimeoutError:
            raise FailedError("timeout", may_have_acted=True) from None
        except Exception as error:
            if isinstance(error, MCPError) and error.code != CONNECTION_CLOSED:
                raise self.refusal(error.message, unknown=error.code != INVALID_PARAMS) from None
            detail = type(error).__name__
            raise FailedError("broke_off", may_have_acted=True, detail=detail) from None
        finally:
            self._calls -= 1

    def refusal(self, text: str, *, unknown: bool = False) -> FailedError:
        said = bounded(self.secrets.redact(text), _LONGEST_ERROR)
        return FailedError("tool_error", may_have_acted=unknown, text=said or "–")

    async def close(self) -> None:
        if self._connection:
            self._connection.close()
        await asyncio.gather(*self._tasks)

    async def _is_alive(self) -> bool:
        connection = self._connection
        if connection is None or connection.client is None:
            return False
        # A server that is busy with another call may be slow, and must not be ended for it.
        if self._calls:
            return True
        with suppress(Exception):
            self._tools = await asyncio.wait_for(_listed(connection.client), _CHECK_SECONDS)
            return True
        connection.close()
        self._connection = None
        return False

    async def _connect(self) -> Client:
        # A slow start goes on in the background, and a later request finds it done.
        if self._connection is None or self._connection.task.done():
            self._connection = Connection(self._target)
            self._tasks.add(self._connection.task)
            self._connection.task.add_done_callback(self._tasks.discard)
        connection = self._connection
        await connection.settled.wait()
        if connection.client is None:
            raise FailedError("unreachable", detail=self._quoted(connection.cause))
        return connection.client

    def _quoted(self, text: str) -> str:
        return shorten(self.secrets.redact(text), _LONGEST_ERROR)


async def _listed(client: Client) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if (cursor := page.next_cursor) is None:
            break
    return tools
