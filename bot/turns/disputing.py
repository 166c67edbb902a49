""" "das stimmt nicht" files an incident. What the sender holds to be true is for admins to read."""

from bot.turns.handing_off import hand_off
from bot.turns.response import Response
from bot.turns.turn import Turn
from learning.decisions import Remark, Run
from learning.repair import incidents
from learning.repair.incidents import Cause, Incident
from learning.requests import Via
from learning.router import Routed
from skills.core.reply import Text
from skills.workflows.traces import THEN


async def with_dispute(turn: Turn, routed: Routed, response: Response) -> Response:
    run, decision = routed.disputes, routed.decision
    if run is None or (isinstance(decision, Run) and decision.via is Via.CORRECTION):
        return response
    is_known = run.trace.handed_off or await incidents.is_disputed(turn.services.database, run)
    turn.writes.append(
        lambda writer: incidents.file(writer, Incident(run=run, cause=Cause.DISPUTED))
    )
    if decision not in (Remark.DISPUTED, Remark.NO_OTHERS):
        # The message may have been meant for another skill, and then is nothing for the admins.
        return response.framed(before=turn.say("repair.noted"))
    says_more = decision is Remark.DISPUTED
    question = f"{run.trace.as_asked}{THEN}{turn.message.text}" if says_more else run.trace.as_asked
    is_news = says_more or not is_known
    passed_on = await hand_off(turn, question, disputed=bool(run.trace.sources)) if is_news else ""
    return Response(Text.join((turn.say("remark.disputed"), passed_on)), via=Via.CORRECTION)
