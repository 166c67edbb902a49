"""`gemerkt repair` and its subcommands. All but `run` also work while the bot is running."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.cli import workflow
from bot.config.loader import Config
from bot.errors import SetupError
from bot.ops.data_folder import exclusive
from bot.people.access import Access
from bot.repair import messages
from bot.storage.database import DATABASE_FILE, Database, StorageUnavailableError, open_database
from learning.repair import approval, incidents, patches
from learning.repair.approval import AdminDecision
from learning.repair.patches import Patch
from skills.language.locale import load_locale
from skills.language.reply import Text

_ENGLISH = load_locale("en")


async def run(config: Config) -> Text:
    from bot.app import open_app
    from bot.cli.chat_json import OWN_USER
    from bot.encoder.loader import start
    from bot.repair.round import RepairRounds

    settings = config.settings
    if not _has_data(config):
        return _no_data(config)
    access = Access(
        [*settings.access.admins, OWN_USER], settings.access.allow, settings.access.guests
    )
    with exclusive(config.data, "that one repairs by itself"):
        async with open_app(config, access) as app:
            # Load the encoder, so that a replay finds what the running bot finds.
            await start(app, settings.learning.encoder)
            rounds = RepairRounds(app.assistant)
            done = await rounds.run()
            return Text.join(
                (
                    *(
                        messages.incident_outcome(_ENGLISH, incident, report)
                        for incident, report in done
                    ),
                    "" if await rounds.has_budget() else _ENGLISH.say("repair.budget_spent"),
                    await messages.patch_list(_ENGLISH, app.database, app.services.workflows),
                ),
                "\n\n",
            )


async def list_patches(config: Config) -> Text:
    if not _has_data(config):
        return _no_data(config)
    async with _database(config) as database:
        return await messages.patch_list(
            _ENGLISH, database, workflow.loadable_workflows(config.settings)
        )


async def show_patch(config: Config, number: int) -> Text:
    async with _database(config) as database:
        patch = await _numbered(database, number)
        workflows = workflow.loadable_workflows(config.settings)
        return await messages.patch_details(_ENGLISH, database, patch, workflows)


async def show_incident(config: Config, number: int) -> Text:
    async with _database(config) as database:
        if incident := await incidents.numbered(database, number):
            return messages.incident_outcome(_ENGLISH, incident, incident.report)
    raise SetupError(f"no incident {number}")


async def decide(config: Config, number: int, decision: AdminDecision) -> Text:
    async with _database(config) as database:
        patch = await _numbered(database, number)
        async with database.transaction() as writer:
            decided = await approval.decide(writer, number, decision)
    if decided is None:
        state = _ENGLISH.say(f"patch.{patch.state}").plain
        others = ", ".join(approval.possible(patch)) or "nothing"
        raise SetupError(f"cannot {decision} patch {number}: it is {state}; possible: {others}")
    return messages.patch_line(_ENGLISH, decided)


async def _numbered(database: Database, number: int) -> Patch:
    if patch := await patches.numbered(database, number):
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
