"""Running a skill, learning from the sender's pick, and saying both."""

import asyncio
from dataclasses import replace

from bot import changes
from bot.turns.asking import ask_confirmation, ask_value
from bot.turns.feedback import keep_example
from bot.turns.response import Response, Status
from bot.turns.turn import Turn
from bot.turns.undoing import record, take_back
from learning.decisions import Run, Teach
from learning.dialogue import Confirmation
from learning.requests import Request, Via
from skills.core.reply import Text
from skills.core.skill import Preview, Result, Risk, Skill
from skills.core.text import shorten

SKILL_SECONDS = 60


async def run(turn: Turn, decision: Run) -> Response:
    skill = turn.services.catalogue[str(decision.request.skill)]
    async with asyncio.timeout(SKILL_SECONDS):
        request = await _with_found_arguments(turn, skill, decision.request)
        replaced = await _replace_earlier_write(turn, skill, decision)
        response = await _advance(turn, skill, request, decision)
    first_action = await _first_action(turn, decision)
    note = _learn(turn, request, decision.wrong_skill) if decision.teaches else ""
    return replace(
        response.framed(before=replaced, after=Text.join((first_action, note))),
        via=decision.via,
        skill=skill.key,
        args=request.args,
        request=request.id,
    )


async def teach(turn: Turn, decision: Teach) -> Response:
    request = decision.request
    if skill := turn.services.catalogue.get(request.skill):
        request = await _with_found_arguments(turn, skill, request)
    turn.take_up(request)
    note = _learn(turn, request, decision.wrong_skill)
    return Response(note, via=Via.CHOICE, request=request.id)


async def _with_found_arguments(turn: Turn, skill: Skill, request: Request) -> Request:
    args = dict(request.args)
    for argument in skill.arguments:
        if argument.name not in args and argument.find:
            value = argument.parse(await argument.find(turn.call(request)))
            if value is not None:
                args[argument.name] = value
    return replace(request, args=args)


async def _advance(turn: Turn, skill: Skill, request: Request, decision: Run) -> Response:
    confirmed = decision.confirmed
    missing = [a.name for a in skill.arguments if a.required and a.name not in request.args]
    if missing:
        turn.take_up(request)
        return ask_value(turn, request, missing[0])
    outcome: Preview | Result
    if skill.risk is Risk.DESTROYS and confirmed is None:
        outcome = await _preview(turn, skill, request)
    else:
        outcome = await skill.run(turn.call(request, confirmed.state if confirmed else None))
        request = replace(request, ran=skill.key)
        record(turn, request, outcome, decision.amends)
        keep_example(turn, request)
    turn.take_up(request)
    if isinstance(outcome, Result):
        return Response(outcome.text, Status.DONE)
    question = Confirmation(at=turn.message.at, request=request.id, state=outcome.state)
    return ask_confirmation(turn, question, outcome.text)


async def _preview(turn: Turn, skill: Skill, request: Request) -> Preview | Result:
    if skill.preview:
        return await skill.preview(turn.call(request))
    values = (turn.say("run.argument", name=k, value=v) for k, v in request.args.items())
    heading = turn.say("run.preview", skill=turn.skill_name(skill.key))
    return Preview(Text.join((heading, Text.bullets(values))))


async def _replace_earlier_write(turn: Turn, skill: Skill, decision: Run) -> Text | str:
    """A new value, or a correction back to the first skill, must not leave two results."""
    if skill.undo is None or not (decision.amends or decision.wrong_skill):
        return ""
    earlier = await changes.made_by(turn.services.database, decision.request.id, skill.key)
    return await take_back(turn, earlier) if earlier else ""


async def _first_action(turn: Turn, decision: Run) -> Text | str:
    """What became of the skill that ran by mistake."""
    request = decision.request
    first = turn.services.catalogue.get(request.ran)
    if first is None or decision.wrong_skill is None or first.key == request.skill:
        return ""
    name = turn.skill_name(first.key)
    if first.risk is Risk.READS:
        return turn.say("run.first_only_read", skill=name)
    if first.undo is None:
        return turn.say("run.first_is_final", skill=name)
    change = await changes.made_by(turn.services.database, request.id, first.key)
    if change is None:
        return ""
    turn.writes.append(lambda writer: changes.make_last(writer, change))
    return turn.say("run.first_stays", skill=name)


def _learn(turn: Turn, request: Request, wrong_skill: str | None) -> Text:
    message, lessons = turn.message, turn.services.lessons
    turn.writes.append(
        lambda writer: lessons.teach(
            writer, message.chat, request, wrong_skill, message.at.timestamp()
        )
    )
    return turn.say(
        "note.skill" if request.skill else "note.none",
        text=shorten(request.text),
        skill=turn.skill_name(request.skill),
    ).italic()
