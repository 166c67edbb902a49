"""/statistik."""

from bot import counters
from bot.turns.response import Response
from bot.turns.turn import Turn
from learning import requests
from learning.decisions import Command
from learning.lessons import Selection
from learning.requests import Via
from skills.core.reply import Text

_MOST_PHRASINGS = 10


async def statistics(turn: Turn, _: Command) -> Response:
    database, say = turn.services.database, turn.say
    totals = await counters.totals(database)
    without_model = 1 - totals["with_model"] / max(totals["messages"], 1)
    stages = (
        say("statistics.stage", stage=say(f"stage.{stage}"), count=count)
        for stage in (*Via, counters.UNPLACED)
        if (count := totals[f"stage.{stage}"])
    )
    prompt, completion = totals["prompt_tokens"], totals["completion_tokens"]
    phrasings = [
        say("statistics.phrasing", pattern=pattern, count=count)
        for pattern, count in await requests.most_often_unplaced(database, _MOST_PHRASINGS)
    ]
    lines = (
        say("statistics.messages", count=totals["messages"], percent=round(100 * without_model)),
        Text.bullets(stages),
        say("statistics.corrections", count=totals[f"stage.{Via.CORRECTION}"]),
        say("statistics.lessons", count=await turn.services.lessons.count(Selection())),
        say(
            "statistics.model",
            calls=totals["calls"],
            tokens=prompt + completion,
            prompt=prompt,
            completion=completion,
        ),
        say("statistics.unplaced") if phrasings else "",
        Text.bullets(phrasings),
    )
    return Response(Text.join(lines))
