"""A sender who talks to the real assistant, and knows what each message means."""

import random
import tempfile
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.access import Access
from bot.app import App, open_app
from bot.config import Config
from bot.settings import LearningSettings, Settings
from bot.turns.response import Response, Status
from learning.placement import MOST_CHOICES
from learning.requests import request_from
from learning.teaching import is_teachable
from skills.core.call import Call
from skills.core.catalogue import Catalogue
from skills.core.message import Message
from skills.core.reply import Text
from skills.core.skill import Result, Risk, Skill, Wording

SENDER = "simulated"

# Long enough that no message answers or corrects the one before.
_BETWEEN_MESSAGES = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Attempt:
    """What the bot made of a message, before it was told anything about it."""

    acted: bool
    predicted: str | None
    top3: list[str]


class Sender:
    def __init__(self, app: App, skills: Sequence[Skill], name: str = SENDER) -> None:
        self._app = app
        self._catalogue = Catalogue(skills)
        self._name = name
        self._now = datetime(2026, 1, 1, tzinfo=UTC)

    async def attempt(self, text: str) -> Attempt:
        request = request_from(self._message(text))
        placement = self._app.services.routing_for(self._name).placement
        ranking = [skill.key for skill in await placement.ranked(request, self._name)]
        # "thanks" or "forget it" is talk about the talk, and never reaches a skill.
        response = await self.ask(text) if self.can_teach(text) else Response()
        acted = response.status is Status.DONE
        first = response.skill if acted and response.skill else ranking[0]
        return Attempt(acted, first, list(dict.fromkeys([first, *ranking]))[:MOST_CHOICES])

    async def ask(self, text: str) -> Response:
        self._now += _BETWEEN_MESSAGES
        return await self.say(text)

    async def correct(self, label: str) -> None:
        await self.say(f"nein, ich meinte {self._catalogue[label].name('de')}")

    async def say(self, text: str) -> Response:
        response = await self._app.assistant.answer(self._message(text))
        if response.status is Status.ERROR:
            raise RuntimeError(f"the assistant failed: {response.text.plain}")
        return response

    def can_teach(self, text: str) -> bool:
        return is_teachable(request_from(self._message(text)), self._catalogue)

    def _message(self, text: str) -> Message:
        return Message(sender=self._name, chat=self._name, text=text, at=self._now)


def skills_for(
    labels: Iterable[str], examples: Mapping[str, Sequence[str]] | None = None
) -> list[Skill]:
    """Read-only skills whose names say nothing, and whose order betrays nothing of the file."""

    async def run(_: Call) -> Result:
        return Result(Text.of("done"))

    return [
        Skill(
            key=label,
            # Five characters: longer names that differ in one would be taken for a typo.
            wordings={
                "de": Wording(
                    names=(f"q{number:04}",), examples=tuple((examples or {}).get(label, ()))
                )
            },
            risk=Risk.READS,
            run=run,
        )
        for number, label in enumerate(sorted(set(labels)))
    ]


@asynccontextmanager
async def scratch_app(learning: LearningSettings, skills: Sequence[Skill]) -> AsyncIterator[App]:
    """With an empty database, these skills only, and no language model."""
    settings = Settings(learning=learning.model_copy(update={"names_file": None}))
    with tempfile.TemporaryDirectory(prefix="gemerkt-eval-") as folder:
        config, access = Config(settings, Path(folder)), Access([], [f"{SENDER}*"])
        async with open_app(config, access, skills, built_in=False) as app:
            yield app


async def replay(
    sender: Sender, rows: Iterable[tuple[str, str]], corrects: float, seed: int
) -> AsyncIterator[Attempt]:
    """Each deferred row gets its label; a wrong action gets it with the chance `corrects`."""
    dice = random.Random(seed)
    for text, label in rows:
        attempt = await sender.attempt(text)
        yield attempt
        objects = attempt.predicted != label and dice.random() < corrects
        if sender.can_teach(text) and (objects or not attempt.acted):
            await sender.correct(label)
