"""/vergiss and /wiederherstellen."""

from bot import changes
from bot.commands import weak_examples
from bot.commands.listing import own_lessons
from bot.commands.quoting import about
from bot.turns.asking import ask_confirmation
from bot.turns.remarks import cancel
from bot.turns.response import Response
from bot.turns.turn import Turn
from learning.decisions import Command
from learning.dialogue import CommandConfirmation
from learning.lessons import Lesson, Selection
from learning.requests import Request
from learning.similarity import examples
from learning.utterances import number_in
from skills.core.reply import Text
from skills.core.text import phrase_of, shorten, words_of
from skills.core.vocabulary import phrases, without_fillers

FORGET_ALL = "forget_all"


async def forget(turn: Turn, command: Command) -> Response:
    words = without_fillers(words_of(command.argument))
    if not words or phrase_of(words) in phrases("forget_that"):
        return await _forget_that(turn, gives_up=phrase_of(words) in phrases("never_mind"))
    if phrase_of(words) in phrases("forget_all"):
        return await _ask_about_all(turn)
    if phrase_of(words) in phrases("forget_examples"):
        return await weak_examples.forget_all(turn)
    if (number := number_in(words)) is None:
        return turn.answer("forget.usage")
    lesson = await turn.services.lessons.numbered(number)
    # Only the command reaches other people's entries, so that an admin's slip of a digit cannot.
    anyones = command.slash and turn.may_administer
    forgotten = lesson is None or not (lesson.active or lesson.superseded_by)
    if lesson is None or forgotten or not (anyones or lesson.sender == turn.message.sender):
        return turn.answer("forget.unknown", number=number)
    return await _forget(turn, lesson)


async def forget_all(turn: Turn, command: Command) -> Response:
    """Once confirmed. The argument bounds it to the lessons that the question counted."""
    lessons, sender, before = turn.services.lessons, turn.message.sender, int(command.argument)
    count = await lessons.count(Selection(sender=sender, before=before))
    turn.writes.append(lambda writer: lessons.forget_all(writer, sender, before))
    weak = await weak_examples.count(turn)
    entries = turn.say("forget.all", count=count) if count or not weak else ""
    picked_up = turn.say("examples.forgotten", count=weak) if weak else ""
    return Response(Text.join((entries, picked_up)))


async def restore(turn: Turn, command: Command) -> Response:
    if (number := number_in(words_of(command.argument))) is None:
        return turn.answer("restore.usage")
    lesson = await turn.services.lessons.numbered(number)
    if lesson is None:
        return turn.answer("forget.unknown", number=number)
    if lesson.active:
        return turn.answer("restore.active", number=number)
    turn.writes.append(lambda writer: turn.services.lessons.restore(writer, number))
    return Response(about(turn, "restore.done", lesson))


async def _forget_that(turn: Turn, *, gives_up: bool) -> Response:
    message, conversation = turn.message, turn.conversation
    request = await turn.own_request(message.request or conversation.recent_request(message))
    taught = request and await turn.services.lessons.taught_by(request.id)
    if gives_up and not taught and conversation.open_question(message):
        return await cancel(turn)
    if request and (lesson := await _learned_or_used(turn, request)):
        return await _forget(turn, lesson)
    example = await weak_examples.forget_behind(turn, request) if request else Text()
    change = await changes.last(turn.services.database, message)
    just_now = conversation.request_is_last or message.request
    if request and change and change.request == request.id and just_now:
        question = CommandConfirmation(at=message.at, command="undo", argument="")
        skill, text = turn.skill_name(change.skill), shorten(request.text)
        offer = turn.say(
            "forget.undo_too" if example else "forget.write_meant", skill=skill, text=text
        )
        return ask_confirmation(turn, question, Text.join((example, offer)))
    if example:
        return Response(example)
    # A reply points at one answer; if that taught nothing, no other entry is meant.
    newest = [] if message.request else await turn.services.lessons.page(own_lessons(turn), 1)
    return await _forget(turn, newest[0]) if newest else turn.answer("forget.nothing")


async def _learned_or_used(turn: Turn, request: Request) -> Lesson | None:
    lessons = turn.services.lessons
    lesson = await lessons.taught_by(request.id) or await lessons.numbered(request.reason.lesson)
    return lesson if lesson and lesson.active else None


async def _forget(turn: Turn, lesson: Lesson) -> Response:
    lessons = turn.services.lessons
    earlier = await lessons.superseded_by(lesson) if lesson.active else []
    returning = [about(turn, "forget.back", old) for old in earlier]
    turn.writes.append(lambda writer: lessons.forget(writer, lesson.id))
    derived = await examples.count_derived(turn.services.database, lesson.id)
    along = turn.say("forget.derived", count=derived) if derived else ""
    return Response(Text.join((about(turn, "forget.one", lesson), along, *returning)))


async def _ask_about_all(turn: Turn) -> Response:
    lessons, own = turn.services.lessons, Selection(sender=turn.message.sender)
    newest, weak = await lessons.page(own, 1), await weak_examples.count(turn)
    if not (newest or weak):
        return turn.answer("forget.nothing")
    before = newest[0].id + 1 if newest else 0
    question = CommandConfirmation(at=turn.message.at, command=FORGET_ALL, argument=str(before))
    entries = turn.say("forget.ask_all", count=await lessons.count(own)) if newest else ""
    preview = Text.join((entries, turn.say("examples.ask_all", count=weak) if weak else ""))
    return ask_confirmation(turn, question, preview)
