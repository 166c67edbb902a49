"""Starting the configured MCP servers side by side, and making skills of their named tools."""

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path

from mcp.types import Tool

from bot.config import Config
from bot.extensions.roster import Roster
from bot.skill_settings import McpSettings, SkillSettings
from skills.core.skill import Skill
from skills.core.text import shorten
from skills.external.action import FailedError
from skills.external.assembly import assemble
from skills.external.declaration import text_by_language
from skills.external.http_request import checked_headers, origin_of
from skills.external.mcp_connection import Address, Program
from skills.external.mcp_server import Server
from skills.external.mcp_tool import ToolCall
from skills.external.parameters import Parameter
from skills.external.templates import Secrets

START_SECONDS = 5.0
_LONGEST_DESCRIPTION = 160


async def add_servers(
    roster: Roster, config: Config, secrets: Secrets, stack: AsyncExitStack
) -> None:
    servers = {}
    for name, settings in config.settings.mcp.items():
        try:
            target = _target(settings, secrets, config.folder)
        except ValueError as error:
            roster.report(f"mcp.{name}", f"left out: {error}")
        else:
            servers[name] = Server(target, secrets, settings.timeout)
            stack.push_async_callback(servers[name].close)
    listings = await asyncio.gather(*(_tools(roster, *entry) for entry in servers.items()))
    for (name, server), listed in zip(servers.items(), listings, strict=True):
        for tool, declared in config.settings.mcp[name].tools.items():
            origin = f"mcp.{name}.tools.{tool}"
            try:
                roster.add(origin, _skill(f"{name}.{tool}", server, tool, declared, listed))
            except ValueError as error:
                roster.report(origin, f"left out: {error}")


def _target(settings: McpSettings, secrets: Secrets, folder: Path) -> Program | Address:
    secrets.require(settings.templates)
    if settings.command:
        env = {name: secrets.fill(value) for name, value in settings.env.items()}
        args = [secrets.fill(argument) for argument in settings.args]
        return Program(secrets.fill(settings.command), args, env, folder)
    url = secrets.fill(settings.url or "")
    try:
        origin_of(url)
    except ValueError as error:
        raise ValueError(f"with its variables filled in, the url {error}") from None
    return Address(url, checked_headers({k: secrets.fill(v) for k, v in settings.headers.items()}))


async def _tools(roster: Roster, name: str, server: Server) -> Mapping[str, Tool] | None:
    try:
        return await server.tools(START_SECONDS)
    except FailedError as failure:
        roster.report(f"mcp.{name}", f"not reached, to be tried again when used: {failure.detail}")
        return None


def _skill(
    key: str, server: Server, name: str, settings: SkillSettings, listed: Mapping[str, Tool] | None
) -> Skill:
    """Without a listing it still is a skill, so that its rules and lessons apply."""
    declaration = settings.declaration(key)
    given = {
        argument: Parameter(name=argument, choices=own.choices, default=own.default)
        for argument, own in settings.arguments.items()
    }
    action = ToolCall(server, name, declaration, given)
    if listed is not None:
        summary = (action.adopt(listed).description or "").strip().partition("\n")[0]
        if summary and not declaration.description:
            description = shorten(server.secrets.redact(summary), _LONGEST_DESCRIPTION)
            declaration = replace(declaration, description=text_by_language(description))
    return assemble(declaration, action)
