"""`gemerkt run`: every configured messenger, until a signal says stop."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import AsyncExitStack

from bot.access import Access
from bot.app import App, open_app
from bot.channels.base import Channel
from bot.commands.dispatch import menus
from bot.config import Config
from bot.delivery.dispatcher import Dispatcher
from bot.encoder.starting import in_background
from bot.errors import SetupError
from bot.housekeeping import keep_tidy
from bot.operating.folder import MATRIX_FOLDER, exclusive
from bot.operating.signals import until_signal
from bot.pairing import announce_pairing
from bot.repairing.background import repairing

log = logging.getLogger(__name__)


async def serve(config: Config) -> None:
    settings = config.settings
    if not (settings.telegram or settings.matrix):
        raise SetupError("no messenger is configured: run `gemerkt setup`, or try `gemerkt chat`")
    # In this order, a signal cancels the start or the polling, but never the clean-up.
    async with AsyncExitStack() as stack, until_signal():
        stack.enter_context(exclusive(config.data))
        access = Access(settings.access.admins, settings.access.allow, settings.access.guests)
        app = await stack.enter_async_context(open_app(config, access))
        channels = _channels(config, app)
        for channel in channels:
            stack.push_async_callback(channel.close)
        if port := settings.monitoring.port:
            from bot.operating.monitoring import monitored

            await stack.enter_async_context(monitored(port, config.data, app.database, channels))
        await announce_pairing(app)
        await stack.enter_async_context(keep_tidy(app))
        await stack.enter_async_context(in_background(app, settings.learning.encoder))
        dispatcher = Dispatcher(app, channels)
        stack.push_async_callback(dispatcher.stop)
        await stack.enter_async_context(repairing(app, dispatcher.announce))
        await serve_all(dispatcher, channels)
    log.info("Stopped")


async def serve_all(dispatcher: Dispatcher, channels: Sequence[Channel]) -> None:
    """A messenger that refuses the bot ends the program only if no other is left."""
    tasks = {asyncio.create_task(dispatcher.serve(channel)): channel for channel in channels}
    try:
        while tasks:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in ended:
                name = tasks.pop(task).name
                try:
                    task.result()
                except SetupError as error:
                    if not tasks:
                        raise
                    log.error("Going on without %s until the next start: %s", name, error)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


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
