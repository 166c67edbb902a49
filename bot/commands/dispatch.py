"""Which function serves a command, and who may use it."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from bot.commands import (
    admitting,
    explaining,
    forgetting,
    general,
    listing,
    open_questions,
    pointing,
    privacy,
    repairs,
    statistics,
    time_zone,
    weak_examples,
)
from bot.turns.response import Response
from bot.turns.turn import Turn
from bot.turns.undoing import undo
from learning.decisions import Command
from learning.requests import Via
from skills.core.language import LANGUAGES, language

_HANDLERS: dict[str, Callable[[Turn, Command], Awaitable[Response]]] = {
    "help": general.show_help,
    "teach": general.teach_phrase,
    "language": general.choose_language,
    "timezone": time_zone.choose_zone,
    "learned": listing.learned,
    "more": listing.more,
    "forget": forgetting.forget,
    forgetting.FORGET_ALL: forgetting.forget_all,
    "restore": forgetting.restore,
    "why": explaining.why,
    "examples": weak_examples.switch,
    "undo": undo,
    "statistics": statistics.statistics,
    "export": privacy.export,
    "erase": privacy.erase,
    "pair": admitting.pair,
    "access": admitting.show,
    "allow": admitting.allow,
    "block": admitting.block,
    "invite": admitting.invite,
    "open": open_questions.show,
    "answer": open_questions.answer,
    "keep": open_questions.keep,
    "dismiss": open_questions.dismiss,
    "source": pointing.point,
    "repairs": repairs.show,
    "incident": repairs.show_incident,
    "approve": repairs.decide,
    "reject": repairs.decide,
    "rollback": repairs.decide,
}
_FOR_ADMINS = (
    *("restore", "statistics", "access", "invite", "open", "answer", "keep", "dismiss", "source"),
    *("repairs", "incident", "approve", "reject", "rollback"),
)
_FOR_GUESTS = ("language", "export", "erase", "pair")


async def obey(turn: Turn, command: Command) -> Response:
    if turn.guest and command.name not in _FOR_GUESTS:
        return turn.answer("knowledge.guest_help")
    if command.name in _FOR_ADMINS and not turn.may_administer:
        return turn.answer("access.admins_only")
    if command.confirmed:
        turn.ask(None)
    response = await _HANDLERS[command.name](turn, command)
    return replace(response, via=Via.CHOICE) if command.confirmed else response


def menus() -> dict[str, list[tuple[str, str]]]:
    """Each language's commands for everyone, with their descriptions."""
    return {
        code: [
            (entry["names"][0], entry["description"])
            for entry in language(code).catalogue["commands"].values()
            if "description" in entry
        ]
        for code in LANGUAGES
    }
