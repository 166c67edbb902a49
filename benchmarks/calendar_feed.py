"""How long a large calendar feed takes to read, and the whole assistant to answer from it."""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from bot.encoder.loader import load
from bot.encoder.source import DEFAULT
from tests.support.calendars import calendar, event
from tests.support.talk import START, Talk

TITLES = ("Chorprobe", "Elternabend", "Training", "Bioabfall", "Ausflug", "Sitzung")
QUESTIONS = ("Was steht morgen an?", "Wann kommt die Biotonne?", "Wann ist der Elternabend?")


def feed(events: int) -> bytes:
    """Return a year of events, each with a title of its own. Every fifth lasts all day."""
    dice, parts = random.Random(0), []
    for number in range(events):
        start = START + timedelta(minutes=dice.randrange(365 * 24 * 60))
        when = f";TZID=Europe/Berlin:{start:%Y%m%dT%H%M%S}" if number % 5 else f"{start:%Y%m%d}"
        parts.append(event(f"{dice.choice(TITLES)} {number}", when))
    return bytes(calendar(*parts))


async def main(folder: Path, events: int, samples: int) -> None:
    (file := folder / "feed.ics").write_bytes(feed(events))
    encoder = await load(DEFAULT, lambda _: None)
    async with Talk(folder, encoder=encoder, calendar={"feeds": [str(file)]}) as talk:
        began = time.perf_counter()
        await talk.app.services.feeds.refresh(START)
        print(f"{events:,} events: read in {time.perf_counter() - began:.1f} s")
        for question in QUESTIONS:
            times = []
            for _ in range(samples):
                began = time.perf_counter()
                answer = (await talk.say(question)).text.plain
                times.append(1000 * (time.perf_counter() - began))
            shown = answer.count("(Kalender)")
            print(f"{question} {shown} events, median {statistics.median(times):.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=10_000)
    parser.add_argument("--samples", type=int, default=50)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch), arguments.events, arguments.samples))
