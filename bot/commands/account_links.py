"""/verbinden and /trennen: makes two accounts one person, and two again.

One account asks for a code, the other sends it (see `Admission`), and the first confirms.
"""

from datetime import timedelta

from bot.assistant.questions import ask_confirmation
from bot.assistant.response import Notice, Response, Status
from bot.assistant.turn import Turn
from bot.people import codes, merging, profiles
from learning.decisions import Command
from learning.dialogue import CommandConfirmation
from skills.core.message import Address
from skills.core.storage import Writer

CODE_MINUTES = 10


async def link(turn: Turn, command: Command) -> Response:
    message, account = turn.message, turn.message.origin.sender
    if message.group or message.anonymous:
        return turn.answer("privacy.in_private")
    if other := _other_account(turn):
        return turn.answer("link.already", other=other)
    if command.confirmed:
        return await _link_with(turn, command.argument)
    code, until = codes.new_code(), message.arrived + timedelta(minutes=CODE_MINUTES)
    turn.writes.append(lambda writer: codes.save_for_link(writer, code, account, until))
    return turn.answer("link.code", code=code, minutes=CODE_MINUTES)


async def unlink(turn: Turn, command: Command) -> Response:
    message, services = turn.message, turn.services
    if message.group:
        return turn.answer("privacy.in_private")
    if (account := _other_account(turn)) is None:
        return turn.answer("link.none")
    if not command.confirmed:
        question = CommandConfirmation(at=message.at, command="unlink", argument="")
        return ask_confirmation(turn, question, turn.say("link.end", other=account))
    keeper, other = message.origin, services.links.address(account, message.chat, [account])
    turn.writes.append(
        lambda writer: merging.unlink(writer, services.tables, message.sender, keeper, other)
    )
    _prepare_change(turn, message.sender)
    text = turn.say("link.ended_there", other=keeper.sender)
    is_told = services.access.allows(other.sender, other.chat)
    notices = (Notice(other.chat, text, account),) if is_told else ()
    return Response(turn.say("link.ended", other=account), notices=notices)


async def _link_with(turn: Turn, account: str) -> Response:
    services, own = turn.services, turn.message.origin
    chat = (await profiles.load(services.database, account)).private_chat
    if not (chat and services.access.is_member(account, chat)) or services.links.is_linked(account):
        return Response(turn.say("link.gone", other=account), Status.ERROR)

    async def write(writer: Writer) -> None:
        await merging.link(writer, services.tables, own, Address(account, chat))
        await services.lessons.settle_rivals(writer, own.sender)

    turn.writes.append(write)
    _prepare_change(turn, account)
    notice = Notice(chat, turn.say("link.made", other=own.sender), account)
    return Response(turn.say("link.made", other=account), notices=(notice,))


def _other_account(turn: Turn) -> str | None:
    own = turn.message.origin.sender
    return next((one for one in turn.services.links.accounts_of(own) if one != own), None)


def _prepare_change(turn: Turn, former_id: str) -> None:
    turn.changes_access = True
    # The change sets the private chat, which the commit must then leave alone.
    turn.known_chat = turn.message.chat
    turn.services.learner.forget(former_id)
