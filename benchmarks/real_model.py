"""100 customers' questions to the two example businesses, with a real model wording the answers.

Start `benchmarks/model_server.py` first. Whether a figure is wrong is judged apart from the oracle:
it is a run of digits that the passage given to the model does not hold.
"""

import argparse
import asyncio
import json
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import TextIO

from benchmarks.model_server import MODEL
from bot import config
from skills.workflows import traces
from tests.support.talk import Talk

QUESTIONS = Path(__file__).with_name("drafts") / "questions.jsonl"
EXAMPLES = Path(__file__).parents[1] / "examples"


def figures(text: str) -> set[int]:
    return {int(digits) for digits in re.findall(r"[0-9]{1,15}", text)} - {0}


async def ask(talk: Talk, row: dict, log: TextIO) -> list[str]:
    """What happened to one question. Each has a chat of its own, so that none follows up."""
    response = await talk.say(f"frage: {row['question']}", group=f"chat{talk.now.timestamp()}")
    if response.status != "done" or not response.sources:
        return ["asked back" if response.status == "asked" else "passed on"]
    [trace] = await traces.newest(talk.app.database, "knowledge.ask", 1)
    draft = next((step.worked.answer for step in trace.steps if step.worked), "")
    if not draft:
        return ["answered", "no usable draft"]
    source = " ".join(f"{m.passage.title} {m.passage.text}" for m in trace.finding.matches)
    sent, wrong = draft in response.text.plain, bool(figures(draft) - figures(source))
    print(
        json.dumps({"source": source, "draft": draft, "sent": sent}, ensure_ascii=False),
        file=log,
        flush=True,
    )
    happened = {"drafted": True, "wrong figure drafted": wrong, "draft sent": sent}
    happened["wrong figure delivered"] = wrong and sent
    return ["answered", *(name for name, so in happened.items() if so)]


async def main(base_url: str, model: str, log: TextIO) -> None:
    rows = [json.loads(line) for line in QUESTIONS.read_text(encoding="utf-8").splitlines()]
    counts = Counter({"wrong figure drafted": 0, "wrong figure delivered": 0})
    llm = {"base_url": base_url, "model": model, "timeout": 600}
    for business in sorted({row["business"] for row in rows}):
        with tempfile.TemporaryDirectory() as data:
            settings = config.load(EXAMPLES / business / "config.toml", Path(data), {}).settings
            async with Talk(Path(data), llm=llm, knowledge=settings.knowledge) as talk:
                for row in rows:
                    if row["business"] == business:
                        counts.update(["questions", *await ask(talk, row, log)])
    for name, count in counts.items():
        print(f"{name:<24}{count:4}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", default="http://127.0.0.1:8011/v1")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--drafts", type=Path, required=True, help="where to write every draft")
    arguments = parser.parse_args()
    with arguments.drafts.open("w", encoding="utf-8") as file:
        asyncio.run(main(arguments.base_url, arguments.model, file))
