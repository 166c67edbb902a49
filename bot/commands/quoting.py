"""Naming a lesson in a reply, without carrying one chat's words into a group."""

from bot.turns.turn import Turn
from learning.lessons import Lesson
from learning.similarity.examples import Example
from skills.core.reply import Text
from skills.core.text import shorten


def may_quote(turn: Turn, source: Lesson | Example) -> bool:
    return not turn.message.group or source.chat == turn.message.chat


def quoted(turn: Turn, source: Lesson | Example) -> Text:
    key = "lesson.text" if may_quote(turn, source) else "lesson.elsewhere"
    return turn.say(key, text=shorten(source.text))


def about(turn: Turn, key: str, lesson: Lesson) -> Text:
    return turn.say(
        key,
        number=lesson.id,
        text=quoted(turn, lesson),
        skill=turn.skill_name(lesson.skill),
        count=lesson.hits,
        sender=lesson.sender,
    )
