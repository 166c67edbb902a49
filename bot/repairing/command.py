"""`gemerkt repair`. All but `run` also work while the bot is running."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot import workflow_command
from bot.access import Access
from bot.config import Config
from bot.errors import SetupError
from bot.operating.folder import DATABASE_FILE, exclusive
from bot.repairing import wording
from bot.storage.database import Database, StorageUnavailableError, open_database
from learning.repair import deciding, incidents, memory
from learning.repair.deciding import Say
from learning.repair.memory import Patch
from skills.core.language import language
from skills.core.reply import Text

_ENGLISH = language("en")


async def run(config: Config) -> Text:
    from bot.app import open_app
    from bot.encoder.starting import start
    from bot.repairing.rounds import Rounds
    from bot.terminal.scripted import OWN_USER

    settings = config.settings
    if not _has_data(config):
        return _no_data(config)
    access = Access(
        [*settings.access.admins, OWN_USER], settings.access.allow, settings.access.guests
    )
    with exclusive(config.data, "that one repairs by itself"):
        async with open_app(config, access) as app:
            # A replay must find what the bot finds.
            await start(app, settings.learning.encoder)
            rounds = Rounds(app)
            done = await rounds.run()
            return Text.join(
                (
                    *(wording.outcome(_ENGLISH, incident, report) for incident, report in done),
                    "" if await rounds.has_budget() else _ENGLISH.say("repair.budget_spent"),
                    await wording.listing(_ENGLISH, app.database, app.services.workflows),
                ),
                "\n\n",
            )


async def listing(config: Config) -> Text:
    if not _has_data(config):
        return _no_data(config)
    async with _database(config) as database:
        return await wording.listing(_ENGLISH, database, workflow_command.readable(config.settings))


async def show(config: Config, number: int) -> Text:
    async with _database(config) as database:
        patch = await _numbered(database, number)
        workflows = workflow_command.readable(config.settings)
        return await wording.details(_ENGLISH, database, patch, workflows)


async def show_incident(config: Config, number: int) -> Text:
    async with _database(config) as database:
        if incident := await incidents.numbered(database, number):
            return wording.outcome(_ENGLISH, incident, incident.report)
    raise SetupError(f"no incident {number}")


async def decide(config: Config, number: int, say: Say) -> Text:
    async with _database(config) as database:
        patch = await _numbered(database, number)
        async with database.transaction() as writer:
            decided = await deciding.decide(writer, number, say)
    if decided is None:
        state = _ENGLISH.say(f"patch.{patch.state}").plain
        others = ", ".join(deciding.possible(patch)) or "nothing"
        raise SetupError(f"cannot {say} patch {number}: it is {state}; possible: {others}")
    return wording.line(_ENGLISH, decided)


async def _numbered(database: Database, number: int) -> Patch:
    if patch := await memory.numbered(database, number):
        return patch
    raise SetupError(f"no patch {number}; `gemerkt repair list` shows the numbers")


@asynccontextmanager
async def _database(config: Config) -> AsyncIterator[Database]:
    if not _has_data(config):
        raise SetupError(_no_data(config).plain)
    try:
        async with open_database(config.data / DATABASE_FILE) as database:
            yield database
    except StorageUnavailableError as error:
        raise SetupError(f"nothing was saved: {error}") from None


def _has_data(config: Config) -> bool:
    return (config.data / DATABASE_FILE).is_file()


def _no_data(config: Config) -> Text:
    return Text.of(f"{config.data} holds no database yet, and so no patch")
