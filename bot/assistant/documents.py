"""Decides what becomes of a message's document, and downloads it for the command that takes it."""

from dataclasses import replace

from bot.assistant.response import Response, Status
from bot.assistant.turn import Turn
from bot.channels.base import DownloadError, FileTooLargeError
from learning.decisions import Command, Decision, Run, Silence
from learning.requests import Via
from learning.routing.router import RoutingResult
from skills.core.message import Attachment, FileReference
from skills.language.vocabulary import word_list
from skills.language.words import phrase_of, shorten, words_of

ADD_DOCUMENT, IMPORT_CALENDAR = "add_document", "import_calendar"
"""Chat commands that have no typed name."""


def redirected(turn: Turn, routed: RoutingResult) -> RoutingResult:
    """Return the routing to the command that takes the message's document, if one does."""
    command = _command_for(turn)
    if command is None or _is_explicit(routed.decision):
        return routed
    return RoutingResult(Command(command), turn.conversation.open_question(turn.message))


def with_note(turn: Turn, decision: Decision, response: Response) -> Response:
    """Say which of a document and its caption was not used."""
    caption = turn.message.text.strip()
    if not (_document(turn) and caption):
        return response
    if decision == Command(ADD_DOCUMENT) and asks_for_public(turn):
        return response
    if decision in (Command(ADD_DOCUMENT), Command(IMPORT_CALENDAR)):
        return response.framed(before=turn.say("document.caption", text=shorten(caption)).italic())
    key = "document.unused" if _command_for(turn) else "attachment.document"
    return response.framed(after=turn.say(key).italic())


def asks_for_public(turn: Turn) -> bool:
    """Whether the caption chooses the guests' subfolder, and there is one."""
    is_chosen = phrase_of(words_of(turn.message.text)) in word_list("document_public")
    return is_chosen and turn.services.settings.knowledge.public is not None


async def download(turn: Turn, file: FileReference, megabytes: int) -> bytes | Response:
    """Return the content of a file that the sender has sent in this chat, or the refusal."""
    message = replace(turn.message.as_written, file=file)
    try:
        return await turn.services.downloads.fetch(message, megabytes * 1_000_000)
    except FileTooLargeError:
        return Response(turn.say("document.too_large", most=megabytes), Status.ERROR)
    except DownloadError:
        return Response(turn.say("document.missing"), Status.ERROR)


def _document(turn: Turn) -> FileReference | None:
    message = turn.message
    is_new = message.attachment is Attachment.DOCUMENT and message.addressed and not message.part
    return message.file if is_new else None


def _command_for(turn: Turn) -> str | None:
    if turn.guest or (file := _document(turn)) is None:
        return None
    if file.name.lower().endswith(".ics") or file.media_type.startswith("text/calendar"):
        return IMPORT_CALENDAR
    return ADD_DOCUMENT if turn.may_administer else None


def _is_explicit(decision: Decision) -> bool:
    """Whether the caption is surely a request of its own, such as "notiz: ..."."""
    if isinstance(decision, Run):
        return decision.via in (Via.RULE, Via.LEARNED)
    return decision.slash if isinstance(decision, Command) else isinstance(decision, Silence)
