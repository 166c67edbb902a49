"""Starting `gemerkt chat` in either of its modes."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, redirect_stdout

from bot.access import Access
from bot.app import App, open_app
from bot.config import Config
from bot.encoder.starting import start
from bot.housekeeping import keep_tidy
from bot.operating.folder import exclusive
from bot.repairing.background import repairing
from bot.terminal.scripted import OWN_USER, Script


async def chat(config: Config, *, as_json: bool) -> None:
    encoder = config.settings.learning.encoder
    if not as_json:
        # prompt_toolkit is slow to import, and scripts do not need it.
        from bot.terminal.interactive import converse

        async with _opened(config) as app, keep_tidy(app):
            return await converse(app, encoder)
    out = sys.stdout.buffer
    # What a plug-in prints must not land between the JSON lines.
    with redirect_stdout(sys.stderr):
        async with _opened(config) as app:
            # First the encoder, so that a script's results do not depend on its timing.
            await start(app, encoder)
            if app.folder:
                await app.folder.settled()
            async with repairing(app, None):
                return await Script(app).run(out)


@asynccontextmanager
async def _opened(config: Config) -> AsyncIterator[App]:
    access = Access([OWN_USER], [f"{OWN_USER}:*"], config.settings.access.guests)
    with exclusive(config.data):
        async with open_app(config, access) as app:
            yield app
