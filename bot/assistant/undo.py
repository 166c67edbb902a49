"""Undo: records each write of a skill, and takes the last one back on request."""

from dataclasses import replace

from bot.assistant import journal
from bot.assistant.feedback import count_against
from bot.assistant.journal import UndoEntry
from bot.assistant.response import Response, Status
from bot.assistant.turn import Turn
from learning.decisions import Command
from learning.dialogue import MissingValue
from learning.requests import Request, request_from
from skills.core.call import Value
from skills.core.skill import Result, Risk
from skills.core.storage import Writer
from skills.language.reply import Text


async def undo(turn: Turn, command: Command) -> Response:
    if command.argument:
        return turn.answer("undo.usage")
    change = await journal.last_change(turn.services.database, turn.message, command.request)
    if change is None:
        return turn.answer("undo.already" if command.request else "undo.nothing")
    if isinstance(turn.conversation.question, MissingValue):
        # It would take the next message for its value.
        turn.ask(None)
    request, earlier = await _with_earlier_value(turn, change) or (None, None)
    if earlier and earlier.failed:
        return Response(Text.join((earlier.text, turn.say("run.first_unchanged"))), Status.ERROR)
    await count_against(turn, change.request, change.skill)
    response = Response(await take_back(turn, change))
    if request is None or earlier is None:
        return response
    record_write(turn, request, earlier)
    turn.take_up(request)
    return response.framed(after=earlier.text)


def record_write(
    turn: Turn, request: Request, result: Result, amends: dict[str, Value] | None = None
) -> None:
    """Queue the result's write, together with what it takes to undo it."""
    # An outside effect counts too, or "rückgängig" would reach past it to something older.
    if result.write is None and not turn.began_effect:
        return

    async def write_and_remember(writer: Writer) -> None:
        state = await result.write(writer) if result.write else None
        await journal.record_change(writer, turn.message.chat, request, state, amends)

    turn.writes.append(write_and_remember)


async def take_back(turn: Turn, change: UndoEntry) -> Text:
    """Queue the undo of a change, and return the text that says what was undone."""
    # Dropped even if it cannot be undone, or it would block undoing earlier ones for ever.
    turn.writes.append(lambda writer: journal.drop_change(writer, change))
    skill = turn.routing.registry.get(change.skill)
    if skill is None or skill.undo is None:
        return turn.say("undo.impossible", skill=turn.skill_name(change.skill))
    result = await skill.undo(turn.call(request_from(turn.message), change.state))
    if result.write:
        turn.writes.append(result.write)
    return result.text


async def _with_earlier_value(turn: Turn, change: UndoEntry) -> tuple[Request, Result] | None:
    """If the change replaced an earlier value, run the skill again with that value."""
    skill = turn.routing.registry.get(change.skill)
    request = await turn.own_request(change.request) if change.amends else None
    if not (change.amends and request and skill and skill.undo and skill.risk is Risk.WRITES):
        return None
    request = replace(request, skill=skill.key, args=change.amends)
    result = await skill.run(turn.call(request))
    return (request, result) if isinstance(result, Result) else None
