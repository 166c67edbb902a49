"""Feedback for the learner: whether the guess behind a request was right or wrong."""

from bot.assistant.turn import Turn
from learning.decisions import Decision, Decline, Offer, Run, Teach
from learning.requests import Ground, Request, Via
from learning.similarity import examples, guesses
from learning.similarity.examples import Origin

_ORIGINS = {
    Ground.MODEL: Origin.MODEL,
    Ground.SIMILAR: Origin.GUESS,
    Ground.FRAME: Origin.GUESS,
    Ground.RECOGNISED: Origin.GUESS,
}
# What the base model gets right needs no example, but what it gets wrong is remembered.
_GUESSED = {*_ORIGINS, Ground.BASE}


def record_decision(turn: Turn, decision: Decision) -> None:
    """Record the outcome of the request's guess. A correction also withdraws its weak example."""
    if not isinstance(decision, Run | Teach | Offer | Decline):
        return
    request = decision.request
    _record_guess(turn, request, request.skill if isinstance(decision, Run | Teach) else None)
    if isinstance(decision, Run | Offer) and decision.via is Via.CORRECTION:
        turn.writes.append(lambda writer: examples.withdraw(writer, request))
        if isinstance(decision, Offer):
            _keep_doubt(turn, request)


def keep_example(turn: Turn, request: Request) -> None:
    """Keep a guessed request that ran as a weak example, until somebody objects."""
    if turn.keeps_examples and (origin := _ORIGINS.get(request.reason.ground)):
        turn.writes.append(lambda writer: examples.keep(writer, turn.message.chat, request, origin))


async def count_against(turn: Turn, request_id: str, skill: str | None = None) -> None:
    """Record a guess as wrong after an undo or a declined question. The right skill is unknown."""
    request = await turn.own_request(request_id)
    if request and request.reason.ground in _GUESSED and skill in (None, request.skill):
        _record_guess(turn, request, None)
        _keep_doubt(turn, request)


def _keep_doubt(turn: Turn, request: Request) -> None:
    if turn.keeps_examples and request.reason.ground in _GUESSED:
        chat = turn.message.chat
        turn.writes.append(lambda writer: examples.keep(writer, chat, request, Origin.DOUBT))


def _record_guess(turn: Turn, request: Request, meant: str | None) -> None:
    turn.writes.append(lambda writer: guesses.settle(writer, request, meant))
