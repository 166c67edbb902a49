"""The table of all chat commands, with each one's handler and who may use it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from bot.assistant import guests
from bot.assistant.documents import ADD_DOCUMENT, IMPORT_CALENDAR
from bot.assistant.response import Response
from bot.assistant.teaching import accept_suggestion
from bot.assistant.turn import Turn
from bot.assistant.undo import undo
from bot.commands import access, account_links, general, handoff, lessons, privacy, repair, sharing
from bot.commands.calendar_import import import_calendar
from bot.commands.documents import add_document
from learning.decisions import Command
from learning.requests import Via
from skills.language.locale import LANGUAGES, guest_locale
from skills.language.words import shorten


class Audience(Enum):
    """Who may use a command."""

    EVERYONE = auto()
    """Members and guests."""
    MEMBERS = auto()
    STAFF = auto()
    """Admins and staff, in a private chat only."""
    ADMINS = auto()
    """Admins, in a private chat only."""


@dataclass(frozen=True, slots=True)
class ChatCommand:
    """A command's handler, and who may use it."""

    handler: Callable[[Turn, Command], Awaitable[Response]]
    audience: Audience = Audience.MEMBERS
    takes_argument: bool = True
    """If not, the reply says that the argument was not used."""


# Each key has its typed names under `[commands]` in the locale files.
COMMANDS = {
    "help": ChatCommand(general.show_help, takes_argument=False),
    "teach": ChatCommand(general.teach_phrase),
    "language": ChatCommand(general.choose_language, Audience.EVERYONE),
    "timezone": ChatCommand(general.choose_zone),
    "speak": ChatCommand(general.switch_speech),
    ADD_DOCUMENT: ChatCommand(add_document, Audience.ADMINS),
    IMPORT_CALENDAR: ChatCommand(import_calendar),
    "learned": ChatCommand(lessons.list_lessons),
    "more": ChatCommand(lessons.list_more, takes_argument=False),
    "forget": ChatCommand(lessons.forget),
    lessons.FORGET_ALL: ChatCommand(lessons.forget_all),
    "restore": ChatCommand(lessons.restore, Audience.ADMINS),
    "share": ChatCommand(sharing.share),
    "remember": ChatCommand(accept_suggestion),
    "why": ChatCommand(general.why, takes_argument=False),
    "examples": ChatCommand(lessons.switch_examples),
    "undo": ChatCommand(undo),
    "statistics": ChatCommand(general.statistics, Audience.ADMINS, takes_argument=False),
    "export": ChatCommand(privacy.export, Audience.EVERYONE),
    "erase": ChatCommand(privacy.erase, Audience.EVERYONE),
    "pair": ChatCommand(access.pair, Audience.EVERYONE),
    "link": ChatCommand(account_links.link),
    "unlink": ChatCommand(account_links.unlink, takes_argument=False),
    "access": ChatCommand(access.show_access, Audience.ADMINS, takes_argument=False),
    "allow": ChatCommand(access.allow),
    "block": ChatCommand(access.block),
    "invite": ChatCommand(access.invite, Audience.ADMINS),
    "open": ChatCommand(handoff.show_open, Audience.STAFF, takes_argument=False),
    "answer": ChatCommand(handoff.answer, Audience.STAFF),
    "end": ChatCommand(handoff.end_live_chat, Audience.EVERYONE),
    "keep": ChatCommand(handoff.keep, Audience.ADMINS),
    "dismiss": ChatCommand(handoff.dismiss, Audience.STAFF),
    "source": ChatCommand(handoff.answer_from_source, Audience.ADMINS),
    "repairs": ChatCommand(repair.show_patches, Audience.ADMINS),
    "incident": ChatCommand(repair.show_incident, Audience.ADMINS),
    "approve": ChatCommand(repair.decide, Audience.ADMINS),
    "reject": ChatCommand(repair.decide, Audience.ADMINS),
    "rollback": ChatCommand(repair.decide, Audience.ADMINS),
}


async def run_command(turn: Turn, command: Command) -> Response:
    declared = COMMANDS[command.name]
    if turn.guest and declared.audience is not Audience.EVERYONE:
        return guests.introduction(turn)
    permitted = {Audience.ADMINS: turn.may_administer, Audience.STAFF: turn.may_answer}
    if not permitted.get(declared.audience, True):
        return turn.answer("access.admins_only")
    if command.confirmed:
        turn.ask(None)
    response = await declared.handler(turn, command)
    if command.argument and not declared.takes_argument:
        unused = turn.say("remark.unused_argument", text=shorten(command.argument))
        response = response.framed(after=unused.italic())
    return replace(response, via=Via.CHOICE) if command.confirmed else response


def menus(*, formal: bool = False) -> dict[str, list[tuple[str, str]]]:
    """Return the names and descriptions for the messenger's command menu, by language."""
    return {
        code: [
            (entry["names"][0], entry["description"])
            for entry in guest_locale(code, formal=formal).data["commands"].values()
            if "description" in entry
        ]
        for code in LANGUAGES
    }
