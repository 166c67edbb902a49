"""Taking back a write."""

from bot import changes
from bot.changes import Change
from bot.turns.response import Response
from bot.turns.turn import Turn
from learning.decisions import Command
from learning.requests import request_from
from skills.core.reply import Text


async def undo(turn: Turn, _: Command) -> Response:
    change = await changes.last(turn.services.database, turn.message)
    return Response(await take_back(turn, change)) if change else turn.answer("undo.nothing")


async def take_back(turn: Turn, change: Change) -> Text:
    # Dropped even if it cannot be undone, or it would bar the way to earlier ones for ever.
    turn.writes.append(lambda writer: changes.drop(writer, change))
    skill = turn.services.catalogue.get(change.skill)
    if skill is None or skill.undo is None:
        return turn.say("undo.impossible", skill=turn.skill_name(change.skill))
    result = await skill.undo(turn.call(request_from(turn.message), change.state))
    if result.write:
        turn.writes.append(result.write)
    return result.text
