"""One repair with no language model and 500 cases, from the miss to the live patch.

The folder is the garage's, with 2,000 generated rows more. The history is 400 questions that all
differ, so that none is searched only once for several.
"""

import argparse
import asyncio
import itertools
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from bot.config.schema import DEFAULT_ENCODER
from bot.encoder.loader import load
from learning.repair import patches
from skills.core.encoder import Encoder
from tests.support.talk import Talk

GARAGE = Path(__file__).parents[1] / "examples" / "garage" / "knowledge"
SYLLABLES = ("ba", "do", "fe", "gu", "ki", "lo", "mu", "na", "pi", "ro", "su", "ta", "wo")
ROWS, HISTORY = 2000, 400


async def measure(encoder: Encoder | None) -> None:
    names = [f"{''.join(parts)}ventil".title() for parts in itertools.product(SYLLABLES, repeat=3)]
    rows = (f"{name};{number + 10},00 €" for number, name in enumerate(names[:ROWS]))
    with tempfile.TemporaryDirectory() as data:
        folder = Path(shutil.copytree(GARAGE, Path(data) / "knowledge"))
        (folder / "teile.csv").write_text("\n".join(("Artikel;Preis", *rows)), encoding="utf-8")
        async with Talk(Path(data), encoder=encoder, knowledge={"folder": folder}) as talk:
            for name in names[:HISTORY]:
                await talk.say(f"frage: Was kostet ein {name}?")
            await talk.say("frage: Was kostet ein Leihwagen?", "admin")
            await talk.say("nein, ich meinte Ersatzwagen", "admin")
            began = time.perf_counter()
            repairing, waits = asyncio.create_task(talk.repair()), []
            while not repairing.done():
                asked = time.perf_counter()
                await talk.say("notiz: Reifen bestellen", "ben")
                waits.append(time.perf_counter() - asked)
                await asyncio.wait([repairing], timeout=0.25)
            seconds = time.perf_counter() - began
            [report], [patch] = repairing.result(), await patches.winners(talk.app.database)
    print(
        f"{'with' if encoder else 'without'} encoder: {seconds:.1f} s,"
        f" {patch.evidence.cases} cases, {len(report.candidates)} candidates, patch {patch.state};"
        f" a note meanwhile: median {statistics.median(waits) * 1000:.0f} ms,"
        f" longest {max(waits) * 1000:.0f} ms"
    )


async def main() -> None:
    await measure(None)
    await measure(await load(DEFAULT_ENCODER, lambda _: None))


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    asyncio.run(main())
