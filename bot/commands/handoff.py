"""The commands for hand-offs: /offen, /antwort, /ende, /wissen, /verwerfen and /quelle."""

import asyncio
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bot.assistant.handoff import live_chats, relay
from bot.assistant.handoff import store as handoffs
from bot.assistant.handoff.store import HandOff
from bot.assistant.questions import ask_confirmation
from bot.assistant.response import Response, Status
from bot.assistant.turn import Turn
from bot.privacy import saved_answers
from learning.decisions import Command
from learning.dialogue import CommandConfirmation
from learning.repair import incidents
from learning.repair.cases import claim_in
from learning.repair.incidents import Cause, Incident
from skills.core.storage import Reader
from skills.knowledge.particulars import has_date, has_name
from skills.knowledge.save_answer import SAVED_FOLDER, save_answer
from skills.language.reply import Text
from skills.language.vocabulary import any_of
from skills.language.words import shorten, words_of
from skills.workflows import replies, traces
from skills.workflows.traces import StoredRun

_MOST_SHOWN = 20
_LONGEST_QUESTION = 300
_NUMBERED = re.compile(
    rf"(?:{any_of('number_signs')}\.?\s*|#)?([0-9]{{1,18}})(?:[:.]?\s+(.+))?", re.DOTALL
)
_REWORDED = re.compile(r"([^?]+\?)\s+(.+)", re.DOTALL)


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
    """Send an answer to all who asked, once confirmed, and offer an admin to save it.

    Whoever is in a live chat with one guest needs to confirm nothing.
    """
    number, text = number_and_text(command)
    if number is None or not text:
        return turn.answer("hand_off.usage")
    database = turn.services.database
    asked = await _open_hand_offs(database, number)
    ongoing = await live_chats.numbered(database, number, turn.message.arrived)
    shown = await handoffs.numbered(database, number) if ongoing else asked
    if not shown:
        return turn.answer("hand_off.not_open", number=number)
    if not (command.confirmed or [live.staff for live in ongoing] == [turn.message.origin.sender]):
        return _ask_to_send(turn, command, shown, text)
    _send_answer(turn, number, text)
    sent = turn.say("hand_off.sent")
    may_save = turn.may_administer and turn.services.settings.knowledge.folder
    if ongoing or not may_save or await handoffs.is_personal(database, number):
        return Response(sent)
    return (await _offer_saving(turn, number, asked, text)).framed(before=sent)


async def keep(turn: Turn, command: Command) -> Response:
    """Save an answered question in the knowledge folder, once confirmed.

    After the number, the admin may word both anew, as "QUESTION? ANSWER".
    """
    number, wording = number_and_text(command)
    folder = turn.services.settings.knowledge.folder
    asked = await handoffs.numbered(turn.services.database, number) if number else []
    if not (number and folder and asked and asked[0].answer):
        return turn.answer("hand_off.usage")
    question, text = asked[0].question, asked[0].answer
    if wording:
        if not (reworded := _REWORDED.fullmatch(wording)):
            return turn.answer("hand_off.keep_usage", number=number)
        question, text = reworded.groups()
    if not command.confirmed and wording:
        shown = turn.say("hand_off.keep_as", answer=text)
        return _ask_to_keep(turn, command.argument, asked, question, shown)
    if not command.confirmed:
        return await _offer_saving(turn, number, asked, text)
    place = _save_folder(turn, asked)
    try:
        file = await asyncio.to_thread(save_answer, folder / place, number, question, text)
    except OSError as error:
        failure = turn.say(
            "hand_off.not_kept", place=place, cause=error.strerror, number=command.argument
        )
        return Response(failure, Status.ERROR)
    askers = {one.sender for one in asked}
    turn.writes.append(lambda writer: saved_answers.record(writer, number, question, askers))
    return turn.answer("hand_off.kept", file=file.relative_to(folder).as_posix())


async def dismiss(turn: Turn, command: Command) -> Response:
    number = number_alone(command)
    if number is None:
        return turn.answer("hand_off.usage")
    database, now = turn.services.database, turn.message.arrived
    if not (
        await _open_hand_offs(database, number) or await live_chats.numbered(database, number, now)
    ):
        return turn.answer("hand_off.not_open", number=number)
    turn.writes.append(lambda writer: handoffs.close(writer, number, handoffs.DISMISSED))
    turn.announcements.append(lambda writer: relay.end_for_guests(turn, writer, number))
    return turn.answer("hand_off.dismissed", number=number)


async def end_live_chat(turn: Turn, command: Command) -> Response:
    """End a guest's own live chat, or for the staff the one with the given number."""
    if turn.may_answer:
        return await dismiss(turn, command)
    if (live := await live_chats.of_sender(turn.services.database, turn.message)) is None:
        return turn.answer("live.none")
    turn.writes.append(lambda writer: live_chats.end(writer, live))
    if live.personal:
        relay.mention_to_staff(turn, live, "live.guest_left")
    return turn.answer("live.ended")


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
    language = turn.services.locale(turn.language.code, guest=asked[0].guest)
    text = replies.answer(finding, "", language).plain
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
    # The askers are read in the commit, since another one may have joined.
    turn.announcements.append(lambda writer: relay.to_guests(turn, writer, number, text))


async def _offer_saving(turn: Turn, number: int, asked: Sequence[HandOff], text: str) -> Response:
    """Offer to save the answer as it stands, unless it may hold for this asker only."""
    for said in (asked[0].question, text):
        # Without a chat, only the operator's list of names counts.
        if has_name(said) or has_date(said) or await turn.services.names.among(words_of(said), ""):
            return turn.answer("hand_off.particular", number=number)
    if traces.THEN in asked[0].question:
        # Nobody would ask several messages again as one.
        return turn.answer("hand_off.keep_usage", number=number)
    return _ask_to_keep(turn, str(number), asked, asked[0].question)


def _ask_to_keep(
    turn: Turn, argument: str, asked: Sequence[HandOff], about: str, more: Text | str = ""
) -> Response:
    question = CommandConfirmation(at=turn.message.at, command="keep", argument=argument)
    key = "hand_off.keep_public" if any(one.guest for one in asked) else "hand_off.keep"
    preview = turn.say(key, question=_short(about), place=_save_folder(turn, asked))
    return ask_confirmation(turn, question, Text.join((preview, more)))


def _save_folder(turn: Turn, asked: Sequence[HandOff]) -> str:
    """Return the subfolder for a saved answer: one that those who asked may read."""
    public = turn.services.settings.knowledge.public if any(one.guest for one in asked) else None
    return Path(public or "", SAVED_FOLDER).as_posix()


def _short(question: str) -> str:
    return shorten(question, _LONGEST_QUESTION)


async def _run_of(turn: Turn, asked: HandOff) -> StoredRun | None:
    run = await traces.run_that_handed_off(
        turn.services.database, asked.sender, asked.chat, asked.question
    )
    return None if run is None or run.trace.escalated_by else run
