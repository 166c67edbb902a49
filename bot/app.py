"""Builds the app from the config: database, language model, skills and assistant."""

import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.assistant.assistant import Assistant
from bot.assistant.services import Services
from bot.calendars.feeds import Feeds
from bot.commands.registry import run_command
from bot.config.loader import Config
from bot.config.schema import NO_SPEECH_MODEL, LearningSettings, Settings, SpeechSettings
from bot.errors import SetupError
from bot.extensions import own_skills
from bot.extensions.registry import is_displaced
from bot.knowledge_setup import KnowledgeSetup, open_knowledge
from bot.people.access import Access
from bot.people.links import Links
from bot.privacy.retention import Housekeeper
from bot.speech.local import LocalWhisper
from bot.speech.transcriber import Transcriber
from bot.storage.database import DATABASE_FILE, Database, open_database
from bot.tables import TABLES
from learning.repair.patches import Overlay
from learning.similarity.learner import Learner
from skills.clock import clock_skill
from skills.core.encoder import TokenEncoder
from skills.core.skill import Skill
from skills.documents.text import DocumentError
from skills.help import HELP
from skills.lists.skills import list_skills
from skills.notes import vectors as note_vectors
from skills.notes.skills import note_skills
from skills.notes.store import KnownNames, read_names
from skills.reminders.skills import reminder_skills

if TYPE_CHECKING:
    from skills.knowledge.folder import Folder

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class App:
    """The assembled parts of the program, open for the life of `open_app`."""

    assistant: Assistant
    services: Services
    database: Database
    folder: "Folder | None"
    housekeeper: Housekeeper

    async def use(self, encoder: TokenEncoder) -> None:
        """Give the encoder to the learner and the knowledge folder."""
        await self.services.base_model.use(encoder)
        self.services.encoder = encoder
        await self.learner.use(encoder)
        if self.folder:
            await self.folder.use(encoder)
        await note_vectors.fill_in(self.database, encoder)

    @property
    def access(self) -> Access:
        return self.services.access

    @property
    def learner(self) -> Learner:
        return self.services.learner


@asynccontextmanager
async def open_app(
    config: Config, access: Access, more_skills: Iterable[Skill] = (), *, built_in: bool = True
) -> AsyncIterator[App]:
    """Open the app without an encoder.

    It uses n-grams alone until `bot.encoder.loader` adds one.
    """
    settings = config.settings
    if settings.access.guests and not (settings.knowledge.folder and settings.knowledge.public):
        raise SetupError("access.guests needs knowledge.folder, and in it knowledge.public")
    listed = _listed_names(settings.learning)
    local = _built_in_skills(settings, listed) if built_in else []
    skills = [*local, *more_skills]
    _make_data_folder(config)
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(config.data / DATABASE_FILE))
        model = None
        if settings.llm:
            # Importing the SDK takes a second, which nobody without a model should wait for.
            from bot.llm.client import ModelClient

            model = ModelClient(settings.llm)
            stack.push_async_callback(model.close)
        own = await stack.enter_async_context(own_skills(config, [HELP, *(s.key for s in skills)]))
        skills += own.skills
        knowledge = KnowledgeSetup()
        if built_in:
            knowledge = await stack.enter_async_context(
                open_knowledge(config, skills, Overlay(database))
            )
        added = [*skills[len(local) :], *knowledge.skills]
        local = [skill for skill in local if not is_displaced(skill, added)]
        skills = [*local, *added]
        links = Links(access)
        feeds = Feeds(config, database, access, links)
        await feeds.load()
        missing = sorted({*settings.access.guest_skills} - {skill.key for skill in skills})
        services = Services(
            database,
            settings,
            access,
            skills,
            names=KnownNames(database, listed),
            model=model,
            with_help=built_in,
            built_in=frozenset(skill.key for skill in local),
            knowledge=knowledge.folder,
            links=links,
            feeds=feeds,
            workflows=knowledge.workflows,
            problems=lambda: [
                *own.problems,
                *knowledge.problems,
                *feeds.problems,
                *(f"access.guest_skills: no skill has the key {key}" for key in missing),
                *(knowledge.folder.problems if knowledge.folder else ()),
            ],
            tables=TABLES,
        )
        if transcriber := _transcriber(settings.speech):
            services.transcriber = transcriber
            stack.push_async_callback(transcriber.aclose)
        stack.push_async_callback(services.learner.settled)
        await services.lessons.upgrade(database)
        await services.load_people()
        housekeeper = Housekeeper(database, TABLES, settings.privacy.history_days, knowledge.folder)
        yield App(
            Assistant(services, run_command), services, database, knowledge.folder, housekeeper
        )


def _transcriber(settings: SpeechSettings) -> Transcriber | None:
    if settings.model == NO_SPEECH_MODEL:
        return None
    if settings.base_url is None:
        return LocalWhisper(settings.model)
    from bot.speech.endpoint import TranscriptionEndpoint

    return TranscriptionEndpoint(settings)


def _built_in_skills(settings: Settings, listed_names: frozenset[str]) -> list[Skill]:
    # Their sentence rules are asked in this order: a reminder may well be about a list.
    reminders = reminder_skills(settings.reminders.default_time)
    return [*note_skills(listed_names), *reminders, *list_skills(), clock_skill()]


def _listed_names(settings: LearningSettings) -> frozenset[str]:
    if settings.names_file is None:
        return frozenset()
    try:
        names = read_names(settings.names_file, settings.names_columns)
    except DocumentError as error:
        raise SetupError(f"learning.names_file: {error}") from None
    if not names:
        log.warning("learning.names_file: %s holds no names", settings.names_file)
    return names


def _make_data_folder(config: Config) -> None:
    try:
        config.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"{config.data}: cannot make the data folder: {error.strerror}") from None
