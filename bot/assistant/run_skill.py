"""Runs the skill that the router chose, stores what the sender taught, and words the reply."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from bot.assistant import journal
from bot.assistant.arguments import collect_arguments, preview
from bot.assistant.counters import FolderOutcome, count_outcome
from bot.assistant.feedback import keep_example
from bot.assistant.handoff.notify import hand_off, hold, release
from bot.assistant.questions import ask_confirmation, ask_value
from bot.assistant.response import Response, Status
from bot.assistant.teaching import learn, learn_asked_value
from bot.assistant.turn import Turn
from bot.assistant.undo import record_write, take_back
from learning.decisions import GUESSED, Objection, Run
from learning.dialogue import Confirmation
from learning.requests import Request, Via
from skills.core.call import Call
from skills.core.skill import Ask, Preview, Result, Risk, Skill
from skills.language.reply import Button, Text

log = logging.getLogger(__name__)

SKILL_SECONDS = 60
WORKFLOW_SECONDS = 120
_MODEL_CALLS = 6
"""A workflow's time limit allows at least this many model calls, however slow the model is."""


async def run(turn: Turn, decision: Run) -> Response:
    skill = turn.routing.registry[str(decision.request.skill)]
    async with _time_limit(turn, skill):
        request, obstacle = (
            (decision.request, None)
            if decision.confirmed
            else await collect_arguments(turn, skill, decision.request)
        )
        asks = isinstance(obstacle, Ask)
        if obstacle:
            response = await _respond(turn, _unless_refused(request, obstacle, decision), obstacle)
        else:
            response = await _run_or_confirm(turn, skill, request, decision)
    replaces = bool(decision.amends and skill.undo and request.ran)
    wrong_skill_note, first_stays = await _wrong_skill_note(turn, decision)
    note = Text()
    if replaces and response.status is Status.ERROR:
        note = turn.say("run.first_unchanged")
    elif decision.teaches:
        note = await learn(turn, request, decision.wrong_skill)
    elif decision.answered and not asks:
        note = await learn_asked_value(turn, request, skill, decision.answered)
    if first_stays and not response.question:
        take_back_first = Button(turn.say("button.undo_first").plain, Objection.UNDO.value)
        response = replace(response, buttons=(take_back_first,), question=GUESSED + request.id)
    return replace(
        response.framed(after=Text.join((wrong_skill_note, note))),
        via=decision.via,
        skill=skill.key,
        args=request.shown_args,
        request=request.id,
    )


@asynccontextmanager
async def _time_limit(turn: Turn, skill: Skill) -> AsyncIterator[None]:
    if not skill.is_workflow:
        async with asyncio.timeout(SKILL_SECONDS):
            yield
        return
    llm = turn.services.settings.llm
    seconds = max(WORKFLOW_SECONDS, _MODEL_CALLS * llm.timeout if llm else 0)
    turn.deadline.allow(seconds)
    # The deadline ends a workflow with a report. This timeout is the last resort, and leaves
    # room for an outside call's own limit.
    async with asyncio.timeout(seconds + 2 * SKILL_SECONDS):
        with turn.services.stops.running(turn.message, turn.deadline):
            yield


async def _run_or_confirm(turn: Turn, skill: Skill, request: Request, decision: Run) -> Response:
    """Run the skill, or ask for confirmation first if it destroys something."""
    confirmed = decision.confirmed
    if skill.risk is Risk.DESTROYS and confirmed is None:
        return await _respond(turn, request, await preview(turn, skill, request))
    call = turn.call(request, confirmed.state if confirmed else None)
    outcome = await (_run_outside(turn, skill, call) if skill.acts_outside else skill.run(call))
    request = turn.committed.noted_in(request)
    replaced: Text | str = ""
    if isinstance(outcome, Result):
        if not outcome.failed:
            replaced = await _replace_earlier_write(turn, skill, request)
        request = replace(request, ran=skill.key)
        record_write(turn, request, outcome, decision.amends)
        keep_example(turn, request)
    response = await _respond(turn, _unless_refused(request, outcome, decision), outcome)
    response = response.framed(before=replaced)
    is_guess = request.reason.via in (Via.LOCAL, Via.SIMILAR, Via.LLM) and confirmed is None
    if is_guess and not turn.guest and skill.undo and isinstance(outcome, Result) and outcome.write:
        buttons = tuple(Button(turn.say(f"button.{o}").plain, o.value) for o in Objection)
        return replace(response, buttons=buttons, question=GUESSED + request.id)
    return response


