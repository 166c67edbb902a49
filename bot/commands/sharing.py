"""/teilen: gives a lesson to a group, or, by an admin, to everyone who is let in."""

from bot.assistant.response import Response
from bot.assistant.turn import Turn
from bot.commands.lessons import describe_lesson
from learning.decisions import Command
from learning.lessons import EVERYONE, Lesson, LessonKind
from skills.language.numbers import read_choice
from skills.language.vocabulary import word_list
from skills.language.words import words_of


async def share(turn: Turn, command: Command) -> Response:
    message, lessons = turn.message, turn.services.lessons
    if not (message.group or turn.may_administer):
        return turn.answer("share.in_group")
    words = words_of(command.argument)
    ends = bool(words) and words[-1].folded in word_list("off")
    words = words[:-1] if ends else words
    number = read_choice(words)
    if words and number is None:
        return turn.answer("share.usage")
    lesson = await lessons.numbered(number) if words else await _just_taught(turn)
    is_own = lesson is not None and lesson.sender == message.sender
    if lesson is None or not lesson.active or not (is_own or turn.may_administer):
        return turn.answer("forget.unknown", number=number) if words else turn.answer("share.usage")
    if lesson.kind is LessonKind.HEARD:
        return turn.answer("voice.not_shared")
    audience = message.chat if message.group else EVERYONE
    turn.writes.append(lambda writer: lessons.share(writer, lesson.id, audience, on=not ends))
    key = "share.ended" if ends else "share.with_group" if message.group else "share.with_everyone"
    return Response(describe_lesson(turn, key, lesson, quote=not ends))


async def _just_taught(turn: Turn) -> Lesson | None:
    request = turn.message.request or turn.conversation.recent_request(turn.message)
    lesson = await turn.services.lessons.taught_by(request) if request else None
    return lesson if lesson and lesson.sender == turn.message.sender else None
