"""`gemerkt run`: every configured messenger, until a signal says stop."""

import asyncio
import logging
import signal
from contextlib import AsyncExitStack

from bot.access import Access
from bot.app import App, open_app
from bot.channels.base import Channel
from bot.commands.dispatch import menus
from bot.config import Config
from bot.delivery.dispatcher import Dispatcher
from bot.encoder.starting import in_background
from bot.errors import SetupError

log = logging.getLogger(__name__)

MATRIX_FOLDER = "matrix"


async def serve(config: Config) -> None:
    settings = config.settings
    if not (settings.telegram or settings.matrix):
        raise SetupError(
            "no messenger is configured: fill in [telegram] or [matrix] in config.toml"
            " (see config.example.toml), or try `gemerkt chat`"
        )
    if not (settings.access.admins or settings.access.allow):
        log.warning("[access] names nobody. Write to the bot for your id, and add it to admins")
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)

    async with AsyncExitStack() as stack:
        access = Access(settings.access.admins, settings.access.allow)
        app = await stack.enter_async_context(open_app(config, access))
        await stack.enter_async_context(in_background(app.learner, settings.learning.encoder))
        channels = _channels(config, app)
        for channel in channels:
            stack.push_async_callback(channel.close)
        dispatcher = Dispatcher(app, channels)
        stack.push_async_callback(dispatcher.stop)
        serving = [asyncio.create_task(dispatcher.serve(channel)) for channel in channels]
        await _until_first_ends([asyncio.create_task(stop.wait()), *serving])
    log.info("Stopped")


async def _until_first_ends(tasks: list[asyncio.Task[object]]) -> None:
    ended, running = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in running:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    for task in ended:
        task.result()


def _channels(config: Config, app: App) -> list[Channel]:
    # Each library takes about a second to import.
    settings = config.settings
    channels: list[Channel] = []
    if settings.telegram:
        from bot.channels.telegram import TelegramChannel

        channels.append(TelegramChannel(settings.telegram, menus(), settings.language))
    if settings.matrix:
        from bot.channels.matrix import MatrixChannel

        def refusal(sender: str) -> str:
            return app.assistant.refusal(sender).plain

        channels.append(MatrixChannel(settings.matrix, config.data / MATRIX_FOLDER, refusal))
    return channels
