"""Every chat command, with its handler and who may use it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from bot.assistant.response import Response
from bot.assistant.turn import Turn
from bot.assistant.undo import undo
from bot.commands import access, general, handoff, lessons, privacy, repair
from learning.decisions import Command
from learning.requests import Via
from skills.language.locale import LANGUAGES, load_locale


class Audience(Enum):
    EVERYONE = auto()
    """Guests too."""
    MEMBERS = auto()
    ADMINS = auto()
    """In a private chat only."""


@dataclass(frozen=True, slots=True)
class ChatCommand:
    handler: Callable[[Turn, Command], Awaitable[Response]]
    audience: Audience = Audience.MEMBERS


# Each key has its typed names under `[commands]` in the locale files.
COMMANDS = {
    "help": ChatCommand(general.show_help),
    "teach": ChatCommand(general.teach_phrase),
    "language": ChatCommand(general.choose_language, Audience.EVERYONE),
    "timezone": ChatCommand(general.choose_zone),
    "learned": ChatCommand(lessons.learned),
    "more": ChatCommand(lessons.more),
    "forget": ChatCommand(lessons.forget),
    lessons.FORGET_ALL: ChatCommand(lessons.forget_all),
    "restore": ChatCommand(lessons.restore, Audience.ADMINS),
    "why": ChatCommand(general.why),
    "examples": ChatCommand(lessons.switch_examples),
    "undo": ChatCommand(undo),
    "statistics": ChatCommand(general.statistics, Audience.ADMINS),
    "export": ChatCommand(privacy.export, Audience.EVERYONE),
    "erase": ChatCommand(privacy.erase, Audience.EVERYONE),
    "pair": ChatCommand(access.pair, Audience.EVERYONE),
    "access": ChatCommand(access.show, Audience.ADMINS),
    "allow": ChatCommand(access.allow),
    "block": ChatCommand(access.block),
    "invite": ChatCommand(access.invite, Audience.ADMINS),
    "open": ChatCommand(handoff.show, Audience.ADMINS),
    "answer": ChatCommand(handoff.answer, Audience.ADMINS),
    "keep": ChatCommand(handoff.keep, Audience.ADMINS),
    "dismiss": ChatCommand(handoff.dismiss, Audience.ADMINS),
    "source": ChatCommand(handoff.point, Audience.ADMINS),
    "repairs": ChatCommand(repair.show, Audience.ADMINS),
    "incident": ChatCommand(repair.show_incident, Audience.ADMINS),
    "approve": ChatCommand(repair.decide, Audience.ADMINS),
    "reject": ChatCommand(repair.decide, Audience.ADMINS),
    "rollback": ChatCommand(repair.decide, Audience.ADMINS),
}


async def run_command(turn: Turn, command: Command) -> Response:
    declared = COMMANDS[command.name]
    if turn.guest and declared.audience is not Audience.EVERYONE:
        return turn.answer("knowledge.guest_help")
    if declared.audience is Audience.ADMINS and not turn.may_administer:
        return turn.answer("access.admins_only")
    if command.confirmed:
        turn.ask(None)
    response = await declared.handler(turn, command)
    return replace(response, via=Via.CHOICE) if command.confirmed else response


def menus() -> dict[str, list[tuple[str, str]]]:
    """Each language's commands for everyone, with their descriptions."""
    return {
        code: [
            (entry["names"][0], entry["description"])
            for entry in load_locale(code).data["commands"].values()
            if "description" in entry
        ]
        for code in LANGUAGES
    }
