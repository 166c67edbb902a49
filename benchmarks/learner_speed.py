"""How long routing a new wording and learning one example take, as a sender's examples grow."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Iterator

from benchmarks.corpus import FILES, default_encoder, parser_for, placing
from bot.app import App
from bot.cli.eval import LabelledMessage, read_labelled
from bot.cli.eval_replay import SENDER, SimulatedSender, scratch_app, skills_for
from bot.config.schema import LearningSettings
from learning.patterns import pattern_of
from learning.similarity.examples import version_of
from learning.similarity.learner import Learner
from skills.core.registry import SkillRegistry

SIZES = (3000, 10_000)
TIMED = 500


async def milliseconds(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return 1000 * (time.perf_counter() - started)


async def converse(
    app: App, sender: SimulatedSender, row: LabelledMessage
) -> tuple[float, float | None]:
    """The time to route the row, and to learn it if the sender had to say what it means."""

    async def learn() -> None:
        await sender.correct(row.label)
        await app.learner.settled()

    routing = await milliseconds((await placing(app, SENDER, row.text))())
    response = await sender.ask(row.text)
    if response.skill != row.label:
        return routing, await milliseconds(learn())
    await app.learner.settled()
    return routing, None


async def grow(
    app: App, sender: SimulatedSender, rows: Iterator[LabelledMessage], size: int
) -> list[tuple[float, float | None]]:
    times = []
    while (await version_of(app.database, SENDER)).count < size:
        if sender.can_teach((row := next(rows)).text):
            times.append(await converse(app, sender, row))
    return times


async def main() -> None:
    rows = read_labelled(parser_for(__doc__).parse_args().folder / FILES["MASSIVE"])
    # A repeated pattern would be answered without the learner.
    distinct = iter({pattern_of(row.text).key: row for row in rows}.values())
    skills, encoder = skills_for(row.label for row in rows), await default_encoder()
    print("examples  step       median ms  p99 ms")
    async with scratch_app(LearningSettings(), skills) as app:
        await app.use(encoder)
        sender = SimulatedSender(app, skills)
        for size in SIZES:
            routing, learning = zip(
                *(await grow(app, sender, distinct, size))[-TIMED:], strict=True
            )
            for step, times in (("routing", routing), ("learning", list(filter(None, learning)))):
                median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[98]
                print(f"{size:8}  {step:9}  {median:9.1f}  {p99:6.1f}")
            restarted = Learner(app.database, SkillRegistry(skills))
            await restarted.use(encoder)
            loading = await milliseconds(restarted.advise(SENDER, "hallo Welt"))
            print(f"{size:8}  {'loading':9}  {loading:9.0f}", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
