"""Customers ask the two example businesses in everyday words: the guard alone, and with repair.

No language model. Each question comes from a guest of its own. The first two thirds of a shuffled
stream are lived through with the loop running; then it is stopped, and the last third is counted.
After a miss, half of the customers try again in other words and some ask something else.
"""

import argparse
import asyncio
import json
import random
import re
import tempfile
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from pathlib import Path

from bot.assistant.handoff import store as handoffs
from bot.assistant.response import Response
from bot.config import loader as config_loader
from bot.config.schema import DEFAULT_ENCODER
from bot.encoder.loader import load
from learning.repair import incidents, patches
from learning.repair.patches import PatchState
from skills.core.encoder import Encoder
from skills.knowledge.search.items import item_of
from skills.knowledge.search.segments import sentences_of
from skills.knowledge.sources.formats import read_passages
from skills.knowledge.types import Passage
from skills.workflows import traces
from skills.workflows.traces import Trace
from tests.support.talk import Talk

EXAMPLES = Path(__file__).parents[1] / "examples"
STREAMS = Path(__file__).with_name("streams")
TRY_AGAIN, ASK_OTHER = 0.5, 0.15
CUSTOMERS_A_DAY = 10
CITED = re.compile(r"Quelle: (\S+), Zeile (\d+)")


@dataclass(frozen=True)
class Admin:
    name: str
    repairs: bool = True
    decides: bool = True
    points: bool = False


ADMINS = (
    Admin("guard alone", repairs=False),
    Admin("repair, no admin", decides=False),
    Admin("repair, admin decides"),
    Admin("repair, admin also points", points=True),
)


@dataclass(frozen=True)
class Question:
    text: str
    again: str
    answers: tuple[Passage, ...]

    def is_answered_at(self, place: Passage) -> bool:
        return any((one.source, one.line) == (place.source, place.line) for one in self.answers)

    def is_answered_by(self, reply: str) -> bool:
        cited = {(source, int(line)) for source, line in CITED.findall(reply)}
        return any((one.source, one.line) in cited or one.text in reply for one in self.answers)


def questions_of(stream: Path, business: str) -> list[Question]:
    rows = map(json.loads, stream.read_text(encoding="utf-8").splitlines())
    return [
        Question(row["question"], row["again"], _answers(business, row["source"], row["lines"]))
        for row in rows
        if row["business"] == business
    ]


def _answers(business: str, source: str | None, lines: list[int]) -> tuple[Passage, ...]:
    if source is None:
        return ()
    passages = read_passages(EXAMPLES / business / "knowledge" / source, source)
    return tuple(max((p for p in passages if p.line <= n), key=lambda p: p.line) for n in lines)


async def ask(talk: Talk, text: str, question: Question, sender: str) -> list[str]:
    """What came of it, and whether that took a suggestion."""
    response = await talk.say(text, sender)
    suggested = ["suggestions"] * ("etwas anderes" in response.text.plain)
    if response.status == "asked":
        offered = (await paused(talk, response)).finding.matches
        picks = (n for n, m in enumerate(offered, 1) if question.is_answered_at(m.passage))
        response = await talk.say(str(next(picks, "nein")), sender)
    if not response.sources:
        return ["needless" if question.answers else "declined", *suggested]
    is_right = question.is_answered_by(response.text.plain)
    return ["right" if is_right else "wrong", *suggested, *(["by suggestion"] * len(suggested))]


async def paused(talk: Talk, response: Response) -> Trace:
    sql = "SELECT data ->> '$.args._trace' FROM requests WHERE id = ?"
    return traces.from_json(json.loads((await talk.app.database.row(sql, response.request))[0]))


