"""Look-ups in a folder of 10,000 rows and 1,000 pages of generated text, with the encoder."""

import argparse
import asyncio
import os
import random
import time
from collections import Counter
from itertools import accumulate, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bot.encoder.loader import load
from bot.encoder.source import DEFAULT
from skills.core.encoder import Encoder
from skills.knowledge.folder import Folder
from skills.knowledge.search.scope import Vectors

LISTS, ROWS_A_LIST, PAGES, QUESTIONS = 10, 1000, 1000, 300
PARAGRAPHS_A_PAGE, SENTENCES_A_PARAGRAPH = 4, 4
SYLLABLES = ["".join(parts) for parts in product("bdfgklmprstwz", "aeiou", "lmnrk")]


class Counting:
    def __init__(self, encoder: Encoder, *, is_real: bool) -> None:
        self.name, self.calls, self.is_real = encoder.name, 0, is_real
        self._encoder = encoder
        self._width = len(encoder.encode("Probe"))
        self._random = np.random.default_rng(0)

    def encode(self, text: str) -> Vectors:
        self.calls += 1
        if self.is_real:
            return self._encoder.encode(text)
        return (self._random.normal(size=self._width) / self._width**0.5).astype(np.float16)


def generate(root: Path, chance: random.Random) -> list[str]:
    """Returns questions, half on rows and half on pages. Words are as unequal as real ones."""
    words = ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(10, len(words) + 10)))
    on_rows, on_pages = [], []

    def pick(count: int) -> list[str]:
        return chance.choices(words, cum_weights=weights, k=count)

    def sentence() -> str:
        a, b, c, d, e, f = pick(6)
        on_pages.append(f"Wann {b} der {a.title()} mit {d.title()}?")
        return f"Der {a.title()} {b} die {c.title()} mit {d.title()} und {e} {f.title()}."

    def row() -> str:
        name = f"{chance.choice(words).title()} {chance.choice(['vorne', 'hinten', *pick(2)])}"
        on_rows.append(f"Was kostet {name}?")
        return f"{name};{chance.randint(5, 900)},90;{chance.randint(5, 90)} Min.\n"

    for number in range(LISTS):
        rows = "".join(row() for _ in range(ROWS_A_LIST))
        (root / f"list{number}.csv").write_text(f"Leistung;Preis (€);Dauer\n{rows}", "cp1252")
    for number in range(PAGES):
        paragraphs = (
            " ".join(sentence() for _ in range(SENTENCES_A_PARAGRAPH))
            for _ in range(PARAGRAPHS_A_PAGE)
        )
        text = "\n\n".join([f"# {pick(1)[0].title()}", *paragraphs])
        (root / f"page{number}.md").write_text(text, "utf-8")
    return chance.sample(on_rows, QUESTIONS // 2) + chance.sample(on_pages, QUESTIONS // 2)


async def time_look_ups(folder: Folder, questions: list[str]) -> None:
    times, outcomes = [], Counter[str]()
    for question in questions:
        began = time.perf_counter()
        outcomes[(await folder.look_up(question)).outcome.value] += 1
        times.append(1000 * (time.perf_counter() - began))
    median, slow = np.percentile(times, [50, 95])
    print(f"Look-up: median {median:.1f} ms, 95 % within {slow:.1f} ms; {dict(outcomes)}")


async def measure(root: Path, questions: list[str], *, is_real: bool) -> None:
    encoder = Counting(await load(DEFAULT, lambda percent: None), is_real=is_real)
    began = time.perf_counter()
    async with Folder(root, root / ".cache.db") as folder:
        await folder.settled()
        print(f"Indexed in {time.perf_counter() - began:.1f} s")
        await folder.use(encoder)
        await folder.settled()
        print(f"{encoder.calls} vectors after {time.perf_counter() - began:.1f} s")
        encoder.is_real = True
        await time_look_ups(folder, questions)
        with (root / "list0.csv").open("a", encoding="cp1252") as file:
            file.write("Ölwechsel;89,00;30 Min.\n")
        encoder.calls, began = 0, time.perf_counter()
        changed = await folder.refresh()
        seconds = time.perf_counter() - began
        await folder.settled()
        print(f"One row added: {changed} re-indexed in {seconds:.2f} s, {encoder.calls} new vector")
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


def measure_unbroken(root: Path, questions: list[str]) -> None:
    """The pages' words as one file without empty lines, and as one line. No encoder."""
    pages = (page.read_text("utf-8") for page in sorted(root.glob("*.md")))
    text = " ".join(page.partition("\n")[2].replace("\n", " ") for page in pages) * 5
    for size, between in product((500_000, 5_000_000), ("\n", " ")):
        with TemporaryDirectory() as temporary:
            Path(temporary, "a.txt").write_text(text[:size].replace(". ", f".{between}"), "utf-8")
            print(f"{size} bytes, with {between!r} between sentences")
            asyncio.run(index_and_ask(Path(temporary), questions[-30:]))


async def index_and_ask(root: Path, questions: list[str]) -> None:
    began = time.perf_counter()
    async with Folder(root, root / ".cache.db") as folder:
        await folder.settled()
        print(f"Indexed in {time.perf_counter() - began:.1f} s")
        await time_look_ups(folder, questions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="random vectors for the files; questions get real ones"
    )
    parser.add_argument("--unbroken", action="store_true", help="one text without empty lines")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        questions = generate(Path(temporary), random.Random(0))
        if options.unbroken:
            measure_unbroken(Path(temporary), questions)
        else:
            asyncio.run(measure(Path(temporary), questions, is_real=not options.quick))


if __name__ == "__main__":
    main()
