"""Resident memory after each of many senders has written once. Linux only.

The encoder, the built-in skills and both files of the base model with all taggers are loaded.
"""

import asyncio
import random
import re
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus import FILES, default_encoder, parser_for, teach_all
from bot.app import App, open_app
from bot.cli.eval import LabelledMessage, read_labelled
from bot.cli.eval_replay import SimulatedSender, skills_for
from bot.config.loader import Config
from bot.config.schema import Settings
from bot.people.access import Access
from learning.base.model import shipped
from skills.core.registry import SkillRegistry

SENDERS = [f"sender{number}" for number in range(1000)]
EXAMPLES = 300
# The senders draw from one pool, which shortens the set-up and changes nothing in their models.
POOL = 3000


@dataclass(frozen=True)
class Setting:
    data: Path
    rows: list[LabelledMessage]

    def open(self) -> AbstractAsyncContextManager[App]:
        skills = skills_for(row.label for row in self.rows)
        config = Config(Settings(), self.data)
        return open_app(config, Access([], ["sender*"]), skills)


async def fill(setting: Setting) -> None:
    dice, registry = random.Random(0), SkillRegistry(skills_for(row.label for row in setting.rows))
    encoder = await default_encoder()
    encoder.encode = cache(encoder.encode)
    async with setting.open() as app:
        for sender in SENDERS:
            await teach_all(app, registry, sender, dice.sample(setting.rows[:POOL], EXAMPLES))
        await app.use(encoder)


def run_fill(setting: Setting) -> None:
    asyncio.run(fill(setting))


async def load_taggers(app: App, file: str) -> None:
    """Each is opened on its first use."""
    for name in [name for name in shipped(file).arrays if name.startswith("crf.")]:
        await app.services.base_model.tag(name.removeprefix("crf."), "Milch und Brot")


async def serve(setting: Setting) -> None:
    # What `gemerkt run` has loaded with both messengers and a model.
    import bot.channels.matrix
    import bot.channels.telegram
    import bot.llm.client  # noqa: F401

    skills, times = skills_for(row.label for row in setting.rows), []
    async with setting.open() as app:
        # The bot answers from letters until the encoder is ready.
        await load_taggers(app, "letters")
        await app.use(await default_encoder())
        await load_taggers(app, "encoder")
        for name, row in zip(SENDERS, setting.rows[POOL:], strict=False):
            sender, started = SimulatedSender(app, skills, name), time.perf_counter()
            await sender.attempt(row.text)
            times.append(1000 * (time.perf_counter() - started))
        print(f"resident: {megabytes('VmRSS')} MB, at its peak {megabytes('VmHWM')} MB")
        print(f"a sender's first message: median {statistics.median(times):.0f} ms")


def megabytes(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 // 10**6


if __name__ == "__main__":
    massive = read_labelled(parser_for(__doc__).parse_args().folder / FILES["MASSIVE"])
    with TemporaryDirectory() as scratch:
        shared = Setting(Path(scratch), massive)
        # In another process, so that the set-up does not count.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(run_fill, shared).result()
        asyncio.run(serve(shared))
