"""The operator's own skills: HTTP calls, plug-ins and the tools of MCP servers."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.config import Config
from skills.core.skill import Skill


@dataclass(frozen=True, slots=True)
class OwnSkills:
    skills: Sequence[Skill] = ()
    problems: Sequence[str] = ()
    """What could not be loaded or reached, one line each."""


@asynccontextmanager
async def own_skills(config: Config, taken: Collection[str]) -> AsyncIterator[OwnSkills]:
    """`taken` are the keys of the built-in skills."""
    yield OwnSkills()
