"""Files a hand-off, notifies the staff of it, and recognises a reply to the notice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from bot.assistant.counters import FolderOutcome, count_outcome
from bot.assistant.handoff import store as handoffs
from bot.assistant.handoff.attachments import media_of, with_media
from bot.assistant.handoff.store import HandOff
from bot.assistant.response import Notice
from bot.assistant.services import Services
from bot.assistant.turn import Turn
from bot.channels.media import Media
from skills.core.message import Message
from skills.core.storage import Writer
from skills.language.reply import Text
from skills.language.words import shorten

MOST_A_DAY = 20
"""The limit on one sender's open hand-offs, so that nobody can flood the admins."""
ABOUT = "hand-off "
"""The prefix of a notice's `about`. The hand-off's number follows it."""
_LONGEST_SHOWN = 1000


async def hand_off(
    turn: Turn,
    question: str,
    sources: Sequence[str] = (),
    *,
    disputed: bool = False,
    request: str | None = None,
) -> Text:
    """Queue a hand-off for the turn's commit, and return what to tell the asker."""
    services, at, asked = turn.services, turn.message.arrived, new_hand_off(turn, question)
    if await handoffs.count_today(services.database, asked.sender, at) >= MOST_A_DAY:
        return turn.say("hand_off.too_many", most=MOST_A_DAY)
    media, problem = await media_of(turn, request)
    turn.announcements.append(
        lambda writer: pass_on(
            services, writer, asked, at, sources=sources, disputed=disputed, media=media
        )
    )
    passed_on = turn.say("hand_off.listed" if turn.may_answer else "hand_off.passed_on")
    return Text.join((passed_on, problem))


def hold(turn: Turn, request: str, question: str) -> None:
    """Hold a question that got a suggestion.

    It goes to the admins unless it is released in time.
    """
    asked, at = new_hand_off(turn, question), turn.message.arrived
    turn.writes.append(lambda writer: handoffs.hold(writer, request, asked, at, with_media(turn)))


def release(turn: Turn, request: str) -> None:
    """Drop the request's held question, so that it does not go to the admins."""
    turn.writes.append(lambda writer: handoffs.release(writer, request))


async def pass_on(
    services: Services,
    writer: Writer,
    asked: HandOff,
    at: datetime,
    *,
    sources: Sequence[str] = (),
    disputed: bool = False,
    media: Media | None = None,
) -> list[Notice]:
    """Store the hand-off and return the admins' notices, if the question is new or has `media`.

    More than one entry in `sources` means that those files disagree.
    """
    number, is_new = await handoffs.add(writer, asked, at)
    own = services.links.accounts_of(asked.sender)
    await count_outcome(writer, FolderOutcome.PASSED_ON)
    staff = [one for one in services.access.answerers if (is_new or media) and one not in own]
    shown = shorten(asked.question, _LONGEST_SHOWN)
    values = {"number": number, "sender": asked.sender, "question": shown}
    notices = []
    for notice in await services.notices_for(staff, "hand_off.new", **values):
        say = (await services.language_of(notice.person)).say
        is_admin = notice.person in services.access.admins
        remarks = [say("hand_off.or_source", number=number)] * is_admin
        remarks += [say("hand_off.guest")] * asked.guest + [say("hand_off.disputed")] * disputed
        remarks += [say("hand_off.conflict", files=", ".join(sources))] * (len(sources) > 1)
        text = Text.join((notice.text, *remarks))
        notices.append(replace(notice, text=text, about=f"{ABOUT}{number}", media=media))
    return notices


async def pass_on_held(
    services: Services, writer: Writer, now: datetime, media: Mapping[str, Media]
) -> list[Notice]:
    """Pass on the overdue held questions with their `media`, and return the admins' notices."""
    notices = []
    for request, asked in (await handoffs.overdue(writer, now)).items():
        await handoffs.release(writer, request)
        if await handoffs.count_today(writer, asked.sender, now) < MOST_A_DAY:
            notices += await pass_on(services, writer, asked, now, media=media.get(request))
    return notices


def as_answer_command(message: Message) -> Message:
    """Rewrite a reply to a hand-off notice as /answer. Other messages stay as they are."""
    about, text = message.question or "", message.text.strip()
    if not about.startswith(ABOUT) or message.pressed or not text or text[0] in "/!":
        return message
    return replace(message, text=f"/answer {about.removeprefix(ABOUT)} {text}", question=None)


def new_hand_off(turn: Turn, question: str) -> HandOff:
    message = turn.message
    place = {"sender": message.sender, "chat": message.chat, "thread": message.thread}
    return HandOff(guest=turn.guest, question=question, **place)
