"""How long a learned phrasing takes, from message to commit, as the stored entries grow."""

import argparse
import asyncio
import random
import statistics
import string
import tempfile
import time
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from bot.app import App, open_app
from bot.assistant.response import Response
from bot.config.loader import Config
from bot.config.schema import LearningSettings, Settings
from bot.delivery import outbox
from bot.people.access import Access
from learning.lessons import Lessons
from learning.requests import request_from
from skills.core.message import Message
from skills.core.registry import SkillRegistry
from skills.core.storage import Writer
from skills.notes.skills import note_skills

SENDER = "bench:anna"
SIZES = (100, 10_000)


def message(text: str) -> Message:
    return Message(sender=SENDER, chat=SENDER, text=text, at=datetime.now(UTC))


async def queue_reply(writer: Writer, response: Response) -> None:
    await outbox.add(writer, SENDER, [response.reply], request=response.request)


async def fill(app: App, entries: int) -> None:
    """All entries are the one sender's, which is the worst case for the indexes."""
    dice = random.Random(0)

    def words() -> str:
        return " ".join("".join(dice.choices(string.ascii_lowercase, k=6)) for _ in range(4))

    for text in (*(f"notiz: {words()}" for _ in range(200)), "notiz: Kaiser", "notiz: Müller"):
        await app.assistant.handle(message(text))
    lessons = Lessons(app.database, SkillRegistry(note_skills()))
    async with app.database.transaction() as writer:
        for _ in range(entries - 1):
            request = replace(request_from(message(words())), skill="notes.search")
            await lessons.teach(writer, SENDER, request, None, time.time())
    for text in ("/lerne Was steht bei Kaiser an?", "Notizen finden"):
        await app.assistant.handle(message(text))


async def milliseconds(app: App) -> float:
    started = time.perf_counter()
    response = await app.assistant.handle(message("Was steht bei Müller an?"), queue_reply)
    elapsed = time.perf_counter() - started
    if response.via != "learned" or "• Müller" not in response.text.plain:
        raise SystemExit(f"not answered from the lesson: {response.text.plain}")
    return 1000 * elapsed


async def main(folder: Path, rounds: int) -> None:
    settings = Settings(learning=LearningSettings(encoder="none"))
    async with AsyncExitStack() as stack:
        apps = []
        for size in SIZES:
            opened = open_app(Config(settings, folder / str(size)), Access([], [SENDER]))
            apps.append(await stack.enter_async_context(opened))
            await fill(apps[-1], size)
        # In turns, so that the machine's load weighs on both alike.
        timings = [[await milliseconds(app) for app in apps] for _ in range(rounds)]
    print("entries  median ms  p99 ms")
    for size, times in zip(SIZES, zip(*timings, strict=True), strict=True):
        p99 = statistics.quantiles(times, n=100)[98]
        print(f"{size:7}  {statistics.median(times):9.2f}  {p99:6.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2000)
    parser.add_argument("--folder", type=Path, default=Path(), help="on the disk to be measured")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as scratch:
        asyncio.run(main(Path(scratch), arguments.rounds))
