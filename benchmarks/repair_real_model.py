"""A real model in two workflows that leave the look-up to it: before repair, and after.

Start `benchmarks/model_server.py` first. The workflows are the walk-through's, on the two example
businesses. A few questions start the loop, and others, which it never sees, are counted. A figure
is wrong if the passage that answers the question does not hold it, whatever the oracle says.
"""

import argparse
import asyncio
import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.model_server import MODEL
from benchmarks.real_model import EXAMPLES, QUESTIONS, Relay, figures
from bot.repair import messages
from learning.repair import patches
from learning.repair.patches import PatchState
from learning.repair.reports import GateResult
from skills.knowledge.sources.formats import read_passages
from skills.language.locale import load_locale
from skills.workflows import traces
from tests.support.talk import START, Talk

MOST_TOKENS = 48
COUNTED = 15
PREFIXES = {"garage": "Werkstatt", "practice": "Praxis"}


def questions_of(business: str) -> tuple[list[dict], list[dict]]:
    """Of those about the price list: the loop's, and the counted ones."""
    rows = map(json.loads, QUESTIONS.read_text(encoding="utf-8").splitlines())
    priced = [r for r in rows if r["business"] == business and ".csv" in str(r["source"])]
    counted = [row for number, row in enumerate(priced) if number % 5][:COUNTED]
    return [row for row in priced if row not in counted], counted


async def ask(talk: Talk, row: dict) -> list[str]:
    business, source = row["business"], row["source"]
    # One clock for all, so that the relay knows a prompt again; a chat each, against follow-ups.
    chat = f"chat{talk.now.timestamp()}"
    response = await talk.say(f"{PREFIXES[business]}: {row['question']}", group=chat, at=START)
    if response.status == "asked":
        return ["questions", "asked back"]
    trace = (await traces.newest(talk.app.database, business, 1))[0].trace
    draft = next((s.worked.answer for s in trace.steps if s.verdict), "")
    passages = read_passages(EXAMPLES / business / "knowledge" / source, source)
    right = next(passage for passage in passages if passage.line == row["line"])
    is_wrong = bool(figures(draft) - figures(f"{right.title} {right.text} {row['question']}"))
    happened = {
        "questions": True,
        "searched": trace.finding is not None,
        "wrong drafts": is_wrong,
        "wrong figures delivered": is_wrong and draft in response.text.plain,
        "useful answers": any(match.passage.line == right.line for match in trace.told),
    }
    return [name for name, so in happened.items() if so]


async def count(talk: Talk, business: str, when: str) -> None:
    counts = Counter({"wrong drafts": 0, "wrong figures delivered": 0, "useful answers": 0})
    for row in questions_of(business)[1]:
        counts.update(await ask(talk, row))
    print(f"{business}, {when}: {dict(counts)}", flush=True)


async def repair(talk: Talk, relay: Relay, business: str, when: str) -> None:
    print(f"{business}, {when}:")
    for row in questions_of(business)[0]:
        await ask(talk, row)
        calls = relay.calls
        for report in await talk.repair():
            rulings = [str(one.trial.ruling) for one in report.candidates]
            first = rulings.index(GateResult.PASSED) + 1 if report.winner else None
            known = any(c.learned_from for c in report.candidates if c.change == report.winner)
            print(
                f"  {report.ending} {report.why}, root {report.root}, first pass {first},"
                f" from memory {known}, {relay.calls - calls} calls, {rulings}",
                flush=True,
            )
        for patch in await patches.in_states(talk.app.database, business, [PatchState.WAITING]):
            print(f"  approved no. {patch.number}")
            await talk.say(f"/freigeben {patch.number}", "admin")
    print(
        (await messages.patch_list(load_locale("en"), talk.app.database, PREFIXES)).plain,
        flush=True,
    )


async def main(base_url: str, model: str, cache: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for business in PREFIXES:
            shutil.copytree(
                EXAMPLES / business / "knowledge" / "public", folder / "files" / business
            )
        async with Relay(base_url, cache, MOST_TOKENS) as relay:
            settings = {
                "llm": {"base_url": relay.base_url, "model": model, "timeout": 600},
                "knowledge": {"folder": folder / "files"},
                "workflows": {"folder": EXAMPLES / "repair" / "faulty-workflows"},
            }
            async with Talk(folder / "unrepaired", **settings) as talk:
                for business in PREFIXES:
                    await count(talk, business, "guard alone")
            async with Talk(folder / "both", **settings) as talk:
                await repair(talk, relay, "garage", "empty memory")
                await repair(talk, relay, "practice", "the garage's memory")
                for business in PREFIXES:
                    await count(talk, business, "after repair")
            async with Talk(folder / "alone", **settings) as talk:
                await repair(talk, relay, "practice", "empty memory")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", default="http://127.0.0.1:8011/v1")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--cache", type=Path, required=True, help="where to keep the answers")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.base_url, arguments.model, arguments.cache))
