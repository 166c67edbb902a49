"""Filing a question for the admins, and telling them of a new one."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bot.assistant.handoff import store as handoffs
from bot.assistant.handoff.store import HandOff
from bot.assistant.response import Notice
from bot.assistant.services import Services
from bot.assistant.turn import Turn
from skills.core.message import Message
from skills.core.storage import Writer
from skills.language.reply import Text
from skills.language.words import shorten

MOST_A_DAY = 20
"""Open ones from one sender, so that nobody can flood the admins."""
ABOUT = "hand-off "
_LONGEST_SHOWN = 1000


async def pass_on(
    services: Services,
    writer: Writer,
    asked: HandOff,
    at: datetime,
    *,
    sources: Sequence[str] = (),
    disputed: bool = False,
) -> list[Notice]:
    """Several `sources` are those that disagree."""
    number, is_new = await handoffs.add(writer, asked, at)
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
    for request, asked in (await handoffs.overdue(writer, now)).items():
        await handoffs.release(writer, request)
        if await handoffs.count_today(writer, asked.sender, now) < MOST_A_DAY:
            notices += await pass_on(services, writer, asked, now)
    return notices


async def hand_off(
    turn: Turn, question: str, sources: Sequence[str] = (), *, disputed: bool = False
) -> Text:
    """What to tell the asker."""
    services, at, asked = turn.services, turn.message.arrived, _asked(turn, question)
    if await handoffs.count_today(services.database, asked.sender, at) >= MOST_A_DAY:
        return turn.say("hand_off.too_many", most=MOST_A_DAY)
    turn.announcements.append(
        lambda writer: pass_on(services, writer, asked, at, sources=sources, disputed=disputed)
    )
    return turn.say("hand_off.listed" if turn.may_administer else "hand_off.passed_on")


def hold(turn: Turn, request: str, question: str) -> None:
    asked, at = _asked(turn, question), turn.message.arrived
    turn.writes.append(lambda writer: handoffs.hold(writer, request, asked, at))


def release(turn: Turn, request: str) -> None:
    turn.writes.append(lambda writer: handoffs.release(writer, request))


def _asked(turn: Turn, question: str) -> HandOff:
    message = turn.message
    place = {"sender": message.sender, "chat": message.chat, "thread": message.thread}
    return HandOff(guest=turn.guest, question=question, **place)


def as_answer_command(message: Message) -> Message:
    """An admin's reply to the notice of a question is their answer to it."""
    about, text = message.question or "", message.text.strip()
    if not about.startswith(ABOUT) or message.pressed or not text or text[0] in "/!":
        return message
    return replace(message, text=f"/answer {about.removeprefix(ABOUT)} {text}", question=None)
