"""How often a customer's second try counts as a rephrasing, and how often another question does."""

import asyncio
import json
from functools import cache
from itertools import permutations
from pathlib import Path
from random import Random
from statistics import fmean

from bot.encoder.loader import load
from bot.encoder.source import DEFAULT
from learning.repair.rephrasing import is_near

STREAM = Path(__file__).parent / "streams" / "development.jsonl"


async def main() -> None:
    rows = [json.loads(line) for line in STREAM.read_text("utf-8").splitlines()]
    same = [(row["question"], row["again"]) for row in rows if row["source"]]
    unrelated = [
        (first["question"], then[wording])
        for first, then in permutations(rows, 2)
        if first["business"] == then["business"] and then["source"]
        if first["source"] != then["source"] or set(first["lines"]).isdisjoint(then["lines"])
        for wording in ("question", "again")
    ]
    encoder = await load(DEFAULT, lambda _: None)
    encoder.encode = cache(encoder.encode)
    for name, pairs in (("second tries", same), ("unrelated", Random(0).sample(unrelated, 2000))):
        plain, encoded = (fmean(is_near(*pair, one) for pair in pairs) for one in (None, encoder))
        print(f"{len(pairs)} {name}: {plain:.1%} by n-grams, {encoded:.1%} with the encoder")


if __name__ == "__main__":
    asyncio.run(main())
