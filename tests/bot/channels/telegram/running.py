"""A Telegram channel that talks to the fake."""

import asyncio
import contextlib

from bot.channels.base import Outgoing
from bot.channels.telegram import TelegramChannel, Timings
from bot.config.schema import TelegramSettings
from skills.language.reply import Reply, Text
from tests.support.fake_telegram import faults

MENUS = {"de": [("hilfe", "Was ich kann")], "en": [("help", "What I can do")]}
QUICK = Timings(request=60, first_pause=0.01, longest_pause=0.05)
IMPATIENT = Timings(poll=0, request=1, first_pause=0.01, longest_pause=0.05)
QUESTION = "0123456789abcdef"


def timings_for(fault):
    """A short deadline only where it has to expire: a busy machine could miss it."""
    return IMPATIENT if fault in (faults.hang, faults.trickle) else QUICK


def channel_for(telegram, *, token=None, menus=MENUS, timings=QUICK):
    settings = TelegramSettings(token=token or telegram.token, base_url=telegram.url)
    return TelegramChannel(settings, menus, "de", timings=timings)


@contextlib.asynccontextmanager
async def started(telegram, intake, **options):
    channel = channel_for(telegram, **options)
    try:
        await channel.start(intake)
        yield channel
    finally:
        await channel.close()


@contextlib.asynccontextmanager
async def receiving(telegram, intake, **options):
    async with started(telegram, intake, **options) as channel:
        task = asyncio.create_task(channel.receive())
        try:
            yield channel
        finally:
            task.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await task


def outgoing(chat, text="Hallo", *buttons, **fields):
    reply = Reply(Text.of(text), buttons, QUESTION if buttons else None)
    return Outgoing(key="key", chat=chat.id, reply=reply, **fields)


async def received(telegram, intake):
    """All messages that the channel made of the updates so far."""
    await telegram.all_confirmed()
    return [intake.messages.get_nowait() for _ in range(intake.messages.qsize())]


async def texts_received(telegram, intake):
    return [message.text for message in await received(telegram, intake)]
