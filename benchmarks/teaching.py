"""Scores episodes in which a sender teaches a habit once, with no language model.

`teaching/README.md` describes the file.
"""

import argparse
import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.corpus import default_encoder, new_app, new_sender, say
from benchmarks.first_week import outcome
from benchmarks.verdicts import (
    NONE,
    NOW,
    Case,
    Outcome,
    case_of,
    misses,
    read_cases,
    read_rows,
    table,
)
from bot.app import App
from bot.assistant.response import Status
from learning.dialogue import LessonQuery

DEVELOPMENT = Path(__file__).with_name("teaching") / "development.jsonl"
LESSONS = 30

Episode = Mapping[str, Any]


async def teach(app: App, episode: Episode, sender: str) -> None:
    for text in (f"/language {episode['lang']}", *episode["setup"], *episode["teach"]):
        response = await say(app, sender, text, NOW)
    if response.status is Status.CONFIRM:
        await say(app, sender, "ja", NOW)


async def score(app: App, episodes: Sequence[Episode]) -> list[Outcome]:
    outcomes = []
    for episode in episodes:
        await teach(app, episode, sender := new_sender())
        decoys = ({"text": text, "want": NONE} for text in episode["decoys"])
        for probe in (*episode["probes"], *decoys):
            outcomes.append(await outcome(app, sender, case_of({**episode, **probe})))
            if outcomes[-1].reply.status in (Status.ASKED, Status.CONFIRM):
                await say(app, sender, "abbrechen", NOW)
    return outcomes


async def score_after_lessons(
    app: App, episodes: Sequence[Episode], cases: Sequence[Case]
) -> list[Outcome]:
    """Scores first-week cases for one sender with 30 lessons, in a new chat for each case."""
    sender, outcomes = new_sender(), []
    for episode in episodes:
        if await app.services.lessons.count(LessonQuery(sender=sender)) < LESSONS:
            await teach(app, episode, sender)
    for case in cases:
        chat = new_sender()
        for text in (f"/language {case.language}", *case.setup):
            await say(app, sender, text, NOW, chat)
        outcomes.append(await outcome(app, sender, case, chat))
    return outcomes


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--no-encoder", action="store_true", help="compare letters only")
    parser.add_argument("--misses", action="store_true", help="print the cases that went wrong")
    parser.add_argument("--first-week", type=Path, help="score these after 30 of the lessons")
    arguments = parser.parse_args()
    episodes = read_rows(arguments.file)
    async with new_app(None if arguments.no_encoder else await default_encoder()) as app:
        if arguments.first_week:
            outcomes = await score_after_lessons(app, episodes, read_cases(arguments.first_week))
        else:
            outcomes = await score(app, episodes)
    if arguments.misses:
        print(misses(outcomes))
    print(table(outcomes))


if __name__ == "__main__":
    asyncio.run(main())
