"""How long routing a new wording and learning one example take, as a sender's examples grow."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Sequence

from benchmarks.corpus import FILES, default_encoder, parser_for, request_of, teach_all
from bot.app import App
from bot.evaluation.labelled import Labelled, read_labelled
from bot.evaluation.simulation import SENDER, Sender, scratch_app, skills_for
from bot.settings import LearningSettings
from learning.pattern import pattern_of
from skills.core.catalogue import Catalogue

SIZES = (3000, 10_000)
TIMED = 400


async def milliseconds(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return 1000 * (time.perf_counter() - started)


async def measure(rows: Sequence[Labelled], size: int) -> dict[str, list[float]]:
    """The timed messages are taught one by one, and bring the examples up to `size`."""
    skills = skills_for(row.label for row in rows)
    async with scratch_app(LearningSettings(), skills) as app:
        await teach_all(app, Catalogue(skills), SENDER, rows[: size - TIMED])
        await app.learner.use(await default_encoder())
        sender = Sender(app, skills)
        times = {"loading": [await milliseconds(app.learner.catch_up(SENDER))]}
        times |= {"routing": [], "learning": []}
        for row in rows[size - TIMED : size]:
            routing = app.placement.place(request_of(SENDER, row.text), SENDER, print)
            times["routing"].append(await milliseconds(routing))
            if sender.can_teach(row.text):
                await sender.say(f"/lerne {row.text}")
                [name] = (skill.name("de") for skill in skills if skill.key == row.label)
                times["learning"].append(await milliseconds(learn(app, sender, name)))
        return times


async def learn(app: App, sender: Sender, name: str) -> None:
    if "Gemerkt" not in (await sender.say(name)).text.plain:
        raise SystemExit("the lesson was not learned")
    await app.learner.catch_up(SENDER)


async def main() -> None:
    rows = read_labelled(parser_for(__doc__).parse_args().folder / FILES["MASSIVE"])
    # A repeated pattern would be answered without the learner.
    distinct = list({pattern_of(row.text).key: row for row in rows}.values())
    print("examples  step       median ms  p99 ms")
    for size in SIZES:
        for step, times in (await measure(distinct, size)).items():
            p99 = f"{statistics.quantiles(times, n=100)[98]:6.1f}" if len(times) > 1 else ""
            print(f"{size:8}  {step:9}  {statistics.median(times):9.1f}  {p99}", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
