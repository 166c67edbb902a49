"""The MCP client: connections to servers, and the action that calls one of their tools.

It also turns a tool's input schema into parameters.
"""

import asyncio
import math
import os
import threading
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TextIO

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import (
    CONNECTION_CLOSED,
    INVALID_PARAMS,
    CallToolResult,
    TextContent,
    TextResourceContents,
    Tool,
)

from skills.core.call import Call
from skills.external.action import Action, FailedError, Values, bounded
from skills.external.declaration import Declaration, no_such_argument
from skills.external.http_request import Secrets, as_text
from skills.external.parameters import Parameter, switch_choices
from skills.external.response_limit import response_limit
from skills.language.reply import Text
from skills.language.words import shorten

# Long enough for a first `npx` or `uvx`, which downloads the server.
# A request waits only for `CONNECT_SECONDS`.
_HANDSHAKE_SECONDS = 60
_LONGEST_LINE = 10_000
CONNECT_SECONDS = 10
_CHECK_SECONDS = 3
_MOST_PAGES = 50
# Of one HTTP response. A result may hold an image beside its text.
MOST_BYTES = 10_000_000
_LONGEST_ERROR = 500
_KINDS: dict[str, type[str] | type[int] | type[float]] = {
    "string": str,
    "integer": int,
    "number": float,
}
_MOST_SCHEMA_DEPTH = 5


@dataclass(frozen=True, slots=True, repr=False)
class McpProgram:
    """A server that is started as a program and reached through standard input and output."""

    command: str
    args: Sequence[str]
    env: Mapping[str, str]
    folder: Path


@dataclass(frozen=True, slots=True, repr=False)
class McpAddress:
    """A server that is reached over HTTP."""

    url: str
    headers: Mapping[str, str]


class McpConnection:
    """One connection to a server.

    It runs in a task of its own, since the SDK must be entered and left in the same task.
    """

    def __init__(self, target: McpProgram | McpAddress) -> None:
        self.client: Client | None = None
        self.settled = asyncio.Event()
        """Set once it is open, or has failed."""
        self._target = target
        self._error = "no answer in time"
        self._last_stderr_line = ""
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + _HANDSHAKE_SECONDS)
        self.task = asyncio.create_task(self._run())

    @property
    def cause(self) -> str:
        """Why the connection is not open. The text may contain a secret."""
        last = f"; its last words: {self._last_stderr_line}" if self._last_stderr_line else ""
        return self._error + last

    def close(self) -> None:
        """Start closing. `task` ends once the server's process has ended."""
        self._scope.cancel()

    async def _run(self) -> None:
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
        if isinstance(target, McpProgram):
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
            headers=dict(target.headers),
            timeout=timeout,
            trust_env=False,
            event_hooks={"response": [response_limit(MOST_BYTES)]},
        ) as http:
            # A broken connection then fails the call in hand, instead of cancelling this task.
            transport = streamable_http_client(
                target.url, http_client=http, keep_open_on_network_error=True
            )
            async with Client(transport, cache=None) as client:
                yield client

    @contextmanager
    def _standard_error(self) -> Iterator[TextIO]:
        """Capture the server's standard error. Its last line often says why it did not start."""
        reading, writing = os.pipe()

        def drain() -> None:
            with os.fdopen(reading, encoding="utf-8", errors="replace") as pipe:
                while line := pipe.readline(_LONGEST_LINE):
                    self._last_stderr_line = line.strip() or self._last_stderr_line

        threading.Thread(target=drain, daemon=True).start()
        with os.fdopen(writing, "w") as errlog:
            yield errlog


def describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__


class McpServer:
    """A configured server, which is connected on demand and again after a failure."""

    def __init__(self, target: McpProgram | McpAddress, secrets: Secrets, seconds: float) -> None:
        self.secrets = secrets
        self._target = target
        self._seconds = seconds
        self._connection: McpConnection | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._tools: Mapping[str, Tool] = {}
        self._calls = 0
        self._checking = asyncio.Lock()

    async def tools(self, seconds: float = CONNECT_SECONDS) -> Mapping[str, Tool]:
        """Return the tools that the server lists now, connecting first if necessary."""
        try:
            async with asyncio.timeout(seconds), self._checking:
                if not await self._is_alive():
                    self._tools = await _list_tools(await self._connect())
        except FailedError:
            raise
        except TimeoutError:
            raise FailedError("unreachable", detail=f"no answer within {seconds:g} s") from None
        except Exception as error:
            raise FailedError("unreachable", detail=self._for_log(describe(error))) from None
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
            self._tools = await asyncio.wait_for(_list_tools(connection.client), _CHECK_SECONDS)
            return True
        connection.close()
        self._connection = None
        return False

    async def _connect(self) -> Client:
        # A slow start goes on in the background, and a later request finds it done.
        if self._connection is None or self._connection.task.done():
            self._connection = McpConnection(self._target)
            self._tasks.add(self._connection.task)
            self._connection.task.add_done_callback(self._tasks.discard)
        connection = self._connection
        await connection.settled.wait()
        if connection.client is None:
            raise FailedError("unreachable", detail=self._for_log(connection.cause))
        return connection.client

    def _for_log(self, text: str) -> str:
        return shorten(self.secrets.redact(text), _LONGEST_ERROR)


