"""Everyday requests from MASSIVE, through the real assistant, with no language model.

Each row comes from a new sender in a new chat, so it meets an empty database. The sentence rules
were written with the rows from 7,500 on in view; the earlier rows are held out and never printed.
"""

import asyncio
import tempfile
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.corpus import FILES, default_encoder, parser_for
from bot.app import App, open_app
from bot.assistant.response import Response
from bot.cli.eval import LabelledMessage, read_labelled
from bot.config.loader import Config
from bot.config.schema import Settings
from bot.people.access import Access
from skills.core.message import Message

DEVELOPMENT_FROM = 7500
NOW = datetime(2026, 3, 25, 13, 0, tzinfo=UTC)
SERVED = ("lists", "calendar", "alarm")
UNSERVED, DEVELOPMENT, HELD_OUT = "unserved", "development", "held-out"


@dataclass(frozen=True, slots=True)
class Task:
    name: str
    word: str = ""
    skills: frozenset[str] = frozenset()


TASKS = {
    "lists_createoradd": Task("lists", "liste", frozenset({"lists.add"})),
    "lists_query": Task("lists", "liste", frozenset({"lists.show"})),
    "lists_remove": Task("lists", "liste", frozenset({"lists.remove", "lists.clear"})),
    "calendar_set": Task("reminders", "erinner", frozenset({"reminders.add"})),
}


def task_of(row: LabelledMessage) -> Task | None:
    if not row.label.startswith(SERVED):
        return Task(UNSERVED)
    task = TASKS.get(row.label)
    return task if task and task.word in row.text else None


async def ask(app: App, index: int, text: str) -> tuple[Response, bool]:
    """The response, and whether a skill wrote anything."""
    sender = f"benchmark:{index}"
    response = await app.assistant.answer(Message(sender=sender, chat=sender, text=text, at=NOW))
    change = await app.database.row("SELECT 1 FROM changes WHERE sender = ?", sender)
    return response, change is not None


async def measure(
    app: App, rows: list[tuple[int, LabelledMessage, Task]], *, show_misses: bool
) -> Counter[tuple[str, str]]:
    counts = Counter[tuple[str, str]]()
    for index, row, task in rows:
        response, wrote = await ask(app, index, row.text)
        at_once = response.skill in task.skills
        counts[task.name, "rows"] += 1
        counts[task.name, "at once"] += at_once
        counts[task.name, "at once or offered"] += at_once or bool(
            task.skills & response.choices.keys()
        )
        counts[task.name, "cause a write"] += wrote
        if show_misses and (wrote if task.name == UNSERVED else not at_once):
            print(f"  {row.label}: {row.text} -> {response.skill or list(response.choices)}")
    return counts


def report(part: str, counts: Counter[tuple[str, str]]) -> None:
    for name in sorted({name for name, _ in counts}):
        total = counts[name, "rows"]
        outcomes = ("cause a write",) if name == UNSERVED else ("at once", "at once or offered")
        shares = (f"{counts[name, o] / total:6.1%} {o} ({counts[name, o]})" for o in outcomes)
        print(f"{part:12} {name:10} {total:5} rows  {'  '.join(shares)}", flush=True)


async def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--no-encoder", action="store_true", help="compare letters only")
    parser.add_argument("--part", choices=(DEVELOPMENT, HELD_OUT))
    parser.add_argument("--misses", action="store_true", help="print missed development rows")
    parser.add_argument("--only", choices=("lists", "reminders", UNSERVED))
    arguments = parser.parse_args()
    rows = [
        (index, row, task)
        for index, row in enumerate(read_labelled(arguments.folder / FILES["MASSIVE"]))
        if (task := task_of(row)) and arguments.only in (None, task.name)
    ]
    with tempfile.TemporaryDirectory(prefix="gemerkt-everyday-") as folder:
        config = Config(Settings(), Path(folder))
        async with open_app(config, Access([], ["benchmark:*"])) as app:
            if not arguments.no_encoder:
                await app.learner.use(await default_encoder())
            if arguments.part != HELD_OUT:
                development = [row for row in rows if row[0] >= DEVELOPMENT_FROM]
                report(DEVELOPMENT, await measure(app, development, show_misses=arguments.misses))
            if arguments.part != DEVELOPMENT:
                held_out = [row for row in rows if row[0] < DEVELOPMENT_FROM]
                report(HELD_OUT, await measure(app, held_out, show_misses=False))


if __name__ == "__main__":
    asyncio.run(main())
