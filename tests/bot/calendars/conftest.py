import contextlib
import json

import pytest

from bot.app import open_app
from bot.calendars import feeds
from bot.cli.chat_json import OWN_USER, Script
from bot.config import loader
from bot.people.access import Access
from skills.reminders.ics_reader import expand


class Family:
    """The bot as `gemerkt chat --json` runs it, in this process."""

    def __init__(self, folder):
        self.folder = folder
        self.running = contextlib.AsyncExitStack()

    async def start(self, feeds):
        await self.running.aclose()
        file = self.folder / "config.toml"
        file.write_text(f"[calendar]\nfeeds = [{feeds}]", encoding="utf-8")
        access = Access([OWN_USER], [f"{OWN_USER}:*"], [f"{OWN_USER}:gast"])
        config = loader.load(file, self.folder / "data", {})
        self.app = await self.running.enter_async_context(open_app(config, access))
        self.script = Script(self.app)

    async def _line(self, **fields):
        return await self.script.answer(json.dumps(fields).encode())

    async def respond(self, text, **fields):
        return (await self._line(text=text, **fields))[0]

    async def say(self, text, **fields):
        return (await self.respond(text, **fields)).text.plain

    async def due(self, at):
        return [text.plain for text in (await self._line(text="danke", at=at))[1]]


@pytest.fixture
async def family(tmp_path, monkeypatch):
    async def without_a_process(data, now):
        return expand(data, now)

    monkeypatch.setattr(feeds, "read_calendar", without_a_process)
    family = Family(tmp_path)
    async with family.running:
        yield family
