"""Say sentences to the real bot, with your skills and a temporary database.

with Bot(double) as bot:
    assert bot.say("Verdopple 21").text == "42"
"""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Literal, Self

from bot.app import open_app
from bot.cli.chat_json import OWN_USER
from bot.config.loader import Config
from bot.config.schema import LearningSettings, Settings
from bot.extensions.registry import ExtensionRegistry
from bot.people.access import Access
from skills.core.message import Message
from skills.external.plugin import skills_in
from skills.language.locale import load_locale

__all__ = ["Bot", "Reply"]


@dataclass(frozen=True, slots=True)
class Reply:
    """The bot's reply to a message. The fields mean what they do in `gemerkt chat --json`."""

    text: str
    status: str
    """`done`, `asked`, `confirm`, `answered` or `error`."""
    skill: str | None
    args: Mapping[str, str | int | float]


class Bot:
    """A bot with your plug-ins, to use as a context manager.

    It is for plain tests, not async ones: it runs an event loop of its own, for async skills too.
    """

    def __init__(
        self, *plugins: Callable[..., object] | ModuleType, language: Literal["de", "en"] = "de"
    ) -> None:
        """`plugins` are functions with `@skill`, or modules that hold some."""
        extensions = ExtensionRegistry(load_locale(language).data["skills"])
        for plugin in plugins:
            if not (skills := skills_in(plugin)):
                raise ValueError(f"{plugin!r} has no @skill")
            for skill in skills:
                extensions.add(skill.key, skill)
        if extensions.problems:
            raise ValueError(extensions.problems[0])
        self._skills = extensions.skills
        self._settings = Settings(language=language, learning=LearningSettings(encoder="none"))

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            config = Config(self._settings, Path(stack.enter_context(TemporaryDirectory())))
            self._runner = stack.enter_context(asyncio.Runner())
            running = AsyncExitStack()
            opening = open_app(config, Access([OWN_USER], ["*"]), self._skills)
            self._app = self._runner.run(running.enter_async_context(opening))
            stack.callback(lambda: self._runner.run(running.aclose()))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def say(self, text: str, *, sender: str = OWN_USER, at: datetime | None = None) -> Reply:
        """Sends the text in the sender's private chat. Only the default sender is an admin."""
        moment = (at or datetime.now(UTC)).astimezone(UTC)
        message = Message(sender=sender, chat=sender, text=text, at=moment)
        response = self._runner.run(self._app.assistant.answer(message))
        return Reply(response.text.plain, response.status.value, response.skill, response.args)
