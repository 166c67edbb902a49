"""Passing a question on to the admins."""

from collections.abc import Sequence
from dataclasses import replace

from bot import hand_offs
from bot.turns.response import Notice
from bot.turns.turn import Turn
from skills.core.message import Message
from skills.core.reply import Text
from skills.core.storage import Writer
from skills.core.text import shorten

MOST_A_DAY = 20
"""Open ones from one sender, so that nobody can flood the admins."""

_ABOUT = "hand-off "
_LONGEST_SHOWN = 1000


async def hand_off(
    turn: Turn, question: str, sources: Sequence[str] = (), *, disputed: bool = False
) -> Text:
    """What to tell the asker. Several `sources` are those that disagree."""
    services, message = turn.services, turn.message
    if await hand_offs.count_today(services.database, message) >= MOST_A_DAY:
        return turn.say("hand_off.too_many", most=MOST_A_DAY)

    async def announce(writer: Writer) -> list[Notice]:
        number, is_new = await hand_offs.add(writer, message, question, guest=turn.guest)
        admins = [admin for admin in services.access.admins if is_new and admin != message.sender]
        values = {"number": number, "sender": message.sender}
        shown = shorten(question, _LONGEST_SHOWN)
        notices = await services.notices_for(admins, "hand_off.new", question=shown, **values)
        remarks = [turn.say("hand_off.guest")] * turn.guest
        remarks += [turn.say("hand_off.disputed")] * disputed
        remarks += [turn.say("hand_off.conflict", files=", ".join(sources))] * (len(sources) > 1)
        return [
            replace(notice, text=Text.join((notice.text, *remarks)), about=f"{_ABOUT}{number}")
            for notice in notices
        ]

    turn.announcements.append(announce)
    return turn.say("hand_off.listed" if turn.may_administer else "hand_off.passed_on")


def as_answer_command(message: Message) -> Message:
    """An admin's reply to the notice of a question is their answer to it."""
    about, text = message.question or "", message.text.strip()
    if not about.startswith(_ABOUT) or message.pressed or not text or text[0] in "/!":
        return message
    return replace(message, text=f"/answer {about.removeprefix(_ABOUT)} {text}", question=None)
