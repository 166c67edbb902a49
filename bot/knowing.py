"""The knowledge folder and the workflows, put together from the config."""

import logging
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from bot.config import Config
from bot.extensions.roster import Roster
from bot.settings import Settings
from skills.core.language import LANGUAGES
from skills.core.skill import Skill
from skills.workflows import files
from skills.workflows.files import Defaults, WorkflowError
from skills.workflows.graph import SEARCH
from skills.workflows.skills import ASK, TASK, Sources, ask_skill, task_skill, workflow_skill

if TYPE_CHECKING:
    from skills.knowledge.folder import Folder

log = logging.getLogger(__name__)

INDEX_FILE = "knowledge.db"


@dataclass(frozen=True, slots=True)
class Knowing:
    folder: "Folder | None" = None
    skills: Sequence[Skill] = ()
    problems: Sequence[str] = field(default_factory=list)
    """Workflow files that were refused."""


def defaults_of(settings: Settings) -> Defaults:
    return Defaults(settings.workflows.finish_check, settings.workflows.max_repeats)


@asynccontextmanager
async def knowing(config: Config, tools: Sequence[Skill]) -> AsyncIterator[Knowing]:
    """`tools` are all the other skills."""
    settings, defaults = config.settings, defaults_of(config.settings)
    async with AsyncExitStack() as stack:
        folder = None
        if path := settings.knowledge.folder:
            from skills.knowledge.folder import Folder

            folder = await stack.enter_async_context(Folder(path, config.data / INDEX_FILE))
        sources = Sources(folder, settings.knowledge.escalate, settings.knowledge.public or "")
        skills = [ask_skill(files.shipped(ASK, defaults), sources, folder)] if folder else []
        if settings.llm:
            skills.append(task_skill(files.shipped(TASK, defaults), sources))
        roster = Roster([ASK, TASK, *(skill.key for skill in tools)])
        _add_own(roster, settings, sources, [s.key for s in tools] + [SEARCH] * bool(folder))
        for problem in roster.problems:
            log.warning("%s", problem)
        yield Knowing(folder, [*skills, *roster.skills], roster.problems)


def _add_own(roster: Roster, settings: Settings, sources: Sources, tools: Collection[str]) -> None:
    try:
        paths = files.files_in(settings.workflows.folder) if settings.workflows.folder else []
    except WorkflowError as error:
        paths = []
        roster.problems.append(f"workflows.folder: {error}")
    for path in paths:
        try:
            workflow, declaration = files.read(path, defaults_of(settings), tools)
        except WorkflowError as error:
            roster.problems.append(f"{error} (the workflow is left out)")
        else:
            wordings = {code: declaration.wording(code) for code in LANGUAGES}
            skill = workflow_skill(workflow, wordings, sources)
            roster.add(str(path), replace(skill, only_for=declaration.only_for))