async def _list_tools(client: Client) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if (cursor := page.next_cursor) is None:
            break
    return tools


class McpToolCall(Action):
    """An action that calls one tool of an MCP server."""

    def __init__(
        self, server: McpServer, name: str, declaration: Declaration, given: Mapping[str, Parameter]
    ) -> None:
        """`given` holds the choices and defaults from the config."""
        self._server = server
        self._name = name
        self._declaration = declaration
        self._given = given

    def adopt(self, tools: Mapping[str, Tool]) -> Tool:
        """Set `parameters` from the tool's schema. A `ValueError` says why it cannot be used."""
        if self._name not in tools:
            raise ValueError(f"the server has no such tool; it has: {', '.join(tools) or 'none'}")
        tool = tools[self._name]
        self.parameters = list(self._parameters(tool.input_schema))
        return tool

    async def prepare(self) -> None:
        try:
            self.adopt(await self._server.tools())
        except ValueError as error:
            raise FailedError("no_tool", detail=str(error)) from None

    async def perform(self, values: Values, call: Call) -> Text:
        result = await self._server.call(self._name, values)
        text = "\n".join(_texts(result, call))
        if result.is_error:
            # The Python SDK puts this before the tool's own words.
            own = text.removeprefix(f"Error executing tool {self._name}")
            raise self._server.refusal(text if own == text else own.removeprefix(":"))
        return Text.of(bounded(self._server.secrets.redact(text)))

    def _parameters(self, schema: Mapping[str, Any]) -> Iterator[Parameter]:
        properties, required = schema.get("properties") or {}, schema.get("required") or ()
        if not isinstance(properties, dict) or not isinstance(required, list | tuple):
            raise ValueError("its input schema is malformed")
        names = sorted(properties, key=lambda name: name not in required)
        self._declaration.check_arguments(names)
        if unknown := [name for name in self._given if name not in names]:
            raise ValueError(no_such_argument(unknown[0], names))
        # Options that the operator never mentions are left out, so no stray number can set one.
        wanted = {*required, *self._given}
        for phrase in self._declaration.phrases:
            named = {slot.name for slot in phrase.slots if slot.name}
            wanted |= {
                *named,
                *[n for n in names if n not in named][: len(phrase.slots) - len(named)],
            }
        for name in (name for name in names if name in wanted):
            plain = Parameter(name=name, required=name in required)
            yield self._adjusted(_typed(plain, _resolved(properties[name], schema)))

    def _adjusted(self, parameter: Parameter) -> Parameter:
        given = self._given.get(parameter.name)
        if given and given.choices:
            parameter = replace(parameter, kind=str, choices=given.choices)
        return parameter.with_default(given.default if given else None)


def _resolved(entry: object, schema: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return a property's schema, following references and skipping the null of an optional one."""
    for _ in range(_MOST_SCHEMA_DEPTH):
        match entry:
            case {"$ref": str(reference)}:
                entry = schema
                for step in reference.split("/")[1:]:
                    entry = entry.get(step) if isinstance(entry, Mapping) else None
            case {"anyOf": [*options]} | {"oneOf": [*options]} | {"allOf": [*options]}:
                if all(isinstance(option, dict) and "const" in option for option in options):
                    return {"enum": [option["const"] for option in options]}
                entry = next((option for option in options if option != {"type": "null"}), None)
    return entry if isinstance(entry, Mapping) else {}


def _typed(parameter: Parameter, entry: Mapping[str, Any]) -> Parameter:
    kind = entry.get("type", "string")
    if isinstance(kind, list):
        kind = next((one for one in kind if one != "null"), None)
    options = [entry["const"]] if "const" in entry else entry.get("enum") or ()
    if choices := {as_text(o): o for o in options if isinstance(o, str | int | float)}:
        return replace(parameter, choices=choices)
    if kind == "boolean":
        return replace(parameter, choices=switch_choices())
    if str(kind) not in _KINDS:
        raise ValueError(f"its argument {parameter.name} is of type {kind}, which nobody can type")
    return replace(parameter, kind=_KINDS[kind])


def _texts(result: CallToolResult, call: Call) -> Iterator[str]:
    for block in result.content:
        resource = getattr(block, "resource", None)
        if isinstance(block, TextContent):
            yield block.text
        elif isinstance(resource, TextResourceContents):
            yield resource.text
        else:
            yield call.language.say("external.not_text").plain
    if not result.content and result.structured_content not in (None, {}, {"result": None}):
        yield as_text(result.structured_content)
