"""The public data sets, which are read by path and never copied here, and shared helpers."""

import argparse
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from bot.app import App, open_app
from bot.assistant.response import Response
from bot.cli.eval import LabelledMessage
from bot.config.schema import LearningSettings
from bot.encoder.loader import load
from bot.people.access import Access
from learning.lessons import Lessons
from learning.requests import Request, request_from
from learning.routing.classifier import Classification
from learning.utterances import Utterance
from skills.core.message import Message
from skills.core.registry import SkillRegistry
from skills.core.skill import Skill
from tests.support.talk import config_for

if TYPE_CHECKING:
    # Versions without the base model lack it, and are measured for comparison.
    from skills.core.encoder import TokenEncoder

FILES = {"MASSIVE": "massive_de.jsonl", "CLINC150": "clinc150.jsonl"}
TUNING_ROWS_FROM = 9000
_sender_numbers = count()


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help=f"holds {' and '.join(FILES.values())}")
    return parser


async def default_encoder() -> "TokenEncoder":
    return await load(LearningSettings().encoder, lambda percent: None)


@asynccontextmanager
async def new_app(
    encoder: "TokenEncoder | None", skills: Iterable[Skill] = ()
) -> AsyncIterator[App]:
    """The built-in skills and these, with an empty database and no language model."""
    with TemporaryDirectory(prefix="gemerkt-benchmark-") as folder:
        config = config_for(Path(folder), timezone="Europe/Berlin")
        async with open_app(config, Access([], ["benchmark:*"]), skills) as app:
            if encoder:
                await app.use(encoder)
            yield app


def new_sender() -> str:
    return f"benchmark:{next(_sender_numbers)}"


async def say(app: App, sender: str, text: str, at: datetime, chat: str = "") -> Response:
    return await app.assistant.answer(Message(sender=sender, chat=chat or sender, text=text, at=at))


def request_of(sender: str, text: str) -> Request:
    return request_from(Message(sender=sender, chat=sender, text=text, at=datetime.now(UTC)))


async def placing(
    app: App, sender: str, text: str, at: datetime | None = None
) -> Callable[[], Awaitable[tuple[Classification | Utterance, str]]]:
    """Stages 3 to 9 for this text, ready to be run or timed."""
    message = Message(sender=sender, chat=sender, text=text, at=at or datetime.now(UTC))
    turn, request = await app.assistant.begin(message), request_from(message)
    return partial(turn.routing.classifier.classify, request, turn.call(request), print)


async def teach_all(
    app: App, registry: SkillRegistry, sender: str, rows: Iterable[LabelledMessage]
) -> None:
    """Stores them as lessons, without the talk that would lead there."""
    lessons = Lessons(app.database, registry)
    async with app.database.transaction() as writer:
        for row in rows:
            request = replace(request_of(sender, row.text), skill=row.label)
            await lessons.teach(writer, sender, request, None, request.at.timestamp())
