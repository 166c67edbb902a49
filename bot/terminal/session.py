"""Starting `gemerkt chat` in either of its modes."""

from zoneinfo import ZoneInfo

from bot.access import Access
from bot.app import open_app
from bot.config import Config
from bot.delivery.reminding import Reminding
from bot.encoder.starting import start
from bot.terminal.scripted import OWN_USER, Script


async def chat(config: Config, *, as_json: bool) -> None:
    async with open_app(config, Access([OWN_USER], [f"{OWN_USER}:*"])) as app:
        encoder = config.settings.learning.encoder
        if as_json:
            # First the encoder, so that a script's results do not depend on its timing.
            await start(app.learner, encoder)
            await Script(
                app.assistant, Reminding(app.services), ZoneInfo(config.settings.timezone)
            ).run()
        else:
            # prompt_toolkit is slow to import, and scripts do not need it.
            from bot.terminal.interactive import converse

            await converse(app, encoder)
