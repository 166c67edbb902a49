"""/quelle: an admin shows where the folder answers an open question."""

from functools import partial

from bot.commands.open_questions import ask_to_send, number_and_text, open_askers, send_answer
from bot.hand_offs import Asked
from bot.turns.response import Response
from bot.turns.turn import Turn
from learning.decisions import Command
from learning.repair import incidents
from learning.repair.cases import claim_in
from learning.repair.incidents import Cause, Incident
from skills.core.reply import Text
from skills.workflows import traces, wording
from skills.workflows.traces import Stored


async def point(turn: Turn, command: Command) -> Response:
    number, words = number_and_text(command)
    folder = turn.services.knowledge
    if number is None or not words or folder is None:
        return turn.answer("hand_off.usage")
    if not (asked := await open_askers(turn, number)):
        return turn.answer("hand_off.not_open", number=number)
    runs = [run for one in asked if (run := await _run_of(turn, one))]
    public = turn.services.settings.knowledge.public or ""
    within = public if asked[0].guest else next((run.trace.within for run in runs), "")
    finding = await folder.look_up(words, within=within)
    if (claim := claim_in(finding)) is None:
        found = wording.answer(finding, "", turn.language) if finding.matches else ""
        return Response(Text.join((found, turn.say("hand_off.no_source", number=number))))
    text = wording.answer(finding, "", turn.language).plain
    if not command.confirmed:
        return ask_to_send(turn, command, asked, text)
    send_answer(turn, number, text)
    # One for each workflow: they all ask the same.
    for run in {run.trace.workflow: run for run in runs}.values():
        incident = Incident(run=run, cause=Cause.POINTED, claim=claim, vouched=True)
        turn.writes.append(partial(incidents.file, incident=incident))
    return turn.answer("hand_off.pointed")


async def _run_of(turn: Turn, asked: Asked) -> Stored | None:
    run = await traces.asking(turn.services.database, asked.sender, asked.chat, asked.question)
    return None if run is None or run.trace.escalated_by else run
