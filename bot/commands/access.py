"""The commands that manage access: /zugang, /erlauben, /sperren, /einladen and /koppeln."""

import re
from datetime import timedelta

from bot.assistant.response import Response
from bot.assistant.turn import Turn
from bot.people import codes
from bot.people.access import AccessRole, grant
from learning.decisions import Command
from skills.core.message import SHARED_IDS
from skills.core.storage import Writer
from skills.language.reply import Text
from skills.language.times.format import spell
from skills.language.words import fold

INVITATION_LIFETIME = timedelta(days=1)

_IDS = {
    "telegram": re.compile(r"(?:telegram:)?(-?[1-9][0-9]{0,18})"),
    "matrix": re.compile(r"(?:matrix:)?(@[^\s:*]+:[^\s*]+|![^\s*]+)"),
}
_LONGEST_ID = 260


async def show_access(turn: Turn, _: Command) -> Response:
    access, say = turn.services.access, turn.say
    configured = dict.fromkeys(access.guests, AccessRole.GUEST)
    configured |= dict.fromkeys(access.configured_allow, AccessRole.ALLOWED)
    configured |= dict.fromkeys(access.staff, AccessRole.STAFF)
    fixed = dict.fromkeys(access.configured_admins, AccessRole.ADMIN)
    lines = [
        say(
            "admit.line" if who in access.granted and who not in fixed else "admit.configured_line",
            who=who,
            role=say(f"role.{role}"),
        )
        for who, role in (configured | access.granted | fixed).items()
    ]
    return Response(Text.join((Text.bullets(lines), say("admit.usage"))))


async def allow(turn: Turn, command: Command) -> Response:
    return _set_role(turn, command, AccessRole.ALLOWED)


async def block(turn: Turn, command: Command) -> Response:
    return _set_role(turn, command, AccessRole.BLOCKED)


async def invite(turn: Turn, command: Command) -> Response:
    if fold(command.argument) not in ("", "admin"):
        return turn.answer("admit.usage")
    code, role = codes.new_code(), AccessRole.ADMIN if command.argument else AccessRole.ALLOWED
    issuer, until = turn.message.origin.sender, turn.message.arrived + INVITATION_LIFETIME
    turn.writes.append(
        lambda writer: codes.save(
            writer, code, role, issuer=issuer, until=until, for_strangers=True
        )
    )
    turn.changes_access = True
    when = spell(until.astimezone(turn.zone), turn.language)
    return turn.answer("admit.invitation", code=code, role=turn.say(f"role.{role}"), when=when)


async def pair(turn: Turn, _: Command) -> Response:
    """Explain how to use a code. One sent in a private chat is redeemed before it gets here."""
    return turn.answer("code.usage")


def _set_role(turn: Turn, command: Command, role: AccessRole) -> Response:
    message, access = turn.message.as_written, turn.services.access
    # In a group, this is how an admin lets that very group in or out.
    if message.anonymous or message.sender not in access.admins:
        return turn.answer("access.admins_only")
    here = message.chat if message.group and not (command.argument or message.quoted) else None
    who = here or id_in(command.argument, message.channel)
    if who is None:
        return turn.answer("admit.usage")
    if who in SHARED_IDS:
        return turn.answer("admit.shared_id", who=who)
    if who in access.configured_admins or who == message.sender:
        return turn.answer("admit.fixed", who=who)
    if role is AccessRole.ALLOWED and who in access.admins:
        return turn.answer("admit.is_admin", who=who)

    async def write(writer: Writer) -> None:
        await grant(writer, who, role)
        if role is AccessRole.BLOCKED:
            await codes.withdraw(writer, issuer=who)

    turn.writes.append(write)
    turn.changes_access = True
    return turn.answer(f"admit.{role}", who=who)


def id_in(text: str, channel: str) -> str | None:
    text = text.strip()
    if len(text) > _LONGEST_ID:
        return None
    for messenger, shape in _IDS.items():
        if match := shape.fullmatch(text):
            return f"{messenger}:{match[1]}"
    # In the terminal, people are whatever a script calls them.
    name = re.fullmatch(rf"(?:{re.escape(channel)}:)?([^\s*:]+)", text)
    return f"{channel}:{name[1]}" if name and channel not in _IDS else None