def _unless_refused(request: Request, outcome: Result | Preview | Ask, decision: Run) -> Request:
    """Return the request with its earlier arguments if the skill refused the new ones."""
    if decision.amends is not None and isinstance(outcome, Result) and outcome.failed:
        return replace(request, args=decision.amends)
    return request


async def _run_outside(turn: Turn, skill: Skill, call: Call) -> Result | Preview | Ask:
    """Run a skill with an outside effect at most once per message, even across a crash."""
    unknown = Result(turn.say("run.outcome_unknown", skill=turn.skill_name(skill.key)), failed=True)
    first_try = await journal.begin_effect(turn.services.database, turn.message, skill.key)
    turn.began_effect = True
    if not first_try:
        return unknown
    try:
        return await skill.run(call)
    except Exception:
        log.exception("The skill %s failed", skill.key)
        return unknown


async def _respond(turn: Turn, request: Request, outcome: Result | Preview | Ask) -> Response:
    if isinstance(outcome, Ask) and outcome.args:
        request = replace(request, args=dict(outcome.args))
    turn.take_up(request)
    if isinstance(outcome, Ask):
        if outcome.record:
            turn.writes.append(outcome.record)
        if outcome.hand_off:
            hold(turn, request.id, outcome.hand_off)
            turn.writes.append(lambda writer: count_outcome(writer, FolderOutcome.SUGGESTED))
        return turn.show(outcome.display, ask_value(turn, request, outcome))
    if isinstance(outcome, Preview):
        question = Confirmation(at=turn.message.at, request=request.id, state=outcome.state)
        return ask_confirmation(turn, question, outcome.text)
    if outcome.record:
        turn.writes.append(outcome.record)
    turn.notify(outcome.notifications)
    if outcome.sources and not outcome.hand_off:
        turn.writes.append(lambda writer: count_outcome(writer, FolderOutcome.ANSWERED))
    if outcome.settles:
        release(turn, request.id)
    passed_on = await hand_off(turn, outcome.hand_off, outcome.sources) if outcome.hand_off else ""
    response = Response(
        Text.join((outcome.text, passed_on)),
        Status.ERROR if outcome.failed else Status.DONE,
        sources=outcome.sources,
        file=outcome.file,
    )
    return turn.show(outcome.display, response)


async def _replace_earlier_write(turn: Turn, skill: Skill, request: Request) -> Text | str:
    """Undo this skill's earlier write for the request, and return the text that says so.

    A new value, or a correction back to the first skill, must not leave two results. While a
    question is open, or if the new value is refused, the earlier result stands.
    """
    if skill.undo is None or request.ran is None:
        return ""
    earlier = await journal.change_made_by(turn.services.database, request.id, skill.key)
    return await take_back(turn, earlier) if earlier else ""


async def _wrong_skill_note(turn: Turn, decision: Run) -> tuple[Text | str, bool]:
    """Return what became of the skill that ran by mistake, and whether it can be undone."""
    request = decision.request
    first = turn.routing.registry.get(request.ran)
    if first is None or decision.wrong_skill is None or first.key == request.skill:
        return "", False
    name = turn.skill_name(first.key)
    if first.risk is Risk.READS:
        return turn.say("run.first_only_read", skill=name), False
    if first.undo is None:
        return turn.say("run.first_is_final", skill=name), False
    change = await journal.change_made_by(turn.services.database, request.id, first.key)
    if change is None:
        return "", False
    turn.writes.append(lambda writer: journal.make_last(writer, change))
    return turn.say("run.first_stays", skill=name), True
