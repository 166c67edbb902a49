"""Offers the coming appointments of an .ics file, and saves them after a yes."""

from dataclasses import replace

from pydantic import TypeAdapter

from bot.assistant.documents import IMPORT_CALENDAR, download
from bot.assistant.questions import ask_confirmation
from bot.assistant.response import Response, Status
from bot.assistant.turn import Turn
from bot.assistant.undo import record_write
from learning import requests
from learning.decisions import Command
from learning.dialogue import CommandConfirmation
from learning.requests import request_from
from skills.core.feeds import Event
from skills.core.message import FileReference
from skills.documents.text import DocumentError
from skills.language.reply import Text
from skills.language.words import shorten
from skills.reminders import ics_import, ics_reader, replies
from skills.reminders.arguments import Intent

_EVENTS = TypeAdapter(list[Event])


async def import_calendar(turn: Turn, command: Command) -> Response:
    if turn.message.file and not command.confirmed:
        return await _offer(turn, turn.message.file)
    # As a write of the skill that adds reminders, it is undone like any other.
    request = replace(request_from(turn.message), text="", own_words=False, skill=Intent.ADD.value)
    events = _EVENTS.validate_json(command.argument)
    default_time = turn.services.settings.reminders.default_time
    result = await ics_import.save(turn.call(request), events, default_time)
    if result.write:
        turn.writes.append(lambda writer: requests.save(writer, turn.message.chat, request))
        record_write(turn, request, result)
    return Response(result.text, Status.ERROR if result.failed else Status.DONE)


async def _offer(turn: Turn, file: FileReference) -> Response:
    content = await download(turn, file, ics_reader.MAX_BYTES // 1_000_000)
    if isinstance(content, Response):
        return content
    call = turn.call(request_from(turn.message))
    try:
        calendar = await ics_reader.read_calendar(content, call.now)
    except DocumentError as error:
        cause = f"{shorten(file.name)}: {error}"
        return Response(turn.say("document.unreadable", cause=cause), Status.ERROR)
    default_time = turn.services.settings.reminders.default_time
    found = await ics_import.select(call, calendar.events, default_time)
    remarks = Text.join(
        (
            turn.say("import.known", count=found.known) if found.known else "",
            turn.say("import.left_out", count=calendar.left_out) if calendar.left_out else "",
            turn.say("import.more", most=ics_import.MOST_AT_ONCE) if found.has_more else "",
        )
    )
    if not found.new:
        return Response(Text.join((turn.say("import.nothing"), remarks)))
    argument = _EVENTS.dump_json(list(found.new)).decode()
    question = CommandConfirmation(at=turn.message.at, command=IMPORT_CALENDAR, argument=argument)
    listed = replies.counted(call, "import.offer", list(found.new.values()))
    return ask_confirmation(turn, question, Text.join((listed, remarks)))
