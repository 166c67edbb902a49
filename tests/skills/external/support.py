"""The real assistant, with skills from a config file's text."""

import contextlib
from dataclasses import replace
from pathlib import Path

from aiohttp import web

from bot.config.loader import load
from tests.support.talk import Talk

EXAMPLES = Path(__file__).parents[3] / "examples"
SECRET = "hunter2/+ x"


def configured(folder, text, **environ):
    file = folder / "config.toml"
    file.write_text(text, encoding="utf-8")
    return load(file, folder / "data", environ | {"GEMERKT_LEARNING__ENCODER": "none"})


def talk_with(folder, text, config_folder=None, **environ):
    talk, config = Talk(folder), configured(folder, text, **environ)
    talk.config = replace(config, folder=config_folder or config.folder)
    return talk


async def teach(talk, text, name, sender="anna"):
    await talk.say(text, sender)
    return await talk.say(f"nein, ich meinte {name}", sender)


@contextlib.asynccontextmanager
async def serving(app):
    """Yields the address."""
    runner = web.AppRunner(app, handler_cancellation=True)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
