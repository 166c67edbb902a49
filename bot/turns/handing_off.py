"""Passing a question on to the admins."""

from collections.abc import Sequence
from dataclasses import replace

from bot import hand_offs, held_questions
from bot.hand_offs import Asked
from bot.passing_on import ABOUT, MOST_A_DAY, pass_on
from bot.turns.turn import Turn
from skills.core.message import Message
from skills.core.reply import Text


async def hand_off(
    turn: Turn, question: str, sources: Sequence[str] = (), *, disputed: bool = False
) -> Text:
    """What to tell the asker."""
    services, at, asked = turn.services, turn.message.arrived, _asked(turn, question)
    if await hand_offs.count_today(services.database, asked.sender, at) >= MOST_A_DAY:
        return turn.say("hand_off.too_many", most=MOST_A_DAY)
    turn.announcements.append(
        lambda writer: pass_on(services, writer, asked, at, sources=sources, disputed=disputed)
    )
    return turn.say("hand_off.listed" if turn.may_administer else "hand_off.passed_on")


def hold(turn: Turn, request: str, question: str) -> None:
    asked, at = _asked(turn, question), turn.message.arrived
    turn.writes.append(lambda writer: held_questions.hold(writer, request, asked, at))


def release(turn: Turn, request: str) -> None:
    turn.writes.append(lambda writer: held_questions.release(writer, request))


def _asked(turn: Turn, question: str) -> Asked:
    message = turn.message
    place = {"sender": message.sender, "chat": message.chat, "thread": message.thread}
    return Asked(guest=turn.guest, question=question, **place)


def as_answer_command(message: Message) -> Message:
    """An admin's reply to the notice of a question is their answer to it."""
    about, text = message.question or "", message.text.strip()
    if not about.startswith(ABOUT) or message.pressed or not text or text[0] in "/!":
        return message
    return replace(message, text=f"/answer {about.removeprefix(ABOUT)} {text}", question=None)
