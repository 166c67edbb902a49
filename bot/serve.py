"""`gemerkt run`: serves every configured messenger until a signal arrives.

It also prints the pairing code with which the first admin signs up.
"""

import asyncio
import gc
import logging
from collections.abc import Sequence
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta

from bot.app import App, open_app
from bot.calendars.feeds import keep_fresh
from bot.channels.base import Channel
from bot.commands.registry import menus
from bot.config.loader import Config
from bot.delivery.dispatcher import Dispatcher
from bot.encoder.loader import in_background
from bot.errors import SetupError
from bot.ops.data_folder import MATRIX_FOLDER, exclusive
from bot.ops.signals import until_signal
from bot.people import codes
from bot.people.access import Access, AccessRole
from bot.privacy.retention import keep_tidy
from bot.repair.job import repair_job

log = logging.getLogger(__name__)

PAIRING_CODE_LIFETIME = timedelta(minutes=30)


async def serve(config: Config) -> None:
    settings = config.settings
    if not (settings.telegram or settings.matrix):
        raise SetupError("no messenger is configured: run `gemerkt setup`, or try `gemerkt chat`")
    for warning in settings.warnings():
        log.warning("%s", warning)
    # In this order, a signal cancels the start or the polling, but never the clean-up.
    async with AsyncExitStack() as stack, until_signal():
        stack.enter_context(exclusive(config.data))
        listed = settings.access
        access = Access(listed.admins, listed.allow, listed.guests, listed.staff)
        app = await stack.enter_async_context(open_app(config, access))
        channels = _channels(config, app)
        for channel in channels:
            stack.push_async_callback(channel.close)
        if port := settings.monitoring.port:
            from bot.ops.monitoring import monitored

            await stack.enter_async_context(monitored(port, config.data, app.database, channels))
        await announce_pairing(app)
        await stack.enter_async_context(keep_tidy(app.housekeeper))
        await stack.enter_async_context(keep_fresh(app.services.feeds))
        await stack.enter_async_context(in_background(app, settings.learning.encoder))
        dispatcher = Dispatcher(app.assistant, channels)
        stack.push_async_callback(dispatcher.stop)
        await stack.enter_async_context(repair_job(app.assistant, dispatcher.announce))
        # A full collection would otherwise hold up every chat to walk through the libraries.
        gc.freeze()
        stack.callback(gc.unfreeze)
        await serve_all(dispatcher, channels)
    log.info("Stopped")


async def serve_all(dispatcher: Dispatcher, channels: Sequence[Channel]) -> None:
    """Serve the channels concurrently.

    A refused login ends the program only if no other is left.
    """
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
    # Imported only if configured: each library takes about a second.
    settings = config.settings
    channels: list[Channel] = []
    if settings.telegram:
        from bot.channels.telegram import TelegramChannel

        menu = menus(formal=settings.business.formal)
        channels.append(TelegramChannel(settings.telegram, menu, settings.language))
    if settings.matrix:
        from bot.channels.matrix import MatrixChannel

        def refusal(sender: str) -> str:
            return app.assistant.refusal(sender).plain

        channels.append(MatrixChannel(settings.matrix, config.data / MATRIX_FOLDER, refusal))
    return channels


async def announce_pairing(app: App) -> None:
    """Withdraw the last pairing code and, if there is no admin yet, print a new one."""
    access, code = app.access, codes.new_code()
    async with app.database.transaction() as writer:
        await codes.withdraw(writer, issuer="")
        if access.admins:
            return
        # If anybody has access already, the admin is among them, so strangers need no way in.
        nobody = not (access.configured_allow or access.granted)
        until = datetime.now(UTC) + PAIRING_CODE_LIFETIME
        await codes.save(
            writer, code, AccessRole.ADMIN, issuer="", until=until, for_strangers=nobody
        )
    await access.load(app.database)
    # Printed, because the log must hold no secrets.
    print(
        "There is no admin yet. To become one, send the bot this in a private chat:\n\n"
        f"    !pair {code}\n\n"
        f"The code works once, for {PAIRING_CODE_LIFETIME.seconds // 60} minutes."
        " A restart shows a new one.",
        flush=True,
    )
