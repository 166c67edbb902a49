"""The public data sets, which are read by path and never copied here."""

import argparse
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from bot.app import App
from bot.encoder.loading import load
from bot.evaluation.labelled import Labelled
from bot.settings import LearningSettings
from learning.lessons import Lessons
from learning.placement import Placed
from learning.requests import Request, request_from
from learning.similarity.features import Encoder
from skills.core.catalogue import Catalogue
from skills.core.message import Message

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


async def placing(app: App, sender: str, text: str) -> Callable[[], Awaitable[tuple[Placed, str]]]:
    """Stages 3 to 9 for this text, ready to be run or timed."""
    message = Message(sender=sender, chat=sender, text=text, at=datetime.now(UTC))
    turn, request = await app.assistant.begin(message), request_from(message)
    return partial(turn.routing.placement.place, request, turn.call(request), print)


async def teach_all(app: App, catalogue: Catalogue, sender: str, rows: Iterable[Labelled]) -> None:
    """Stores them as lessons, without the talk that would lead there."""
    lessons = Lessons(app.database, catalogue)
    async with app.database.transaction() as writer:
        for row in rows:
            request = replace(request_of(sender, row.text), skill=row.label)
            await lessons.teach(writer, sender, request, None, request.at.timestamp())
