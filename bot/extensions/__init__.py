"""Loads the operator's own skills: HTTP calls, plug-ins and the tools of MCP servers."""

import logging
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from importlib.util import find_spec

from bot.config.loader import Config
from bot.config.skill_schema import HttpSettings, PluginSettings
from bot.extensions.registry import ExtensionRegistry
from skills.core.skill import Skill
from skills.external.build import assemble
from skills.external.http_request import Secrets
from skills.external.plugin import from_entry_points, from_folder
from skills.language.words import shorten

log = logging.getLogger(__name__)

_LONGEST_PROBLEM = 1000
_INSTALL_MCP = 'MCP is not installed; install "gemerkt[mcp]", or run `uv sync --extra mcp`'


@dataclass(frozen=True, slots=True)
class OwnSkills:
    """The operator's skills that loaded, and the problems with the others."""

    skills: Sequence[Skill] = ()
    problems: Sequence[str] = ()
    """What could not be loaded or reached, one line each."""


@asynccontextmanager
async def own_skills(config: Config, taken: Collection[str]) -> AsyncIterator[OwnSkills]:
    """Load the skills and keep their MCP servers open. `taken` are the built-in skills' keys."""
    settings, extensions = config.settings, ExtensionRegistry(taken)
    secrets = Secrets(settings.variables)
    for key, call in settings.http.items():
        _add_call(extensions, key, call, secrets)
    _add_plug_ins(extensions, settings.plugins)
    async with AsyncExitStack() as stack:
        await _add_servers(extensions, config, secrets, stack)
        # A plug-in's error may quote any secret, and admins read these lines in a chat.
        all_secrets = Secrets(dict(zip(settings.secrets(), settings.secrets(), strict=True)))
        problems = [
            shorten(all_secrets.redact(line), _LONGEST_PROBLEM) for line in extensions.problems
        ]
        for problem in problems:
            log.warning("%s", problem)
        yield OwnSkills(extensions.skills, problems)


def _add_call(
    extensions: ExtensionRegistry, key: str, settings: HttpSettings, secrets: Secrets
) -> None:
    # aiohttp is slow to import.
    from skills.external.http_call import HttpCall

    try:
        action = HttpCall(
            endpoint=settings.endpoint,
            secrets=secrets,
            reply=settings.reply,
            seconds=settings.timeout,
            parameters=settings.parameters,
        )
        extensions.add(f"http.{key}", assemble(settings.declaration(key), action))
    except ValueError as error:
        extensions.report(f"http.{key}", f"left out: {error}")


def _add_plug_ins(extensions: ExtensionRegistry, settings: PluginSettings) -> None:
    in_folder = from_folder(settings.folder) if settings.folder else ()
    for loaded in (*in_folder, *from_entry_points(settings.entry_points)):
        if isinstance(loaded.outcome, Skill):
            extensions.add(loaded.origin, loaded.outcome)
        else:
            extensions.report(loaded.origin, loaded.outcome)


async def _add_servers(
    extensions: ExtensionRegistry, config: Config, secrets: Secrets, stack: AsyncExitStack
) -> None:
    if not config.settings.mcp:
        return
    if find_spec("mcp") is None:
        for name in config.settings.mcp:
            extensions.report(f"mcp.{name}", f"left out: {_INSTALL_MCP}")
        return
    from bot.extensions.mcp_servers import add_servers

    await add_servers(extensions, config, secrets, stack)
