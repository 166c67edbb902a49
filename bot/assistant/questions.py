"""Responses that run no skill: the bot's questions, short remarks, cancelling and declining.

A question is a choice of skills, a missing value or a confirmation.
"""

from collections.abc import Sequence
from dataclasses import replace

from bot.assistant.feedback import count_against
from bot.assistant.handoff.notify import release
from bot.assistant.response import Response, Status
from bot.assistant.turn import Turn
from learning.decisions import Decline, Occasion, Offer, Remark
from learning.dialogue import Choice, CommandConfirmation, Confirmation, MissingValue, Suggestion
from learning.requests import Request, Via
from learning.utterances import Answer
from skills.core.skill import Ask
from skills.language.locale import Locale
from skills.language.reply import Button, Text
from skills.language.words import is_overlong, shorten

_MOST_ACTIONS = 4
"""A longer menu shows what the bot can do, and so only names the skills."""
_LONGEST_ACTION = 120
_QUESTION_STAYS = (Remark.NOT_OFFERED, Remark.NO_OTHERS, Remark.VALUE_NEEDED)


async def offer(turn: Turn, decision: Offer) -> Response:
    """Ask the sender to choose among the offered skills."""
    choice = Choice(
        at=turn.message.at,
        request=decision.request.id,
        skills=tuple(skill.key for skill in decision.skills),
        seen=decision.seen,
        teach_only=decision.teach_only,
    )
    turn.take_up(decision.request)
    turn.ask(choice)
    opening = turn.say(f"offer.{decision.occasion}", text=shorten(decision.request.text))
    if decision.unclear:
        unclear = turn.say("unlearned.not_understood", text=shorten(decision.unclear))
        opening = Text.join((unclear, opening))
    hint = "offer.hint" if decision.occasion is Occasion.UNSURE else "offer.short_hint"
    return replace(await _choices(turn, choice, decision.request, opening, hint), via=decision.via)


def ask_value(turn: Turn, request: Request, ask: Ask) -> Response:
    question = MissingValue(
        at=turn.message.at,
        request=request.id,
        argument=ask.argument,
        wording=ask.text.plain,
        shorthands=dict(ask.shorthands),
    )
    turn.ask(question)
    response = _value_question(turn, question, request)
    return replace(response, text=ask.text or response.text, buttons=ask.buttons)


def ask_confirmation(
    turn: Turn, question: Confirmation | CommandConfirmation, preview: Text
) -> Response:
    turn.ask(question)
    closing = turn.say("run.confirm_in_group" if turn.message.group else "run.confirm")
    return Response(
        Text.join((preview, closing)),
        Status.CONFIRM,
        buttons=confirmation_buttons(turn.language),
        question=question.id,
    )


def confirmation_buttons(language: Locale) -> tuple[Button, ...]:
    return _buttons(language, (Answer.YES, Answer.NO))


async def ask_again(turn: Turn, remark: Text) -> Response:
    """Repeat the open choice or value question, after a message that did not answer it."""
    match turn.conversation.open_question(turn.message):
        case Choice() as choice if request := await turn.own_request(choice.request):
            return await _choices(turn, choice, request, remark, "offer.short_hint")
        case MissingValue() as question if request := await turn.own_request(question.request):
            return _value_question(turn, question, request).framed(before=remark)
    return Response(remark)


async def remark(turn: Turn, decision: Remark) -> Response:
    """Answer a message that runs nothing and teaches nothing, such as thanks."""
    if decision is Remark.ATTACHMENT:
        return turn.answer(f"attachment.{turn.message.attachment}")
    text = turn.say(f"remark.{decision}")
    if isinstance(turn.conversation.question, Suggestion):
        turn.ask(None)
    if decision is Remark.SPOKEN_YES and (question := turn.conversation.question):
        buttons = _buttons(turn.language, (Answer.YES, Answer.NO))
        return Response(text, Status.CONFIRM, Via.CHOICE, buttons=buttons, question=question.id)
    if decision in _QUESTION_STAYS:
        return replace(await ask_again(turn, text), via=Via.CHOICE)
    if decision is Remark.CANCELLED:
        return await cancel(turn)
    if decision is Remark.NO_REQUEST:
        return Response(text, via=Via.CORRECTION)
    return Response(text, Status.ERROR if decision is Remark.TOO_LONG else Status.ANSWERED)


async def cancel(turn: Turn) -> Response:
    """Close the open question without acting on it."""
    wrote = False
    if isinstance(question := turn.conversation.question, Confirmation | MissingValue):
        await count_against(turn, question.request)
        release(turn, question.request)
        wrote = await turn.has_written(question.request)
    turn.ask(None)
    if isinstance(question, CommandConfirmation) and question.command == "keep":
        # The admin's answer has been sent already. Only saving it is cancelled.
        return Response(turn.say("hand_off.not_saved", number=question.argument), via=Via.CHOICE)
    return Response(turn.say("tasks.cancelled" if wrote else "remark.cancelled"), via=Via.CHOICE)


def decline(turn: Turn, decision: Decline) -> Response:
    request = decision.request
    turn.take_up(request)
    text = turn.say(f"refusal.{decision.refusal}")
    return Response(text, via=request.reason.via, request=request.id)


async def _choices(
    turn: Turn, choice: Choice, request: Request, opening: Text, hint: str
) -> Response:
    labels = {key: turn.skill_name(key) for key in choice.skills}
    actions = dict(labels)
    if not choice.teach_only and len(labels) <= _MOST_ACTIONS:
        actions = {key: await _action(turn, key, request) or name for key, name in labels.items()}
    numbered = list(enumerate(actions.values(), 1))
    lines = [turn.say("offer.line", number=number, name=name) for number, name in numbered]
    picks = (Button(line.plain, str(n)) for (n, _), line in zip(numbered, lines, strict=True))
    return Response(
        Text.join((opening, *lines, turn.say(hint))),
        Status.ASKED,
        choices=labels,
        actions=actions,
        buttons=(*picks, *_buttons(turn.language, (Answer.OTHERS, Answer.NONE, Answer.CANCEL))),
        question=choice.id,
        request=choice.request,
    )


async def _action(turn: Turn, key: str, request: Request) -> str:
    """Return what the skill would do for the request, in words, if it can tell."""
    skill = turn.routing.registry.get(key)
    call = turn.call(replace(request, args={}))
    proposal = await skill.proposal(call) if skill and not is_overlong(request.text) else None
    return shorten(proposal.action.plain, _LONGEST_ACTION) if proposal else ""


def _value_question(turn: Turn, question: MissingValue, request: Request) -> Response:
    skill = turn.routing.registry.get(request.skill)
    asked = skill.wording(turn.language.code).questions.get(question.argument) if skill else None
    asked = question.wording or asked
    return Response(
        Text.of(asked) if asked else turn.say("run.value", name=question.argument),
        Status.ASKED,
        skill=request.skill,
        args=request.shown_args,
        question=question.id,
        request=request.id,
    )


def _buttons(language: Locale, answers: Sequence[Answer]) -> tuple[Button, ...]:
    return tuple(Button(language.say(f"button.{answer}").plain, answer.value) for answer in answers)
