"""Scores first-week messages through the real assistant, with no language model.

`first_week/README.md` describes the file.
"""

import argparse
import asyncio
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.corpus import default_encoder, new_app, new_sender, placing, say
from benchmarks.verdicts import NOW, Case, Outcome, Reply, misses, read_cases, table
from bot.app import App
from learning.decisions import Run
from learning.requests import Via

DEVELOPMENT = Path(__file__).with_name("first_week") / "development.jsonl"


async def set_up(app: App, case: Case) -> str:
    """Returns a new sender who has sent all that comes before the case's text."""
    sender = new_sender()
    for text in (f"/language {case.language}", *case.setup):
        await say(app, sender, text, NOW)
    return sender


async def outcome(app: App, sender: str, case: Case, chat: str = "") -> Outcome:
    got = await say(app, sender, case.text, NOW, chat)
    return Outcome(case, Reply(got.text.plain, got.status, got.skill, got.args, tuple(got.choices)))


async def score(app: App, cases: Sequence[Case]) -> list[Outcome]:
    return [await outcome(app, await set_up(app, case), case) for case in cases]


async def routing_times(app: App, cases: Sequence[Case]) -> list[float]:
    """In milliseconds, for the texts that no prefix or exact form settles."""
    times = []
    for case in cases:
        route = await placing(app, await set_up(app, case), case.text, NOW)
        app.services.base_model.forget_cached_texts()
        started = time.perf_counter()
        placed, _ = await route()
        if not (isinstance(placed, Run) and placed.via is Via.RULE):
            times.append(1000 * (time.perf_counter() - started))
    return times


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--no-encoder", action="store_true", help="compare letters only")
    parser.add_argument("--misses", action="store_true", help="print the cases that went wrong")
    parser.add_argument("--speed", action="store_true", help="time the routing instead")
    arguments = parser.parse_args()
    cases = read_cases(arguments.file)
    async with new_app(None if arguments.no_encoder else await default_encoder()) as app:
        if arguments.speed:
            times = await routing_times(app, cases)
            median = statistics.median(times)
            p99 = statistics.quantiles(times, n=100, method="inclusive")[98]
            print(f"routing {len(times)} new wordings: median {median:.1f} ms, p99 {p99:.1f} ms")
            return
        outcomes = await score(app, cases)
    if arguments.misses:
        print(misses(outcomes))
    print(table(outcomes))


if __name__ == "__main__":
    asyncio.run(main())
