"""Customers' questions on a business's first day: no language model, and no repair yet.

Each question comes from a new guest, who picks a right option if one is offered and else says no.
The questions have the format of `benchmarks/streams`. In place of `lines`, `has` may list strings
that a right answer must all contain. A question with neither has no answer in the files.
"""

import argparse
import asyncio
import json
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.repair_use import EXAMPLES, paused
from bot.config import loader as config_loader
from bot.config.schema import DEFAULT_ENCODER
from bot.encoder.loader import load
from skills.core.encoder import Encoder
from skills.knowledge.sources.formats import read_passages
from skills.knowledge.types import Match, Passage
from skills.workflows import traces
from tests.support.talk import Talk

_passages = cache(read_passages)


@dataclass(frozen=True)
class Question:
    text: str
    places: tuple[Passage, ...]
    has: tuple[str, ...]

    @property
    def is_answerable(self) -> bool:
        return bool(self.places or self.has)

    def is_answered_by(self, match: Match, text: str) -> bool:
        if self.has:
            return all(_plain(part) in _plain(text) for part in self.has)
        # A table of opening hours is given as one passage, under its first line.
        found = match.passage
        return any(
            one.source == found.source and (one.line == found.line or one.text in found.text)
            for one in self.places
        )


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def question_in(row: dict, folder: Path) -> Question:
    lines = row.get("lines") or ()
    passages = _passages(folder / row["source"], row["source"]) if lines else ()
    places = (max((p for p in passages if p.line <= n), key=lambda p: p.line) for n in lines)
    return Question(row["question"], tuple(places), tuple(row.get("has") or ()))


async def ask(talk: Talk, question: Question, sender: str) -> tuple[str, bool, str]:
    """Return what came of it, whether suggestions were offered, and the bot's replies."""
    response = await talk.say(question.text, sender)
    replies, suggested = [response.text.plain], False
    if response.status == "asked":
        finding = (await paused(talk, response)).finding
        suggested = finding.suggested
        picks = (
            number
            for number, match in enumerate(finding.matches, 1)
            if question.is_answered_by(match, f"{match.excerpt} {match.passage.text}")
        )
        response = await talk.say(str(next(picks, "nein")), sender)
        replies.append(response.text.plain)
    result = "passed on"
    if response.sources:
        [run] = await traces.newest(talk.app.database, "knowledge.ask", 1)
        is_right = any(question.is_answered_by(match, replies[-1]) for match in run.trace.told)
        result = "wrong" if not is_right else "picked" if len(replies) > 1 else "right"
    return result, suggested, "\n".join(replies)


async def measure(
    rows: list[dict], knowledge: dict, encoder: Encoder | None, *, shows: bool
) -> Counter:
    counts = Counter()
    with tempfile.TemporaryDirectory() as data:
        async with Talk(Path(data), encoder=encoder, knowledge=knowledge) as talk:
            for number, row in enumerate(rows):
                question = question_in(row, knowledge["folder"])
                result, suggested, replies = await ask(talk, question, f"guest{number}")
                kind = "answerable" if question.is_answerable else "unanswerable"
                counts.update(["all", kind, result, *[f"{kind} suggested"] * suggested])
                counts["asked which"] += result == "picked" and not suggested
                if shows and (result == "wrong" or (result, kind) == ("passed on", "answerable")):
                    print(f"{result}: {question.text}\n    {replies!r}")
    return counts


def report(name: str, counts: Counter) -> None:
    print(name)
    for title, count, among in (
        ("right at once", counts["right"], "answerable"),
        ("  or after 'which one?'", counts["right"] + counts["asked which"], "answerable"),
        ("  or by a suggestion", counts["right"] + counts["picked"], "answerable"),
        ("from a wrong place", counts["wrong"], "all"),
        ("unanswerable, with suggestions", counts["unanswerable suggested"], "unanswerable"),
    ):
        print(f"  {title:<32}{count / max(counts[among], 1):7.1%}  {count} of {counts[among]}")


def knowledge_of(business: str, folder: Path | None) -> dict:
    if folder:
        if (folder / "public").is_dir():
            return {"folder": folder, "public": "public"}
        return {"folder": folder, "public": None}
    with tempfile.TemporaryDirectory() as data:
        config = config_loader.load(EXAMPLES / business / "config.toml", Path(data), {})
    return dict(config.settings.knowledge)


async def main(rows: list[dict], arguments: argparse.Namespace) -> None:
    encoder = None if arguments.no_encoder else await load(DEFAULT_ENCODER, lambda _: None)
    businesses, total = defaultdict(list), Counter()
    for row in rows:
        businesses[arguments.folder.name if arguments.folder else row["business"]].append(row)
    for business, own in businesses.items():
        knowledge = knowledge_of(business, arguments.folder)
        counts = await measure(own, knowledge, encoder, shows=arguments.show)
        report(business, counts)
        total += counts
    if len(businesses) > 1:
        report("all", total)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="a JSON Lines file")
    parser.add_argument(
        "--folder",
        type=lambda name: Path(name).resolve(),
        help="the knowledge folder for all questions; guests see its `public`, if it has one",
    )
    parser.add_argument("--no-encoder", action="store_true")
    parser.add_argument("--show", action="store_true", help="print the misses")
    given = parser.parse_args()
    asyncio.run(main([*map(json.loads, given.questions.read_text("utf-8").splitlines())], given))
