"""A message with several requests: each is done, or named as left undone."""

from dataclasses import replace

from bot.turns.response import Response, Status
from bot.turns.turn import Turn
from learning.decisions import Decline, Offer
from learning.router import Routed
from skills.core.text import shorten

MOST_PARTS = 5


def with_rest(turn: Turn, routed: Routed, response: Response) -> Response:
    message, decision = turn.message, routed.decision
    if message.part and isinstance(decision, Offer | Decline):
        undone = turn.say("parts.undone", text=shorten(decision.request.text))
        response = response.framed(before=undone)
    if not routed.rest:
        return response
    # The next request would close the question that this one has just asked.
    if response.status is not Status.DONE or message.part + 1 >= MOST_PARTS:
        return response.framed(after=turn.say("parts.send_again", text=shorten(routed.rest, 300)))
    return replace(response, rest=replace(message, text=routed.rest, part=message.part + 1))
