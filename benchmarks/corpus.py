"""The public data sets, which are read by path and never copied here."""

import argparse
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from bot.app import App
from bot.cli.eval import LabelledMessage
from bot.config.schema import LearningSettings
from bot.encoder.loader import load
from learning.lessons import Lessons
from learning.requests import Request, request_from
from learning.routing.classifier import Classification
from learning.similarity.features import Encoder
from skills.core.message import Message
from skills.core.registry import SkillRegistry

FILES = {"MASSIVE": "massive_de.jsonl", "CLINC150": "clinc150.jsonl"}
TUNING_ROWS_FROM = 9000


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help=f"holds {' and '.join(FILES.values())}")
    return parser


async def default_encoder() -> Encoder:
    return await load(LearningSettings().encoder, lambda percent: None)


def request_of(sender: str, text: str) -> Request:
    return request_from(Message(sender=sender, chat=sender, text=text, at=datetime.now(UTC)))


async def placing(
    app: App, sender: str, text: str
) -> Callable[[], Awaitable[tuple[Classification, str]]]:
    """Stages 3 to 9 for this text, ready to be run or timed."""
    message = Message(sender=sender, chat=sender, text=text, at=datetime.now(UTC))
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
