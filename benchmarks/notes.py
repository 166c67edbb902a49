"""How often a question finds its note, and how long that takes.

`notes.jsonl` is model-written development data: the thresholds and synonyms were set on it, so
these figures are no estimate for other questions. A row without a note holds questions that no
note of its chat answers, most of them near misses. Routing is left out.
"""

import argparse
import asyncio
import json
import statistics
import time
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot.encoder.loader import load
from bot.encoder.source import DEFAULT
from bot.people.access import Access
from bot.people.groups import Membership
from bot.people.links import Links
from bot.storage.database import open_database
from learning.base.model import BaseModel
from skills.core.call import Call
from skills.core.encoder import TokenEncoder
from skills.core.skill import Support
from skills.language.locale import load_locale
from skills.notes import store, vectors
from skills.notes.answers import Cover, answer
from skills.notes.arguments import find_query
from skills.notes.skills import note_skills

ROWS = [
    json.loads(line)
    for line in Path(__file__).with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
]
SIZES = (200, 10_000)
NO_WORKER: Any = None


async def measure(folder: Path, encoder: TokenEncoder | None, *, verbose: bool) -> None:
    model = BaseModel()
    if encoder:
        await model.use(encoder)
    propose = next(s for s in note_skills() if s.key == "notes.search").proposers["notes.search"]
    stored = [(row["chat"], row["note"]) for row in ROWS if row["note"]]
    encoded = {text: await vectors.encode(encoder, text) for _, text in stored}
    repeated = [(str(n), text) for n in SIZES for text in islice(cycle(encoded), n)]
    async with open_database(folder / "notes.db") as database:
        async with database.transaction() as writer:
            for chat, text in stored + repeated:
                note_id = await store.save(writer, store.Note(0, "anna", "earlier", text, 0, chat))
                await vectors.save(writer, note_id, encoded[text])
        access = Access([], [])
        blank = Call(
            request="now",
            text="",
            quoted=None,
            chat="",
            sender="anna",
            now=datetime.now(UTC),
            language=load_locale("de"),
            database=database,
            groups=Membership(database, access, Links(access)),
            worker=NO_WORKER,
            tagger=model,
            encoder=encoder,
        )
        asked = [(replace(blank, chat=r["chat"], text=q), r) for r in ROWS for q in r["questions"]]
        counts: Counter[str] = Counter()
        for call, row in asked:
            verdict = await judge(call, row["note"])
            counts[verdict] += 1
            if matches := (await propose(call)).support is Support.MATCH:
                counts[f"{verdict}, and evidence for routing"] += 1
            if verbose and not verdict.endswith((": right", "unanswerable: nothing")):
                print(f"    {verdict}{' (evidence)' * matches}: {call.text}")
        for verdict, count in sorted(counts.items()):
            print(f"  {verdict}: {count}")
        for size in SIZES:
            times = []
            for call, _ in asked:
                # Routing has encoded the text by the time that it asks for a proposal.
                await model.classify(call.text)
                start = time.perf_counter()
                await propose(replace(call, chat=str(size)))
                times.append(1000 * (time.perf_counter() - start))
            median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            print(f"  {size} notes: median {median:.1f} ms, p95 {p95:.1f} ms")


async def judge(call: Call, expected: str | None) -> str:
    found = await answer(call, await find_query(call, "notes.search", frozenset()) or "")
    kind = "answerable" if expected else "unanswerable"
    if not found.notes:
        return f"{kind}: nothing"
    is_right = found.notes[0].text == expected
    if found.cover < Cover.INSIDE:
        return f"{kind}: {'right' if is_right else 'another'} note shown as similar"
    return f"{kind}: {'right' if is_right else 'wrong'}"


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verbose", action="store_true", help="show each question that failed")
    verbose = parser.parse_args().verbose
    for encoder in (await load(DEFAULT, lambda _: None), None):
        print("With the encoder" if encoder else "Without an encoder")
        with TemporaryDirectory() as folder:
            await measure(Path(folder), encoder, verbose=verbose)


if __name__ == "__main__":
    asyncio.run(main())
