"""Naming a lesson in a reply, without carrying one chat's words into a group."""

from bot.turns.turn import Turn
from learning.lessons import Lesson
from skills.core.reply import Text
from skills.core.text import shorten


def may_quote(turn: Turn, lesson: Lesson) -> bool:
    return not turn.message.group or lesson.chat == turn.message.chat


def about(turn: Turn, key: str, lesson: Lesson) -> Text:
    quoted = may_quote(turn, lesson)
    return turn.say(
        key,
        number=lesson.id,
        text=turn.say("lesson.text" if quoted else "lesson.elsewhere", text=shorten(lesson.text)),
        skill=turn.skill_name(lesson.skill),
        count=lesson.hits,
        sender=lesson.sender,
    )