class Shop:
    def __init__(self, talk: Talk, admin: Admin, questions: list[Question]) -> None:
        self.talk, self.admin, self.counts = talk, admin, Counter()
        self.by_text = {text: one for one in questions for text in (one.again, one.text)}

    async def live_through(self, questions: list[Question], chance: random.Random) -> None:
        for number, question in enumerate(questions, 1):
            sender, luck, other = f"guest{number}", chance.random(), chance.choice(questions)
            result, *_ = await ask(self.talk, question.text, question, sender)
            if result in ("needless", "declined"):
                if luck < TRY_AGAIN:
                    await ask(self.talk, question.again, question, sender)
                elif luck < TRY_AGAIN + ASK_OTHER:
                    await ask(self.talk, other.text, other, sender)
            if number % CUSTOMERS_A_DAY == 0:
                await self._evening()

    async def _evening(self) -> None:
        self.talk.now += timedelta(days=1)
        await self.talk.repair()
        if self.admin.decides:
            await self._decide()
        if self.admin.points:
            await self._point()
            await self.talk.repair()

    async def _decide(self) -> None:
        """Yes, if the patch's "after" answers the incident's question from the right place."""
        database = self.talk.app.database
        for patch in await patches.in_states(database, "knowledge.ask", [PatchState.WAITING]):
            incident = await incidents.numbered(database, patch.incident)
            [after] = [
                c.trial.after for c in incident.report.candidates if c.change == patch.change
            ]
            question = self._meant_by(incident.run.trace.question)
            is_right = question is not None and question.is_answered_by(after.reply)
            command = "freigeben" if is_right else "ablehnen"
            await self.talk.say(f"/{command} {patch.number}", "admin")
            self.counts.update(["approvals asked", "approved" if is_right else "rejected"])

    async def _point(self) -> None:
        """At each open question that the files answer and that the bot still cannot."""
        for waiting in await handoffs.most_frequent(self.talk.app.database):
            question = self._meant_by(waiting.question)
            if question and question.answers and not await self._is_solved(waiting.question):
                place = question.answers[0]
                words = item_of(place).name if place.cells else sentences_of(place.text)[0]
                preview = await self.talk.say(f"/quelle {waiting.number} {words}", "admin")
                self.counts["pointed"] += 1
                is_right = question.is_answered_by(preview.text.plain)
                await self.talk.say("ja" if is_right else "nein", "admin")
            await self.talk.say(f"/verwerfen {waiting.number}", "admin")

    async def _is_solved(self, text: str) -> bool:
        sql = (
            "SELECT 1 FROM incidents i JOIN patches p ON p.incident = i.id JOIN traces t"
            " ON t.id = i.trace WHERE p.state = 'live' AND t.data ->> 'question' = ?"
        )
        return await self.talk.app.database.row(sql, text) is not None

    def _meant_by(self, text: str) -> Question | None:
        """A correction is stored without its "ich meinte"."""
        near = (one for said, one in self.by_text.items() if text in said)
        return self.by_text.get(text) or next(near, None)


async def measure(
    stream: Path, business: str, admin: Admin, seed: int, encoder: Encoder, shows: bool
) -> Counter:
    questions, chance = questions_of(stream, business), random.Random(seed)
    chance.shuffle(questions)
    split = 2 * len(questions) // 3
    with tempfile.TemporaryDirectory() as data:
        settings = config_loader.load(EXAMPLES / business / "config.toml", Path(data), {}).settings
        # The simulated days pass within one real day.
        repair = {"daily_incidents": 10_000}
        talk = Talk(Path(data), encoder=encoder, knowledge=settings.knowledge, repair=repair)
        async with talk:
            shop = Shop(talk, admin, questions)
            if admin.repairs:
                await shop.live_through(questions[:split], chance)
            live = await patches.in_states(talk.app.database, "knowledge.ask", [PatchState.LIVE])
            shop.counts["live patches"] = len(live)
            if shows:
                print(*(patch.change for patch in live), sep="\n")
            for number, question in enumerate(questions[split:]):
                result, *how = await ask(talk, question.text, question, f"guest-new{number}")
                shop.counts.update(["questions", result, *how])
                if shows and result in ("needless", "wrong"):
                    print(f"  {result}: {question.text}")
    return shop.counts


async def main(stream: Path, seeds: int, shows: bool) -> None:
    encoder = await load(DEFAULT_ENCODER, lambda _: None)
    encoder.encode = cache(encoder.encode)
    columns = ("questions", "right", "needless", "declined", "wrong")
    columns += ("suggestions", "by suggestion")
    columns += ("live patches", "approvals asked", "rejected", "pointed")
    print(f"{'':<28}", *(f"{name:>16}" for name in columns), sep="")
    for admin in ADMINS:
        total = Counter()
        for seed in range(seeds):
            for business in ("garage", "practice"):
                total += await measure(stream, business, admin, seed, encoder, shows)
        print(
            f"{admin.name:<28}",
            *(f"{total[name] / seeds:16.1f}" for name in columns),
            sep="",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stream", choices=("development", "held_out"))
    parser.add_argument("--seeds", type=int, default=2, help="shuffles to take the mean of")
    parser.add_argument("--show", action="store_true", help="print the patches and the misses")
    arguments = parser.parse_args()
    asyncio.run(main(STREAMS / f"{arguments.stream}.jsonl", arguments.seeds, arguments.show))
