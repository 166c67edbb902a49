"""Short answers that run nothing and teach nothing."""

from dataclasses import replace

from bot.turns.asking import ask_again
from bot.turns.feedback import count_against
from bot.turns.handing_off import release
from bot.turns.response import Response, Status
from bot.turns.turn import Turn
from learning.decisions import Decline, Remark
from learning.dialogue import CommandConfirmation, Confirmation, MissingValue
from learning.requests import Via

_QUESTION_STAYS = (Remark.NOT_OFFERED, Remark.NO_OTHERS, Remark.VALUE_NEEDED)


async def remark(turn: Turn, decision: Remark) -> Response:
    if decision is Remark.ATTACHMENT:
        return turn.answer(f"attachment.{turn.message.attachment}")
    text = turn.say(f"remark.{decision}")
    if decision in _QUESTION_STAYS:
        return replace(await ask_again(turn, text), via=Via.CHOICE)
    if decision is Remark.CANCELLED:
        return await cancel(turn)
    if decision is Remark.NO_REQUEST:
        return Response(text, via=Via.CORRECTION)
    return Response(text, Status.ERROR if decision is Remark.TOO_LONG else Status.ANSWERED)


async def cancel(turn: Turn) -> Response:
    wrote = False
    if isinstance(question := turn.conversation.question, Confirmation | MissingValue):
        await count_against(turn, question.request)
        release(turn, question.request)
        wrote = await turn.has_written(question.request)
    turn.ask(None)
    if isinstance(question, CommandConfirmation) and question.command == "keep":
        # The answer itself has gone out.
        return Response(turn.say("hand_off.not_saved", number=question.argument), via=Via.CHOICE)
    return Response(turn.say("tasks.cancelled" if wrote else "remark.cancelled"), via=Via.CHOICE)


def decline(turn: Turn, decision: Decline) -> Response:
    request = decision.request
    turn.take_up(request)
    text = turn.say(f"refusal.{decision.refusal}")
    return Response(text, via=request.reason.via, request=request.id)
