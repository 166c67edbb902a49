"""An invented pantry as an MCP server: on stdio, or with `--port N` on HTTP."""

import argparse

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("pantry")
shelf = {"reis": 5, "mehl": 2, "kaffee": 1}


@server.tool()
def stock(item: str) -> str:
    """sagt, wie viel von etwas im Vorrat ist"""
    if item.lower() not in shelf:
        return f"„{item}“ kenne ich nicht."
    return f"{item}: noch {shelf[item.lower()]}"


@server.tool()
def take(item: str, packs: int) -> str:
    """bucht etwas aus dem Vorrat aus"""
    if not 0 < packs <= shelf.get(item.lower(), 0):
        raise ToolError(stock(item))
    shelf[item.lower()] -= packs
    return stock(item)


@server.tool()
def empty() -> str:
    """leert den Vorrat"""
    shelf.clear()
    return "Der Vorrat ist leer."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int)
    if port := parser.parse_args().port:
        server.run("streamable-http", host="127.0.0.1", port=port)
    else:
        server.run()
