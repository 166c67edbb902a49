"""Storing a lesson with the turn's commit, saying what it means, and offering to learn one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from bot.assistant.response import Response, Status
from bot.assistant.turn import Turn
from learning.actions import MOST_ACTIONS, Action
from learning.decisions import GUESSED, Command, Decision, NotLearned, Run, Teach
from learning.dialogue import Conversation, Suggestion
from learning.generalisation import Meaning, generalise
from learning.lessons import Lesson, LessonKind
from learning.requests import Ground, Request, Via, request_from
from learning.routing.explanations import is_teachable
from learning.utterances import Answer, Correction
from skills.core.call import Value
from skills.core.skill import Skill
from skills.language.reply import Button, Text
from skills.language.templates import SLOT
from skills.language.vocabulary import content_words
from skills.language.words import fold, is_question, shorten

_REPHRASED_WITHIN = timedelta(minutes=3)
_EVERYDAY_WORDS = 0.8
_LONGEST_ACTION = 200


async def teach(turn: Turn, decision: Teach) -> Response:
    """Store a lesson, and run nothing."""
    request = decision.request
    turn.take_up(request)
    if decision.stands_for:
        meaning = generalise(request.text, (), None)
        note = _store(turn, request, meaning, LessonKind.WORD, decision.stands_for, None)
    else:
        note = await learn(
            turn, request, decision.wrong_skill, with_text_slot=decision.with_text_slot
        )
    return Response(note, via=Via.CHOICE, request=request.id)


def not_learned(turn: Turn, decision: NotLearned) -> Response:
    values = {"text": shorten(decision.part), "most": MOST_ACTIONS}
    return Response(turn.say(f"unlearned.{decision.obstacle}", **values), via=Via.CORRECTION)


async def learn(
    turn: Turn, request: Request, wrong_skill: str | None, *, with_text_slot: bool = True
) -> Text:
    """Queue the lesson that the request's text means what it does now, and return "Gemerkt"."""
    skill = turn.routing.registry.get(request.skill)
    actions: tuple[Action, ...] = ()
    if skill:
        values = await skill.lasting_values(turn.call(request))
        # What came from a quoted message belongs to this one time.
        own = {k: v for k, v in values.items() if not (v and str(v) in (request.quoted or ""))}
        actions = (Action(skill.key, own, request.meant), *request.then)
    meaning = generalise(request.text, actions, skill, with_text_slot=with_text_slot)
    if await _would_take_everyday_words(turn, request, meaning):
        meaning = generalise(request.text, actions, skill, with_text_slot=False)
    kind = LessonKind.ACTION if meaning.has_constants else LessonKind.PICK
    return _store(turn, request, meaning, kind, _in_words(turn, meaning), wrong_skill)


async def learn_asked_value(turn: Turn, request: Request, skill: Skill, answered: str) -> Text:
    """Add a value that the bot had to ask for, such as the time, to the lesson just taught."""
    is_the_text = skill.arguments and skill.arguments[0].name == answered and skill.proposers
    lesson = None if is_the_text else await turn.services.lessons.taught_by(request.id)
    if lesson is None or lesson.kind is LessonKind.HEARD:
        return Text()
    return await learn(turn, request, lesson.wrong_skill)


async def learn_to_hear(turn: Turn, request_id: str, said: Correction) -> Text:
    """Queue the lesson that a word was misheard, unless an earlier such lesson put it there."""
    lessons, wrong, right = turn.services.lessons, said.replaces, said.meant
    for lesson in await lessons.mishearings(turn.message.sender):
        if lesson.is_taught_text(right) and fold(lesson.says) == fold(wrong):
            turn.writes.append(partial(lessons.forget, number=lesson.id))
            return turn.say("voice.unlearned", wrong=right).italic()
    request = replace(request_from(turn.message), id=request_id, text=wrong)
    _store(turn, request, generalise(wrong, (), None), LessonKind.HEARD, right, None)
    return turn.say("voice.learned", wrong=wrong, right=right).italic()


async def with_suggestion(
    turn: Turn, before: Conversation, decision: Decision, response: Response
) -> Response:
    """Offer to remember a miss as the request that followed it, if they share a value."""
    worked = isinstance(decision, Run) and response.status is Status.DONE and not response.rest
    if not (worked and isinstance(decision, Run)) or decision.via in (Via.CHOICE, Via.CORRECTION):
        return response
    miss = await turn.own_request(before.recent_request(turn.message))
    if miss is None or miss.unplaced_as is None or miss.skill or not decision.request.own_words:
        return response
    values = content_words(" ".join(map(str, response.args.values())))
    values = {word for word in values if not turn.routing.classifier.names_a_skill(word)}
    is_close = turn.message.at - miss.at <= _REPHRASED_WITHIN and values & content_words(miss.text)
    is_new = content_words(miss.text) != content_words(decision.request.text)
    # Small talk that the bot took for a fact explains no question before it.
    is_new = is_new and not (
        is_question(miss.text) and decision.request.reason.ground is Ground.BASE
    )
    if not (is_close and is_new and is_teachable(miss, turn.routing.registry)):
        return response
    question = Suggestion(at=turn.message.at, request=miss.id, meant=decision.request.id)
    turn.ask(question)
    offer = turn.say("teach.suggestion", text=shorten(miss.text)).italic()
    if response.question and not response.question.startswith(GUESSED):
        # Its buttons belong to what it shows, such as a list's items.
        return response.framed(after=offer)
    buttons = tuple(Button(turn.say(f"button.{a}").plain, a.value) for a in (Answer.YES, Answer.NO))
    return replace(response.framed(after=offer), buttons=buttons, question=question.id)


