"""/offen, /antwort, /wissen and /verwerfen."""

import asyncio
import re
from collections.abc import Sequence
from pathlib import Path

from bot import hand_offs
from bot.hand_offs import Asked
from bot.turns.asking import ask_confirmation
from bot.turns.response import Notice, Response, Status
from bot.turns.turn import Turn
from learning.decisions import Command
from learning.dialogue import CommandConfirmation
from skills.core.reply import Text
from skills.core.storage import Writer
from skills.core.text import shorten
from skills.knowledge.saving import SAVED_FOLDER, save_answer

_MOST_SHOWN = 20
_LONGEST_QUESTION = 300
_NUMBERED = re.compile(r"(?:Nr\.?\s*|No\.?\s*|#)?([0-9]{1,18})(?:[:.]?\s+(.+))?", re.DOTALL)


async def show(turn: Turn, _: Command) -> Response:
    waiting = await hand_offs.most_frequent(turn.services.database)
    if not waiting:
        return turn.answer("hand_off.none_open")
    lines = [
        turn.say("hand_off.line", number=o.number, times=o.times, question=_short(o.question))
        for o in waiting[:_MOST_SHOWN]
    ]
    hidden = len(waiting) - _MOST_SHOWN
    more = turn.say("notes.more", count=hidden) if hidden > 0 else ""
    return Response(
        Text.join((turn.say("hand_off.open"), *lines, more, turn.say("hand_off.usage")))
    )


async def answer(turn: Turn, command: Command) -> Response:
    number, text = number_and_text(command)
    if number is None or not text:
        return turn.answer("hand_off.usage")
    if not (asked := await open_askers(turn, number)):
        return turn.answer("hand_off.not_open", number=number)
    if not command.confirmed:
        return ask_to_send(turn, command, asked, text)
    send_answer(turn, number, text)
    sent = turn.say("hand_off.sent")
    if turn.services.settings.knowledge.folder is None:
        return Response(sent)
    return _offer_keeping(turn, number, asked).framed(before=sent)


async def keep(turn: Turn, command: Command) -> Response:
    number, _ = number_and_text(command)
    folder = turn.services.settings.knowledge.folder
    asked = await hand_offs.numbered(turn.services.database, number) if number else []
    if not (number and folder and asked and asked[0].answer):
        return turn.answer("hand_off.usage")
    if not command.confirmed:
        return _offer_keeping(turn, number, asked)
    place = _place(turn, asked)
    try:
        file = await asyncio.to_thread(
            save_answer, folder / place, number, asked[0].question, asked[0].answer
        )
    except OSError as error:
        failure = turn.say("hand_off.not_kept", place=place, cause=error.strerror, number=number)
        return Response(failure, Status.ERROR)
    return turn.answer("hand_off.kept", file=file.relative_to(folder).as_posix())


async def dismiss(turn: Turn, command: Command) -> Response:
    number, _ = number_and_text(command)
    if number is None:
        return turn.answer("hand_off.usage")
    if all(a.answer is not None for a in await hand_offs.numbered(turn.services.database, number)):
        return turn.answer("hand_off.not_open", number=number)
    turn.writes.append(lambda writer: hand_offs.close(writer, number, hand_offs.DISMISSED))
    return turn.answer("hand_off.dismissed", number=number)


async def open_askers(turn: Turn, number: int) -> list[Asked]:
    asked = await hand_offs.numbered(turn.services.database, number)
    return [one for one in asked if one.answer is None]


def ask_to_send(turn: Turn, command: Command, asked: Sequence[Asked], text: str) -> Response:
    question = CommandConfirmation(
        at=turn.message.at, command=command.name, argument=command.argument
    )
    chats, about = len({one.chat for one in asked}), _short(asked[0].question)
    preview = turn.say("hand_off.preview", count=chats, question=about, answer=text)
    for_guests = turn.say("hand_off.guest") if asked[0].guest else ""
    return ask_confirmation(turn, question, Text.join((for_guests, preview), " "))


def send_answer(turn: Turn, number: int, text: str) -> None:
    async def announce(writer: Writer) -> list[Notice]:
        # Read anew: another admin may have been quicker, or another asker may have joined.
        waiting = [one for one in await hand_offs.numbered(writer, number) if one.answer is None]
        await hand_offs.close(writer, number, text)
        return await _to_askers(turn, waiting, text)

    turn.announcements.append(announce)


def _offer_keeping(turn: Turn, number: int, asked: Sequence[Asked]) -> Response:
    question = CommandConfirmation(at=turn.message.at, command="keep", argument=str(number))
    key = "hand_off.keep_public" if any(one.guest for one in asked) else "hand_off.keep"
    preview = turn.say(key, question=_short(asked[0].question), place=_place(turn, asked))
    return ask_confirmation(turn, question, preview)


def _place(turn: Turn, asked: Sequence[Asked]) -> str:
    """Where those who asked can find it."""
    public = turn.services.settings.knowledge.public if any(one.guest for one in asked) else None
    return Path(public or "", SAVED_FOLDER).as_posix()


async def _to_askers(turn: Turn, asked: Sequence[Asked], text: str) -> list[Notice]:
    notices = []
    for one in {(one.chat, one.thread): one for one in asked}.values():
        if turn.services.access.allows(one.sender, one.chat):
            say = (await turn.services.language_of(one.sender)).say
            reply = say("hand_off.answer", question=_short(one.question), answer=text)
            notices.append(Notice(one.chat, reply, one.sender, one.thread))
    return notices


def number_and_text(command: Command) -> tuple[int | None, str]:
    match = _NUMBERED.fullmatch(command.argument.strip())
    return (int(match[1]), match[2] or "") if match else (None, "")


def _short(question: str) -> str:
    return shorten(question, _LONGEST_QUESTION)
