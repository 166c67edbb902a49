"""`gemerkt chat`: opens the app and starts the interactive or the JSON mode."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, redirect_stdout

from bot.app import App, open_app
from bot.calendars.feeds import keep_fresh
from bot.cli.chat_json import OWN_USER, Script
from bot.config.loader import Config
from bot.encoder.loader import start
from bot.ops.data_folder import exclusive
from bot.people.access import Access
from bot.privacy.retention import keep_tidy
from bot.repair.job import repair_job


async def chat(config: Config, *, as_json: bool) -> None:
    encoder = config.settings.learning.encoder
    if not as_json:
        # prompt_toolkit is slow to import, and scripts do not need it.
        from bot.cli.chat_prompt import converse

        async with (
            _open_terminal_app(config) as app,
            keep_tidy(app.housekeeper),
            keep_fresh(app.services.feeds),
        ):
            return await converse(app, encoder)
    out = sys.stdout.buffer
    # What a plug-in prints must not land between the JSON lines.
    with redirect_stdout(sys.stderr):
        async with _open_terminal_app(config) as app:
            # The encoder is loaded first, so that a script's results do not depend on its timing.
            await start(app, encoder)
            if app.folder:
                await app.folder.settled()
            async with repair_job(app.assistant, None):
                return await Script(app).run(out)


@asynccontextmanager
async def _open_terminal_app(config: Config) -> AsyncIterator[App]:
    listed = config.settings.access
    access = Access([OWN_USER], listed.allow, listed.guests, listed.staff, allows_others=True)
    with exclusive(config.data):
        async with open_app(config, access) as app:
            yield app
