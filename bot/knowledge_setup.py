"""Builds the knowledge folder, the workflows and their skills from the config."""

import logging
import os
from collections.abc import AsyncIterator, Collection, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from bot.config.loader import Config
from bot.config.schema import Settings
from bot.extensions.registry import ExtensionRegistry
from learning.repair.patches import Overlay
from skills.core.skill import Skill
from skills.language.locale import LANGUAGES
from skills.workflows import loader
from skills.workflows.graph import SEARCH, Workflow
from skills.workflows.loader import Defaults, WorkflowError
from skills.workflows.skills import ASK, TASK, Sources, ask_skill, task_skill, workflow_skill

if TYPE_CHECKING:
    from skills.knowledge.folder import Folder

log = logging.getLogger(__name__)

INDEX_FILE = "knowledge.db"


@dataclass(frozen=True, slots=True)
class KnowledgeSetup:
    """The open knowledge folder, and the loaded workflows with their skills."""

    folder: "Folder | None" = None
    skills: Sequence[Skill] = ()
    problems: Sequence[str] = field(default_factory=list)
    """One line for each workflow file that was refused."""
    workflows: Mapping[str, Workflow] = field(default_factory=dict)


def defaults_of(settings: Settings) -> Defaults:
    return Defaults(settings.workflows.finish_check, settings.workflows.max_repeats)


@asynccontextmanager
async def open_knowledge(
    config: Config, tools: Sequence[Skill], overlay: Overlay
) -> AsyncIterator[KnowledgeSetup]:
    """Open the folder and load the workflows.

    `tools` are all other skills, for workflows to call.
    """
    settings, defaults = config.settings, defaults_of(config.settings)
    async with AsyncExitStack() as stack:
        folder = None
        if path := settings.knowledge.folder:
            from skills.knowledge.folder import Folder

            folder = await stack.enter_async_context(
                Folder(path, config.data / INDEX_FILE, settings.language)
            )
        knowledge = settings.knowledge
        public, only_ask = knowledge.public or "", not settings.access.guest_skills
        sources = Sources(folder, knowledge.escalate, public, overlay.patched, only_ask)
        workflows: dict[str, Workflow] = {}
        skills = []
        for key, skill_of, is_on in ((ASK, ask_skill, folder), (TASK, task_skill, settings.llm)):
            if is_on:
                workflows[key] = loader.shipped(key, defaults)
                skills.append(skill_of(workflows[key], sources))
        extensions = ExtensionRegistry([ASK, TASK, *(skill.key for skill in tools)])
        keys = [skill.key for skill in tools] + [SEARCH] * bool(folder)
        for workflow in _add_operator_workflows(extensions, settings, sources, keys):
            workflows.setdefault(workflow.key, workflow)
        for problem in extensions.problems:
            log.warning("%s", problem)
        skills += extensions.skills
        yield KnowledgeSetup(
            folder, skills, extensions.problems, {s.key: workflows[s.key] for s in skills}
        )


def _add_operator_workflows(
    extensions: ExtensionRegistry, settings: Settings, sources: Sources, tools: Collection[str]
) -> Iterator[Workflow]:
    try:
        paths = loader.files_in(settings.workflows.folder) if settings.workflows.folder else []
    except WorkflowError as error:
        paths = []
        extensions.problems.append(f"workflows.folder: {error}")
    for path in paths:
        try:
            workflow, declaration = loader.read(path, defaults_of(settings), tools)
            _check_subfolder(path, workflow.within, settings.knowledge.folder)
        except WorkflowError as error:
            extensions.problems.append(f"{error} (the workflow is left out)")
        else:
            wordings = {code: declaration.wording(code) for code in LANGUAGES}
            skill = workflow_skill(workflow, wordings, sources)
            extensions.add(str(path), replace(skill, only_for=declaration.only_for))
            yield workflow


def _check_subfolder(path: Path, within: str, folder: Path | None) -> None:
    is_inside = not within.startswith("/") and ".." not in within.split("/")
    if within and not (folder and is_inside and os.path.isdir(folder / within)):  # noqa: PTH112
        raise WorkflowError(f'{path}: within: knowledge.folder has no subfolder "{within}"')
