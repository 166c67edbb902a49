"""The admins' repair commands: /reparaturen, /vorfall, /freigeben, /ablehnen, /zurueckrollen."""

from bot.assistant.response import Response
from bot.assistant.turn import Turn
from bot.commands.handoff import number_alone
from bot.repair import messages
from learning.decisions import Command
from learning.repair import approval, incidents, patches
from learning.repair.approval import AdminDecision
from skills.language.reply import Text

_MOST_SHOWN = 30


async def show_patches(turn: Turn, command: Command) -> Response:
    services, usage = turn.services, turn.say("repair.usage")
    if not command.argument:
        listing = await messages.patch_list(
            turn.language, services.database, services.workflows, _MOST_SHOWN
        )
        return Response(Text.join((listing, usage)))
    if (patch := await patches.numbered(services.database, number_alone(command))) is None:
        return _unknown(turn, command)
    details = await messages.patch_details(
        turn.language, services.database, patch, services.workflows
    )
    return Response(details).framed(after=usage)


async def show_incident(turn: Turn, command: Command) -> Response:
    incident = await incidents.numbered(turn.services.database, number_alone(command))
    if incident is None:
        return _unknown(turn, command)
    return Response(messages.incident_outcome(turn.language, incident, incident.report))


async def decide(turn: Turn, command: Command) -> Response:
    number, decision = number_alone(command), AdminDecision(command.name)
    patch = await patches.numbered(turn.services.database, number)
    if patch is None or number is None:
        return _unknown(turn, command)
    if (decided := approval.after(patch, decision)) is None:
        names = turn.language.data["commands"]
        possible = (names[one]["names"][0] for one in approval.possible(patch))
        others = Text.join(
            (turn.say("repair.command", name=n, number=number) for n in possible), ", "
        )
        line = messages.patch_line(turn.language, patch)
        return turn.answer("repair.not_now", line=line, commands=others or "–")
    turn.writes.append(lambda writer: approval.decide(writer, number, decision))
    return Response(messages.patch_line(turn.language, decided))


def _unknown(turn: Turn, command: Command) -> Response:
    unknown = turn.say("repair.unknown") if command.argument else ""
    return Response(Text.join((unknown, turn.say("repair.usage"))))
