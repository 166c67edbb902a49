"""Starts the configured MCP servers concurrently, and makes skills of their configured tools."""

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path

from mcp.types import Tool

from bot.config.loader import Config
from bot.config.skill_schema import McpSettings, SkillSettings
from bot.extensions.registry import ExtensionRegistry
from skills.core.skill import Skill
from skills.external.action import FailedError
from skills.external.build import assemble
from skills.external.declaration import text_by_language
from skills.external.http_request import Secrets, checked_headers, origin_of
from skills.external.mcp import McpAddress, McpProgram, McpServer, McpToolCall
from skills.external.parameters import Parameter
from skills.language.words import shorten

START_SECONDS = 5.0
_LONGEST_DESCRIPTION = 160


async def add_servers(
    extensions: ExtensionRegistry, config: Config, secrets: Secrets, stack: AsyncExitStack
) -> None:
    servers = {}
    for name, settings in config.settings.mcp.items():
        try:
            target = _target(settings, secrets, config.folder)
        except ValueError as error:
            extensions.report(f"mcp.{name}", f"left out: {error}")
        else:
            servers[name] = McpServer(target, secrets, settings.timeout)
            stack.push_async_callback(servers[name].close)
    listings = await asyncio.gather(*(_tools(extensions, *entry) for entry in servers.items()))
    for (name, server), listed in zip(servers.items(), listings, strict=True):
        for tool, declared in config.settings.mcp[name].tools.items():
            origin = f"mcp.{name}.tools.{tool}"
            try:
                extensions.add(origin, _skill(f"{name}.{tool}", server, tool, declared, listed))
            except ValueError as error:
                extensions.report(origin, f"left out: {error}")


def _target(settings: McpSettings, secrets: Secrets, folder: Path) -> McpProgram | McpAddress:
    secrets.require(settings.templates)
    if settings.command:
        env = {name: secrets.fill(value) for name, value in settings.env.items()}
        args = [secrets.fill(argument) for argument in settings.args]
        return McpProgram(secrets.fill(settings.command), args, env, folder)
    url = secrets.fill(settings.url or "")
    try:
        origin_of(url)
    except ValueError as error:
        raise ValueError(f"with its variables filled in, the url {error}") from None
    return McpAddress(
        url, checked_headers({k: secrets.fill(v) for k, v in settings.headers.items()})
    )


async def _tools(
    extensions: ExtensionRegistry, name: str, server: McpServer
) -> Mapping[str, Tool] | None:
    try:
        return await server.tools(START_SECONDS)
    except FailedError as failure:
        extensions.report(
            f"mcp.{name}", f"not reached, to be tried again when used: {failure.detail}"
        )
        return None


def _skill(
    key: str,
    server: McpServer,
    name: str,
    settings: SkillSettings,
    listed: Mapping[str, Tool] | None,
) -> Skill:
    """Return the tool's skill, even without a listing, so that its rules and lessons apply."""
    declaration = settings.declaration(key)
    given = {
        argument: Parameter(name=argument, choices=own.choices, default=own.default)
        for argument, own in settings.arguments.items()
    }
    action = McpToolCall(server, name, declaration, given)
    if listed is not None:
        summary = (action.adopt(listed).description or "").strip().partition("\n")[0]
        if summary and not declaration.description:
            description = shorten(server.secrets.redact(summary), _LONGEST_DESCRIPTION)
            declaration = replace(declaration, description=text_by_language(description))
    return assemble(declaration, action)
