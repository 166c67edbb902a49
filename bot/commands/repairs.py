"""/reparaturen, /freigeben, /ablehnen and /zurueckrollen."""

import re

from bot.repairing import wording
from bot.turns.response import Response
from bot.turns.turn import Turn
from learning.decisions import Command
from learning.repair import deciding, memory
from learning.repair.deciding import Say
from skills.core.reply import Text

_MOST_SHOWN = 30
_NUMBER = re.compile(r"(?:Nr\.?\s*|No\.?\s*|#)?([0-9]{1,18})")


async def show(turn: Turn, command: Command) -> Response:
    services, usage = turn.services, turn.say("repair.usage")
    if not command.argument:
        listing = await wording.listing(turn.language, services.database, _MOST_SHOWN)
        return Response(Text.join((listing, usage)))
    if (patch := await _named(turn, command)) is None:
        return turn.answer("repair.unknown").framed(after=usage)
    details = await wording.details(turn.language, services.database, patch, services.workflows)
    return Response(details).framed(after=usage)


async def decide(turn: Turn, command: Command) -> Response:
    patch, say = await _named(turn, command), Say(command.name)
    if patch is None or (number := patch.number) is None:
        return turn.answer("repair.unknown").framed(after=turn.say("repair.usage"))
    if (decided := deciding.after(patch, say)) is None:
        return turn.answer("repair.not_now", line=wording.line(turn.language, patch))
    turn.writes.append(lambda writer: deciding.decide(writer, number, say))
    return Response(wording.line(turn.language, decided))


async def _named(turn: Turn, command: Command) -> memory.Patch | None:
    match = _NUMBER.fullmatch(command.argument.strip())
    return await memory.numbered(turn.services.database, int(match[1])) if match else None
