"""How often a plug-in with three examples is reached beside the built-in skills.

One MASSIVE label at a time is the plug-in. Three of its rows are the examples, and each of 60
others comes from a new sender. Its name reveals nothing. The last columns show what the plug-in
costs the built-in skills: the first-week development requests that are right, and that it takes.
"""

import asyncio
import random
from collections import Counter

from benchmarks.corpus import FILES, default_encoder, new_app, new_sender, parser_for, say
from benchmarks.first_week import DEVELOPMENT, score
from benchmarks.verdicts import NONE, NOW, Case, Verdict, read_cases
from bot.app import App
from bot.assistant.response import Response
from bot.cli.eval import read_labelled
from bot.cli.eval_replay import skills_for

LABELS = (
    *("cooking_recipe", "email_query", "email_sendemail", "iot_coffee", "iot_hue_lightoff"),
    *("play_music", "takeaway_order", "transport_query", "transport_taxi", "weather_query"),
)
EXAMPLES, ROUTED = 3, 60
FATES = ("at once", "offered", "built-in", "other menu", "declined")
COSTS = ("week: right", "week: taken")


def fate(response: Response, label: str) -> str:
    if response.choices:
        return "offered" if label in response.choices else "other menu"
    if response.skill is None:
        return "declined"
    return "at once" if response.skill == label else "built-in"


async def costs(app: App, label: str | None, cases: list[Case]) -> Counter[str]:
    counts = Counter(requests=len(cases))
    for outcome in await score(app, cases):
        counts["week: right"] += outcome.verdict is Verdict.RIGHT
        counts["week: taken"] += label is not None and outcome.reply.skill == label
    return counts


def report(name: str, counts: Counter[str]) -> None:
    cells = (
        f"{counts[column] / counts[total]:13.1%}" if counts[total] else " " * 13
        for columns, total in ((FATES, "rows"), (COSTS, "requests"))
        for column in columns
    )
    print(f"{name:17}{''.join(cells)}", flush=True)


async def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--seed", type=int, default=0, help="which rows are drawn")
    parser.add_argument(
        "--every", type=int, default=1, metavar="N", help="take every Nth first-week request"
    )
    arguments = parser.parse_args()
    rows, dice = read_labelled(arguments.folder / FILES["MASSIVE"]), random.Random(arguments.seed)
    cases = [case for case in read_cases(DEVELOPMENT) if case.want != NONE][:: arguments.every]
    encoder, total = await default_encoder(), Counter[str]()
    print(f"{'plug-in':17}" + "".join(f"{column:>13}" for column in (*FATES, *COSTS)))
    async with new_app(encoder) as app:
        report("without one", await costs(app, None, cases))
    for label in LABELS:
        distinct = sorted({row.text for row in rows if row.label == label})
        texts = dice.sample(distinct, EXAMPLES + ROUTED)
        async with new_app(encoder, skills_for([label], {label: texts[:EXAMPLES]})) as app:
            counts = Counter(rows=ROUTED) + await costs(app, label, cases)
            for text in texts[EXAMPLES:]:
                counts[fate(await say(app, new_sender(), text, NOW), label)] += 1
        report(label, counts)
        total += counts
    report("all", total)


if __name__ == "__main__":
    asyncio.run(main())
