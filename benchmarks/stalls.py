"""How long the worst messages within the limits delay another chat.

Each message is an opening, filled up with one kind of text to a length. Meanwhile another
chat saves a note every 20 ms. The delay is the slowest of these less their usual time. The
stretch is the most processor time that the event loop spent without looking for other work.
"""

import argparse
import asyncio
import gc
import os
import selectors
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import cycle, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus import default_encoder, new_sender, say
from bot.app import App, open_app
from bot.people.access import Access
from skills.core.message import MAX_TEXT_LENGTH
from skills.language.words import LONGEST_SENTENCE
from tests.support.talk import config_for

# The longest text that is split into requests, that is interpreted whole, and that is taken at all.
LENGTHS = (1000, LONGEST_SENTENCE, MAX_TEXT_LENGTH)
PAUSE = 0.02
"""Seconds between the other chat's notes."""
REMINDER = "Erinnere mich morgen um 9 an den Zahnarzt"
OPENINGS = {
    "nothing": ("", ""),
    "reminder": ("", "Erinnere mich morgen um 9 an "),
    "cancelling": (REMINDER, "Lösch die Erinnerung an "),
    "list": ("", "Setz auf die Einkaufsliste "),
    "named list": ("", "Einkaufsliste: "),
    "ticking": ("Einkaufsliste: Milch, Brot", "Streich von der Einkaufsliste "),
    "note": ("", "Merk dir "),
    "question": ("notiz: Der Schlüssel liegt im Flur", "Was weißt du über "),
    "answer": ("Erinnere mich an den Zahnarzt", ""),
    "correction": (REMINDER, "nein, ich meinte "),
    "definition": ("", "Wenn ich Feierabend sage, meine ich "),
    "own skill": ("", "Stell Lampe im Flur auf 3 für "),
}
"""The message before, and the first words."""
FILLINGS = {
    "e-mail": "Sehr geehrte Frau Muster,\n\nvielen Dank für Ihre Nachricht vom {n}. März. Leider"
    " können wir den Termin am Montag um 14 Uhr nicht halten, und bitten Sie, Rechnung {n} über"
    " 49,90 € bis Ende der Woche zu prüfen. Wäre Ihnen Raum {n} recht?\n\n",
    "items": "Milch, {n} Eier und Brot, ",
    "time words": "morgen um 8 jeden Montag in {n} Tagen ",
    "small words": "auf und an die von ",
    "digits": "{n} 1.2. 3:45 ",
    "emoji": "🎉👨‍👩‍👧 ",
    "one word": "Donaudampfschiff",
    "lines": "Tee {n}\n",
}
_THINGS = "Lampe Heizung Rollladen Drucker Kamera Pumpe Garage Sauna Markise Klingel"
_PLACES = "Flur Keller Garten Bad Büro Hof Dachboden Schuppen Lager Laden"


class Stopwatch(selectors.DefaultSelector):
    """The event loop's selector. It keeps the longest processor time between two of its calls."""

    longest = 0.0
    _left = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        self.longest = max(self.longest, time.thread_time() - self._left)
        events = super().select(timeout)
        self._left = time.thread_time()
        return events


@dataclass(frozen=True, slots=True)
class Stall:
    name: str
    delay: float
    stretch: float


def filled(opening: str, filling: str, length: int) -> str:
    text, numbers = opening, cycle(range(1, 29))
    while len(text) < length:
        text += filling.format(n=next(numbers))
    return text[:length]


def messages(only: str, every: int = 1) -> Iterator[tuple[str, str, str]]:
    """Yield a name, the message before and the message."""
    for opening, filling, length in islice(product(OPENINGS, FILLINGS, LENGTHS), 0, None, every):
        if only in (name := f"{opening}, {filling}, {length}"):
            before, words = OPENINGS[opening]
            yield name, before, filled(words, FILLINGS[filling], length)


def own_skills() -> dict[str, object]:
    """The settings for a hundred HTTP skills. They ask before they act, so they send nothing."""
    return {
        "http": {
            f"skill{number}": {
                "name": f"{thing} {place}",
                "description": f"stellt {thing} im {place}",
                "rules": [f"Stell {thing} im {place} auf {{level}} für {{reason}}"],
                "examples": [f"{thing} im {place} auf {{level}}", f"Mach {thing} im {place} an"],
                "risk": 2,
                "url": "http://127.0.0.1:9/{level}/{reason}",
                "arguments": {"level": {"type": "number"}, "reason": {}},
            }
            for number, (thing, place) in enumerate(product(_THINGS.split(), _PLACES.split()))
        }
    }


async def note_seconds(app: App) -> float:
    """The time from when a note is due to be sent until it is answered."""
    due = time.perf_counter() + PAUSE
    await asyncio.sleep(PAUSE)
    await say(app, "benchmark:other", "notiz: Kaiser zurückrufen", datetime.now(UTC))
    return time.perf_counter() - due


async def measure(app: App, stopwatch: Stopwatch, only: str, every: int = 1) -> list[Stall]:
    for before, words in OPENINGS.values():
        await say(app, new_sender(), f"{before or words} Tee", datetime.now(UTC))
    alone = [await note_seconds(app) for _ in range(50)]
    usual, stalls = statistics.median(alone), []
    print(f"A note alone: median {usual:.3f} s, at most {max(alone):.3f} s")
    for name, before, text in messages(only, every):
        sender = new_sender()
        if before:
            await say(app, sender, before, datetime.now(UTC))
        stopwatch.longest = slowest = 0.0
        handling = asyncio.create_task(say(app, sender, text, datetime.now(UTC)))
        while not handling.done():
            slowest = max(slowest, await note_seconds(app))
        await handling
        stalls.append(Stall(name, slowest - usual, stopwatch.longest))
    return stalls


def report(title: str, stalls: list[Stall], shown: int) -> None:
    print(
        f"{title}: {len(stalls)} messages, longest delay {max(s.delay for s in stalls):.3f} s,"
        f" median {statistics.median(s.delay for s in stalls):.3f} s,"
        f" longest stretch {max(s.stretch for s in stalls):.3f} s CPU"
    )
    for stall in sorted(stalls, key=lambda s: -s.delay)[:shown]:
        print(f"  {stall.name:32} delay {stall.delay:.3f}  stretch {stall.stretch:.3f}", flush=True)


async def main(stopwatch: Stopwatch, only: str, every: int, shown: int) -> None:
    encoder = await default_encoder()
    for title, settings in (("Built-in skills", {}), ("With 100 own skills", own_skills())):
        with TemporaryDirectory(prefix="gemerkt-benchmark-") as folder:
            config = config_for(Path(folder), timezone="Europe/Berlin", **settings)
            async with open_app(config, Access([], ["benchmark:*"])) as app:
                await app.use(encoder)
                gc.freeze()  # As `gemerkt run` does.
                report(title, await measure(app, stopwatch, only, every), shown)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help='part of a name, such as "reminder, digits"')
    parser.add_argument("--every", type=int, default=7, metavar="N", help="send every Nth message")
    parser.add_argument("--shown", type=int, default=5, help="how many of the worst are listed")
    arguments, selector = parser.parse_args(), Stopwatch()
    with asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(selector)) as runner:
        runner.run(main(selector, arguments.only, arguments.every, arguments.shown))
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
