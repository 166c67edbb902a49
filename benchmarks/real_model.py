"""100 customers' questions to the two example businesses, with a real model wording the answers.

Start `benchmarks/model_server.py` first. Whether a figure is wrong is judged apart from the oracle:
it is a run of digits that the passage given to the model does not hold.

A small model rambles on for minutes. So a relay ends each answer after a few tokens and calls it
finished, or the bot would discard it unseen. The relay keeps the answers, for a second run.
"""

import argparse
import asyncio
import json
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import TextIO

import aiohttp
from aiohttp import web

from benchmarks.model_server import MODEL
from bot.config import loader as config_loader
from skills.workflows import traces
from tests.support.scripted_llm import ScriptedLlm
from tests.support.talk import Talk

MOST_TOKENS = 96
QUESTIONS = Path(__file__).with_name("drafts") / "questions.jsonl"
EXAMPLES = Path(__file__).parents[1] / "examples"


class Relay(ScriptedLlm):
    def __init__(self, base_url: str, cache: Path, most_tokens: int = MOST_TOKENS) -> None:
        super().__init__()
        self.calls, self._most_tokens = 0, most_tokens
        self._url, self._cache = f"{base_url}/chat/completions", cache
        self._answers = json.loads(cache.read_text(encoding="utf-8")) if cache.exists() else {}

    async def _handle(self, request: web.Request) -> web.Response:
        self.calls += 1
        body = await request.json() | {"max_tokens": self._most_tokens}
        key = json.dumps(body, sort_keys=True)
        if key not in self._answers:
            async with aiohttp.request("POST", self._url, json=body, raise_for_status=True) as sent:
                self._answers[key] = await sent.json()
            self._cache.write_text(json.dumps(self._answers), encoding="utf-8")
        self._answers[key]["choices"][0]["finish_reason"] = "stop"
        return web.json_response(self._answers[key])


def figures(text: str) -> set[int]:
    return {int(digits) for digits in re.findall(r"[0-9]{1,15}", text)} - {0}


async def ask(talk: Talk, row: dict, log: TextIO) -> list[str]:
    """What happened to one question. Each has a chat of its own, so that none follows up."""
    response = await talk.say(f"frage: {row['question']}", group=f"chat{talk.now.timestamp()}")
    if response.status == "error":
        return ["error"]
    if response.status != "done" or not response.sources:
        return ["asked back" if response.status == "asked" else "passed on"]
    trace = (await traces.newest(talk.app.database, "knowledge.ask", 1))[0].trace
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


async def main(base_url: str, model: str, cache: Path, log: TextIO) -> None:
    async with Relay(base_url, cache) as relay:
        await measure(relay.base_url, model, log)


async def measure(base_url: str, model: str, log: TextIO) -> None:
    rows = [json.loads(line) for line in QUESTIONS.read_text(encoding="utf-8").splitlines()]
    counts = Counter({"wrong figure drafted": 0, "wrong figure delivered": 0})
    llm = {"base_url": base_url, "model": model, "timeout": 600}
    for business in sorted({row["business"] for row in rows}):
        with tempfile.TemporaryDirectory() as data:
            settings = config_loader.load(
                EXAMPLES / business / "config.toml", Path(data), {}
            ).settings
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
        asyncio.run(
            main(arguments.base_url, arguments.model, arguments.drafts.with_suffix(".cache"), file)
        )
