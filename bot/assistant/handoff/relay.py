"""Carries messages between a guest and the staff in a live chat, and ends it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from bot.assistant.counters import FolderOutcome, count_outcome
from bot.assistant.handoff import live_chats
from bot.assistant.handoff import store as handoffs
from bot.assistant.handoff.attachments import media_of, with_media
from bot.assistant.handoff.live_chats import LiveChat
from bot.assistant.handoff.notify import ABOUT, MOST_A_DAY, new_hand_off
from bot.assistant.handoff.store import HandOff
from bot.assistant.response import Notice, Response, Status
from bot.assistant.turn import Turn
from learning import dialogue
from skills.core.storage import Writer
from skills.language.reply import Text
from skills.language.words import shorten

_ADDED_WITHIN = timedelta(minutes=30)
_LONGEST_QUESTION = 300


async def waiting_number(turn: Turn) -> int | None:
    """Return the number of the hand-off that the guest has just made, if it is still open."""
    since = turn.message.arrived - _ADDED_WITHIN
    return await handoffs.last_open(turn.services.database, new_hand_off(turn, ""), since)


async def to_staff(turn: Turn, live: LiveChat | None, reply: str) -> Response:
    """Pass the guest's message on as it is, and answer with the text whose key is `reply`.

    Without a live chat it opens one, under the number of a hand-off that is waiting.
    """
    at, said = turn.message.arrived, new_hand_off(turn, _words(turn))
    if await handoffs.count_today(turn.services.database, said.sender, at) >= MOST_A_DAY:
        return turn.answer("hand_off.too_many", most=MOST_A_DAY)
    media, problem = await media_of(turn)
    if problem and not turn.message.text.strip():
        return Response(problem, Status.ERROR)
    follows = live.number if live else await waiting_number(turn)

    async def announce(writer: Writer) -> list[Notice]:
        number = await handoffs.add_personal(writer, said, at, follows)
        if follows is None:
            await count_outcome(writer, FolderOutcome.PASSED_ON)
        now = replace(live or _live_chat(said, number), number=number, personal=True, asked=False)
        await live_chats.save(writer, now, at)
        key = "live.message" if follows in (None, number) else "live.split_off"
        notices = await _for_staff(turn, now, key, earlier=follows)
        return [replace(notice, media=media) for notice in notices]

    turn.announcements.append(announce)
    return Response(Text.join((turn.say(reply), problem)))


def mention_to_staff(turn: Turn, live: LiveChat, key: str) -> None:
    """Tell the staff of the guest's message, which waits for no answer."""
    turn.announcements.append(lambda _: _for_staff(turn, live, key))


async def to_guests(turn: Turn, writer: Writer, number: int, text: str) -> list[Notice]:
    """Send the staff's text to all who wait under the number, or else to its live chats."""
    services, at = turn.services, turn.message.arrived
    waiting = [one for one in await handoffs.numbered(writer, number) if one.answer is None]
    await handoffs.close(writer, number, text)
    ongoing = await live_chats.numbered(writer, number, at)
    personal = await handoffs.is_personal(writer, number)
    for live in [_live_chat(one, number) for one in waiting if one.guest] or ongoing:
        await live_chats.save(
            writer,
            replace(live, staff=turn.message.origin.sender, personal=personal, asked="?" in text),
            at,
        )
        # The guest's next "ja" is meant for the staff.
        await dialogue.close_question(writer, live.sender, live.chat, live.thread)
    notices = []
    recipients: Sequence[HandOff | LiveChat] = ongoing or waiting
    for one in {(one.chat, one.thread): one for one in recipients}.values():
        if services.links.allows(one.sender, one.chat):
            to = services.links.address(one.sender, one.chat)
            say = (await services.language_of(one.sender, one.chat)).say
            if isinstance(one, HandOff):
                question = shorten(one.question, _LONGEST_QUESTION)
                reply = say("hand_off.answer", question=question, answer=text)
            else:
                name = services.settings.business.name or say("live.team")
                reply = say("live.from_staff", name=name, text=text)
            notices.append(Notice(to.chat, reply, to.sender, one.thread, f"{ABOUT}{number}"))
    return notices


async def end_for_guests(turn: Turn, writer: Writer, number: int) -> list[Notice]:
    """End the number's live chats, and tell the guests who were writing in one."""
    notices = []
    for live in await live_chats.numbered(writer, number, turn.message.arrived):
        await live_chats.end(writer, live)
        if live.personal and turn.services.links.allows(live.sender, live.chat):
            to = turn.services.links.address(live.sender, live.chat)
            text = (await turn.services.language_of(live.sender, live.chat)).say("live.ended")
            notices.append(Notice(to.chat, text, to.sender, live.thread))
    return notices


def _words(turn: Turn) -> str:
    """Return the guest's text, or else the name of what they sent."""
    message, services = turn.message, turn.services
    if message.text.strip() or not with_media(turn):
        return message.text
    language = services.locale(services.settings.language, guest=False)
    return language.say(f"live.{message.attachment}").plain


def _live_chat(asked: HandOff, number: int) -> LiveChat:
    return LiveChat(sender=asked.sender, chat=asked.chat, thread=asked.thread, number=number)


async def _for_staff(turn: Turn, live: LiveChat, key: str, **values: object) -> list[Notice]:
    """Return a notice for whoever last wrote to the guest, or else for all of the staff."""
    services, everyone = turn.services, turn.services.access.answerers
    staff = [one for one in everyone if one == live.staff] or everyone
    values |= {"number": live.number, "sender": live.sender, "text": _words(turn)}
    notices = await services.notices_for(staff, key, **values)
    return [replace(notice, about=f"{ABOUT}{live.number}") for notice in notices]
