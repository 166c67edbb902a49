"""Collects a skill's arguments and builds its preview, for requests and tool calls alike."""

from dataclasses import replace

from bot.assistant.turn import Turn
from learning.requests import Request
from skills.core.scheduling import give_way
from skills.core.skill import Ask, Preview, Result, Skill
from skills.language.reply import Text
from skills.language.words import LONGEST_SENTENCE, is_overlong


async def collect_arguments(
    turn: Turn, skill: Skill, request: Request
) -> tuple[Request, Ask | Result | None]:
    """Return the request with every argument found, and the question or result that blocks it."""
    if is_overlong(request.text) and not skill.takes_long_text:
        return request, Result(turn.say("workflow.too_long", most=LONGEST_SENTENCE), failed=True)
    args = dict(request.args)
    for argument in skill.arguments:
        await give_way(request.text)
        if argument.name not in args and argument.find:
            value = argument.parse(await argument.find(turn.call(request)))
            if value is not None:
                args[argument.name] = value
    request = replace(request, args=args)
    outcome = await skill.understand(turn.call(request)) if skill.understand else args
    if isinstance(outcome, Result):
        return request, outcome
    if isinstance(outcome, Ask):
        return replace(request, args=dict(outcome.args)), outcome
    missing = (a.name for a in skill.arguments if a.required and a.name not in outcome)
    return replace(request, args=dict(outcome)), next((Ask(Text(), m) for m in missing), None)


async def preview(turn: Turn, skill: Skill, request: Request) -> Preview | Result:
    """Return the skill's own preview, or else a list of the request's arguments."""
    if skill.preview:
        return await skill.preview(turn.call(request))
    values = (turn.say("run.argument", name=k, value=v) for k, v in request.args.items())
    heading = turn.say("run.preview", skill=turn.skill_name(skill.key))
    return Preview(Text.join((heading, Text.bullets(values))))
