"""Putting the assistant together from the config."""

import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from threadpoolctl import threadpool_limits

from bot.access import Access
from bot.assistant import Assistant
from bot.config import Config
from bot.errors import SetupError
from bot.settings import LearningSettings
from bot.storage.database import Database, open_database
from bot.turns.turn import Services
from learning.guessing import Guesser
from learning.lessons import Lessons
from learning.placement import Placement
from learning.router import Router
from learning.similarity.learner import Learner
from skills.core.catalogue import Catalogue
from skills.core.skill import Skill
from skills.core.tables import TableError
from skills.help import help_skill
from skills.notes.names import KnownNames, read_names
from skills.notes.skills import note_skills

log = logging.getLogger(__name__)

DATABASE_FILE = "gemerkt.db"


@dataclass(frozen=True, slots=True)
class App:
    assistant: Assistant
    database: Database
    access: Access
    learner: Learner
    placement: Placement


@asynccontextmanager
async def open_app(
    config: Config, access: Access, more_skills: Iterable[Skill] = (), *, built_in: bool = True
) -> AsyncIterator[App]:
    """It starts on n-grams alone; `bot.encoder.starting` adds the encoder."""
    settings, learning = config.settings, config.settings.learning
    listed = _listed_names(learning)
    catalogue = Catalogue((*(note_skills(listed) if built_in else ()), *more_skills))
    if built_in:
        catalogue.add(help_skill(catalogue))
    _make_data_folder(config)
    # The matrices are small. Threads that wait for more work would only take the encoder's core.
    threadpool_limits(1, user_api="blas")
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(config.data / DATABASE_FILE))
        model = None
        if settings.llm:
            # Importing the SDK takes a second, which nobody without a model should wait for.
            from bot.llm.client import ModelClient

            model = ModelClient(settings.llm)
            stack.push_async_callback(model.close)
        lessons, names = Lessons(database, catalogue), KnownNames(database, listed)
        learner = Learner(database, catalogue, weak=learning.weak_examples)
        stack.push_async_callback(learner.settled)
        guesser = Guesser(catalogue, learner, learning.error_budget)
        placement = Placement(catalogue, lessons, names, guesser, model)
        services = Services(
            database=database,
            catalogue=catalogue,
            lessons=lessons,
            learner=learner,
            router=Router(database, catalogue, names, placement),
            zone=ZoneInfo(settings.timezone),
            keeps_examples=learning.weak_examples,
        )
        await access.load_moves(database)
        assistant = Assistant(database, services, access, settings.language)
        yield App(assistant, database, access, learner, placement)


def _listed_names(settings: LearningSettings) -> frozenset[str]:
    if settings.names_file is None:
        return frozenset()
    try:
        names = read_names(settings.names_file, settings.names_columns)
    except TableError as error:
        raise SetupError(f"learning.names_file: {error}") from None
    if not names:
        log.warning("learning.names_file: %s holds no names", settings.names_file)
    return names


def _make_data_folder(config: Config) -> None:
    try:
        config.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"{config.data}: cannot make the data folder: {error.strerror}") from None
