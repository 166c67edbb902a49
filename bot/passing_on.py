"""Filing a question for the admins, and telling them of a new one."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bot import hand_offs, held_questions
from bot.hand_offs import Asked
from bot.services import Services
from bot.turns.response import Notice
from skills.core.reply import Text
from skills.core.storage import Writer
from skills.core.text import shorten

MOST_A_DAY = 20
"""Open ones from one sender, so that nobody can flood the admins."""
ABOUT = "hand-off "

_LONGEST_SHOWN = 1000


async def pass_on(
    services: Services,
    writer: Writer,
    asked: Asked,
    at: datetime,
    *,
    sources: Sequence[str] = (),
    disputed: bool = False,
) -> list[Notice]:
    """Several `sources` are those that disagree."""
    number, is_new = await hand_offs.add(writer, asked, at)
    admins = [admin for admin in services.access.admins if is_new and admin != asked.sender]
    shown = shorten(asked.question, _LONGEST_SHOWN)
    values = {"number": number, "sender": asked.sender, "question": shown}
    notices = []
    for notice in await services.notices_for(admins, "hand_off.new", **values):
        say = (await services.language_of(notice.person)).say
        remarks = [say("hand_off.guest")] * asked.guest + [say("hand_off.disputed")] * disputed
        remarks += [say("hand_off.conflict", files=", ".join(sources))] * (len(sources) > 1)
        text = Text.join((notice.text, *remarks))
        notices.append(replace(notice, text=text, about=f"{ABOUT}{number}"))
    return notices


async def pass_on_held(services: Services, writer: Writer, now: datetime) -> list[Notice]:
    notices = []
    for request, asked in (await held_questions.overdue(writer, now)).items():
        await held_questions.release(writer, request)
        if await hand_offs.count_today(writer, asked.sender, now) < MOST_A_DAY:
            notices += await pass_on(services, writer, asked, now)
    return notices
