"""A household's scale: ten skills with five examples each, and few lessons.

Three in ten messages fit no skill. The sender answers every choice, with "keins" where none fits,
and corrects every mistake. At each count of lessons the router is asked about messages that it has
never seen, and learns nothing from those.
"""

import asyncio
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from benchmarks.corpus import FILES, TUNING_ROWS_FROM, default_encoder, parser_for, placing
from bot.assistant.response import Status
from bot.cli.eval import LabelledMessage, read_labelled
from bot.cli.eval_replay import SENDER, SimulatedSender, scratch_app, skills_for
from bot.config.schema import LearningSettings
from learning.decisions import Run
from skills.core.encoder import TokenEncoder

LESSONS = (0, 5, 20, 100)
SKILLS, EXAMPLES, UNFITTING, ASKED = 10, 5, 0.3, 150


def messages(
    fitting: list[LabelledMessage], unfitting: list[LabelledMessage], dice: random.Random
) -> Iterator[tuple[str, str | None]]:
    while fitting:
        row = (unfitting if (fits_none := dice.random() < UNFITTING) else fitting).pop()
        yield row.text, None if fits_none else row.label


async def converse(sender: SimulatedSender, text: str, label: str | None) -> bool:
    """Whether the message led to a lesson."""
    if not sender.can_teach(text):
        return False
    response = await sender.ask(text)
    if response.skill == label and response.status is not Status.ASKED:
        return False
    if label:
        await sender.correct(label)
    else:
        if response.status is Status.DONE:
            await sender.say("falsch")
        await sender.say("keins")
    return True


async def household(
    rows: Sequence[LabelledMessage], encoder: TokenEncoder, seed: int
) -> Counter[object]:
    dice, counts = random.Random(seed), Counter[object]()
    labels = [label for label, _ in Counter(row.label for row in rows).most_common(SKILLS)]
    shuffled = dice.sample(rows, len(rows))
    examples = {one: [r.text for r in shuffled if r.label == one][:EXAMPLES] for one in labels}
    fitting = [r for r in shuffled if r.label in examples and r.text not in examples[r.label]]
    stream = messages(fitting, [row for row in shuffled if row.label not in examples], dice)
    unseen = [next(stream) for _ in range(ASKED)]
    skills = skills_for(labels, examples)
    async with scratch_app(LearningSettings(), skills) as app:
        await app.use(encoder)
        sender, lessons = SimulatedSender(app, skills), 0
        for goal in LESSONS:
            while lessons < goal and (message := next(stream, None)):
                lessons += await converse(sender, *message)
            counts[goal, "lessons"] = lessons
            for text, label in unseen:
                placed, _ = await (await placing(app, SENDER, text))()
                if isinstance(placed, Run):
                    counts[goal, "handled"] += 1
                    counts[goal, "wrong"] += placed.request.skill != label
    return counts


async def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--households", type=int, default=20)
    parser.add_argument("--tuning", action="store_true", help="use the rows after 9,000")
    arguments = parser.parse_args()
    encoder = await default_encoder()
    encoder.encode = cache(encoder.encode)
    print("data      lessons  handled  wrong of those")
    for name, file in FILES.items():
        rows = read_labelled(arguments.folder / file)
        rows = rows[TUNING_ROWS_FROM:] if arguments.tuning else rows[:TUNING_ROWS_FROM]
        total = Counter[object]()
        for seed in range(arguments.households):
            total += await household(rows, encoder, seed)
        for goal in LESSONS:
            handled, wrong = total[goal, "handled"], total[goal, "wrong"]
            print(
                f"{name:9} {total[goal, 'lessons'] / arguments.households:7.0f}"
                f"  {handled / (ASKED * arguments.households):7.1%}"
                f"  {wrong / max(handled, 1):6.1%} ({wrong} of {handled})",
                flush=True,
            )


if __name__ == "__main__":
    asyncio.run(main())