async def accept_suggestion(turn: Turn, command: Command) -> Response:
    miss, meant = await turn.own_request(command.request), await turn.own_request(command.argument)
    if miss is None or meant is None or turn.routing.registry.get(meant.skill) is None:
        return turn.answer("remark.old_question")
    action = Action(str(meant.skill), meant.args, meant.meant or meant.text)
    reason = replace(miss.reason, ground=Ground.DEFINED)
    return await teach(turn, Teach(replace(miss, reason=reason, guess=None).doing([action])))


def phrase_of_lesson(lesson: Lesson) -> str:
    """Return the lesson's template as people read it, or else its text."""
    return _phrase(lesson.text, lesson.meaning)


def meaning_of_lesson(turn: Turn, lesson: Lesson) -> str:
    if lesson.kind is LessonKind.HEARD:
        return turn.say("voice.lesson", text=lesson.says).plain
    return lesson.says if lesson.kind is LessonKind.WORD else _in_words(turn, lesson.meaning)


def _store(
    turn: Turn, request: Request, meaning: Meaning, kind: LessonKind, says: str, wrong: str | None
) -> Text:
    message, lessons = turn.message, turn.services.lessons
    turn.writes.append(
        lambda writer: lessons.teach(
            writer, message.chat, request, wrong, message.at.timestamp(), meaning, kind, says
        )
    )
    key = "note.skill" if meaning.actions or kind is LessonKind.WORD else "note.none"
    return turn.say(key, text=shorten(_phrase(request.text, meaning)), skill=says).italic()


async def _would_take_everyday_words(turn: Turn, request: Request, meaning: Meaning) -> bool:
    """Whether the template is how everyone asks for what the bot first did.

    "wir brauchen Dübel" may go to another list without "wir brauchen Milch" going there too.
    """
    if not (meaning.free_slot and request.first_guess):
        return False
    if meaning.actions[0].skill == request.first_guess and not meaning.has_constants:
        return False
    own_words = " ".join(word.text for word in meaning.parsed.words)
    if turn.routing.registry.by_rule(own_words):
        return True
    model = turn.services.base_model
    if (await model.classify(own_words)).get(request.first_guess, 0) < _EVERYDAY_WORDS:
        return False
    # Words that it takes for a value, such as an item, are no way of asking.
    return not (await model.tag(request.first_guess, own_words)).named(
        "item", "task", "fact", "what"
    )


def _phrase(text: str, meaning: Meaning) -> str:
    # A bare "Und …?" takes only known names, so it would promise too much.
    is_open = meaning.is_distinctive or meaning.free_slot != "query"
    return meaning.parsed.shown if meaning.free_slot and is_open else text


def _in_words(turn: Turn, meaning: Meaning) -> str:
    if not meaning.has_constants:
        return turn.skill_name(meaning.actions[0].skill if meaning.actions else None)
    slots = dict.fromkeys(meaning.slots, SLOT)
    if not meaning.free_slot:
        slots = {name: slot.taught for name, slot in meaning.slots.items()}
    said = [_action_in_words(turn, action.filled(slots)) for action in meaning.actions]
    return turn.say("action.then").plain.join(said)


def _action_in_words(turn: Turn, action: Action) -> str:
    values = {name: value for name, value in action.args.items() if value != "" and name != "whole"}
    forms: Sequence[str] = turn.language.data["actions"].get(action.skill, ())
    if form := next((form for form in forms if _has_fields(form, values)), None):
        return shorten(form.format_map(values), _LONGEST_ACTION)
    name = turn.skill_name(action.skill)
    skill = turn.services.all_skills.get(action.skill)
    # A built-in skill without arguments reads the explanation; an operator's does not.
    is_unreadable = not values or any(name.startswith("_") for name in values)
    if is_unreadable and action.text and skill and skill.proposers:
        return shorten(action.text, _LONGEST_ACTION)
    detail = ", ".join(map(str, values.values()))
    return shorten(f"{name}: {detail}" if detail else name, _LONGEST_ACTION)


def _has_fields(form: str, values: Mapping[str, Value]) -> bool:
    return form.count("{") == len(values) and all(f"{{{name}}}" in form for name in values)
