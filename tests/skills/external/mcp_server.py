"""An MCP server with tools that misbehave. Calls are counted in the file `calls`."""

import asyncio
import os
import socket
import sys
from enum import Enum
from pathlib import Path

# Before the SDK, whose import takes most of a start.
if Path("down").exists():
    sys.exit(f"bad token {os.environ['TEST_GIVEN']}")

import uvicorn
from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("test")


class Colour(Enum):
    RED = "rot"
    BLUE = "blau"


def count(name):
    with Path("calls").open("a") as calls:
        print(name, file=calls)


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def paint(colour: Colour, coats: int | None = None, price: float = 1) -> str:
    return f"{colour.value} {coats} {price}"


@server.tool()
def environment() -> str:
    print("noise", file=sys.stderr)
    return " ".join(f"{k}={v}" for k, v in os.environ.items() if "TEST" in k) + " x" * 9000


@server.tool()
def die() -> str:
    count("die")
    os._exit(1)


@server.tool()
async def hang() -> str:
    count("hang")
    await asyncio.Future()


@server.tool(structured_output=False)
def flood() -> str:
    return "x" * 2_000_000


@server.tool()
def many(items: list[str]) -> str:
    return ""


if sys.argv[1:]:
    listening = socket.socket(fileno=int(sys.argv[1]))
    app = server.streamable_http_app(json_response=Path("json").exists())
    config = uvicorn.Config(app, log_level="critical")
    uvicorn.Server(config).run([listening])
else:
    server.run()
