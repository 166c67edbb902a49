"""The admins' commands for hand-offs: /offen, /antwort, /wissen, /verwerfen and /quelle."""

import asyncio
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bot.assistant.handoff import store as handoffs
from bot.assistant.handoff.store import HandOff
from bot.assistant.questions import ask_confirmation
from bot.assistant.response import Notice, Response, Status
from bot.assistant.turn import Turn
from learning.decisions import Command
from learning.dialogue import CommandConfirmation
from learning.repair import incidents
from learning.repair.cases import claim_in
from learning.repair.incidents import Cause, Incident
from skills.core.storage import Reader, Writer
from skills.knowledge.save_answer import SAVED_FOLDER, save_answer
from skills.language.reply import Text
from skills.language.vocabulary import any_of
from skills.language.words import shorten
from skills.workflows import replies, traces
from skills.workflows.traces import StoredRun

_MOST_SHOWN = 20
_LONGEST_QUESTION = 300
_NUMBERED = re.compile(
    rf"(?:{any_of('number_signs')}\.?\s*|#)?([0-9]{{1,18}})(?:[:.]?\s+(.+))?", re.DOTALL
)


async def show_open(turn: Turn, _: Command) -> Response:
    waiting = await handoffs.most_frequent(turn.services.database)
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
    """Send an admin's answer to all who asked, once confirmed, and offer to save it."""
    number, text = number_and_text(command)
    if number is None or not text:
        return turn.answer("hand_off.usage")
    if not (asked := await _open_hand_offs(turn.services.database, number)):
        return turn.answer("hand_off.not_open", number=number)
    if not command.confirmed:
        return _ask_to_send(turn, command, asked, text)
    _send_answer(turn, number, text)
    sent = turn.say("hand_off.sent")
    if turn.services.settings.knowledge.folder is None:
        return Response(sent)
    return _offer_saving(turn, number, asked).framed(before=sent)


async def keep(turn: Turn, command: Command) -> Response:
    """Save an answered question in the knowledge folder, once confirmed."""
    number = number_alone(command)
    folder = turn.services.settings.knowledge.folder
    asked = await handoffs.numbered(turn.services.database, number) if number else []
    if not (number and folder and asked and asked[0].answer):
        return turn.answer("hand_off.usage")
    if not command.confirmed:
        return _offer_saving(turn, number, asked)
    place = _save_folder(turn, asked)
    try:
        file = await asyncio.to_thread(
            save_answer, folder / place, number, asked[0].question, asked[0].answer
        )
    except OSError as error:
        failure = turn.say("hand_off.not_kept", place=place, cause=error.strerror, number=number)
        return Response(failure, Status.ERROR)
    return turn.answer("hand_off.kept", file=file.relative_to(folder).as_posix())


async def dismiss(turn: Turn, command: Command) -> Response:
    number = number_alone(command)
    if number is None:
        return turn.answer("hand_off.usage")
    if not await _open_hand_offs(turn.services.database, number):
        return turn.answer("hand_off.not_open", number=number)
    turn.writes.append(lambda writer: handoffs.close(writer, number, handoffs.DISMISSED))
    return turn.answer("hand_off.dismissed", number=number)


async def answer_from_source(turn: Turn, command: Command) -> Response:
    """Answer an open question with the passage that the admin's search words find.

    It also files an incident, so that the repair loop learns where the answer was.
    """
    number, words = number_and_text(command)
    folder = turn.services.knowledge
    if number is None or not words or folder is None:
        return turn.answer("hand_off.usage")
    if not (asked := await _open_hand_offs(turn.services.database, number)):
        return turn.answer("hand_off.not_open", number=number)
    runs = [run for one in asked if (run := await _run_of(turn, one))]
    public = turn.services.settings.knowledge.public or ""
    within = public if asked[0].guest else next((run.trace.within for run in runs), "")
    finding = await folder.look_up(words, within=within)
    if (claim := claim_in(finding)) is None:
        found = replies.answer(finding, "", turn.language) if finding.matches else ""
        return Response(Text.join((found, turn.say("hand_off.no_source", number=number))))
    text = replies.answer(finding, "", turn.language).plain
    if not command.confirmed:
        return _ask_to_send(turn, command, asked, text)
    _send_answer(turn, number, text)
    # One incident per workflow is enough, since all runs had the same question.
    for run in {run.trace.workflow: run for run in runs}.values():
        incident = Incident(run=run, cause=Cause.POINTED, claim=claim, vouched=True)
        turn.writes.append(partial(incidents.file, incident=incident))
    return turn.answer("hand_off.pointed")


def number_and_text(command: Command) -> tuple[int | None, str]:
    """Split a command's argument into its leading number and the text after it."""
    match = _NUMBERED.fullmatch(command.argument.strip())
    return (int(match[1]), match[2] or "") if match else (None, "")


def number_alone(command: Command) -> int | None:
    number, rest = number_and_text(command)
    return None if rest else number


async def _open_hand_offs(database: Reader, number: int) -> list[HandOff]:
    """Return the unanswered hand-offs with this number."""
    return [one for one in await handoffs.numbered(database, number) if one.answer is None]


def _ask_to_send(turn: Turn, command: Command, asked: Sequence[HandOff], text: str) -> Response:
    question = CommandConfirmation(
        at=turn.message.at, command=command.name, argument=command.argument
    )
    chats, about = len({one.chat for one in asked}), _short(asked[0].question)
    preview = turn.say("hand_off.preview", count=chats, question=about, answer=text)
    for_guests = turn.say("hand_off.guest") if asked[0].guest else ""
    return ask_confirmation(turn, question, Text.join((for_guests, preview), " "))


def _send_answer(turn: Turn, number: int, text: str) -> None:
    async def announce(writer: Writer) -> list[Notice]:
        # Read anew: another admin may have been quicker, or another asker may have joined.
        waiting = await _open_hand_offs(writer, number)
        await handoffs.close(writer, number, text)
        return await _notices_for_askers(turn, waiting, text)

    turn.announcements.append(announce)


def _offer_saving(turn: Turn, number: int, asked: Sequence[HandOff]) -> Response:
    question = CommandConfirmation(at=turn.message.at, command="keep", argument=str(number))
    key = "hand_off.keep_public" if any(one.guest for one in asked) else "hand_off.keep"
    preview = turn.say(key, question=_short(asked[0].question), place=_save_folder(turn, asked))
    return ask_confirmation(turn, question, preview)


def _save_folder(turn: Turn, asked: Sequence[HandOff]) -> str:
    """Return the subfolder for a saved answer: one that those who asked may read."""
    public = turn.services.settings.knowledge.public if any(one.guest for one in asked) else None
    return Path(public or "", SAVED_FOLDER).as_posix()


async def _notices_for_askers(turn: Turn, asked: Sequence[HandOff], text: str) -> list[Notice]:
    notices = []
    for one in {(one.chat, one.thread): one for one in asked}.values():
        if turn.services.links.allows(one.sender, one.chat):
            to = turn.services.links.address(one.sender, one.chat)
            say = (await turn.services.language_of(one.sender)).say
            reply = say("hand_off.answer", question=_short(one.question), answer=text)
            notices.append(Notice(to.chat, reply, to.sender, one.thread))
    return notices


def _short(question: str) -> str:
    return shorten(question, _LONGEST_QUESTION)


async def _run_of(turn: Turn, asked: HandOff) -> StoredRun | None:
    run = await traces.run_that_handed_off(
        turn.services.database, asked.sender, asked.chat, asked.question
    )
    return None if run is None or run.trace.escalated_by else run
