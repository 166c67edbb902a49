"""Everyday requests from MASSIVE, through the real assistant, with no language model.

Each row comes from a new sender in a new chat, so it meets an empty database. A row reaches its
skill at once if that skill replies, even by asking for a missing value; a menu does not count.
The rows from 7,500 on were in view during development; the earlier rows are held out and never
printed.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from benchmarks.corpus import FILES, default_encoder, new_app, new_sender, parser_for, say
from bot.app import App
from bot.cli.eval import LabelledMessage, read_labelled

DEVELOPMENT_FROM = 7500
NOW = datetime(2026, 3, 25, 13, 0, tzinfo=UTC)
DEVELOPMENT, HELD_OUT = "development", "held-out"
SERVED, UNSERVED = "served", "unserved"
GROUPS = ("lists", "calendar", "alarm")
SKILLS = {
    "lists_createoradd": {"lists.add"},
    "lists_query": {"lists.show"},
    "lists_remove": {"lists.remove", "lists.clear"},
    "calendar_set": {"reminders.add"},
    "calendar_query": {"reminders.list"},
    "calendar_remove": {"reminders.cancel"},
    "alarm_set": {"reminders.add"},
    "alarm_query": {"reminders.list"},
    "alarm_remove": {"reminders.cancel"},
}


def groups_of(label: str) -> tuple[str, ...]:
    return (label, label.partition("_")[0], SERVED) if label in SKILLS else (UNSERVED,)


async def measure(
    app: App, rows: Sequence[LabelledMessage], *, show_misses: bool
) -> dict[str, Counter[str]]:
    counts = defaultdict[str, Counter[str]](Counter)
    for row in rows:
        sender, fitting = new_sender(), SKILLS.get(row.label, set())
        response = await say(app, sender, row.text, NOW)
        change = await app.database.row("SELECT 1 FROM changes WHERE sender = ?", sender)
        at_once = response.skill in fitting and not response.choices
        outcomes = {
            "rows": True,
            "at once": at_once,
            "at once or offered": at_once or not fitting.isdisjoint(response.choices),
            "cause a write": change is not None,
        }
        for group in groups_of(row.label):
            counts[group].update(name for name, holds in outcomes.items() if holds)
        if show_misses and (not at_once if fitting else change is not None):
            print(f"  {row.label}: {row.text} -> {list(response.choices) or response.skill}")
    return counts


def report(part: str, counts: dict[str, Counter[str]]) -> None:
    for name in filter(counts.__contains__, (*SKILLS, *GROUPS, SERVED, UNSERVED)):
        count, total = counts[name], counts[name]["rows"]
        outcomes = ("cause a write",) if name == UNSERVED else ("at once", "at once or offered")
        shares = (f"{count[o] / total:6.1%} {o} {f'({count[o]})':6}" for o in outcomes)
        print(f"{part:12} {name:18} {total:5} rows  {' '.join(shares)}".rstrip(), flush=True)


async def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--no-encoder", action="store_true", help="compare letters only")
    parser.add_argument("--part", choices=(DEVELOPMENT, HELD_OUT))
    parser.add_argument("--misses", action="store_true", help="print missed development rows")
    parser.add_argument("--only", choices=(*GROUPS, SERVED, UNSERVED))
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth row")
    arguments = parser.parse_args()
    massive = read_labelled(arguments.folder / FILES["MASSIVE"])
    parts = {DEVELOPMENT: massive[DEVELOPMENT_FROM:], HELD_OUT: massive[:DEVELOPMENT_FROM]}
    async with new_app(None if arguments.no_encoder else await default_encoder()) as app:
        for part in [arguments.part] if arguments.part else parts:
            rows = [row for row in parts[part] if arguments.only in (None, *groups_of(row.label))]
            shows = arguments.misses and part == DEVELOPMENT
            report(part, await measure(app, rows[:: arguments.every], show_misses=shows))


if __name__ == "__main__":
    asyncio.run(main())
