"""Puts a document from an admin into the knowledge folder, after a yes."""

import asyncio
import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from bot.assistant.documents import ADD_DOCUMENT, asks_for_public, download
from bot.assistant.questions import ask_confirmation
from bot.assistant.response import Response, Status
from bot.assistant.turn import Turn
from bot.storage.files import private_file
from learning.decisions import Command
from learning.dialogue import CommandConfirmation
from skills.core.message import FileReference
from skills.documents.text import DocumentError
from skills.knowledge.types import Passage
from skills.language.reply import Button, Text
from skills.language.vocabulary import word_list
from skills.language.words import shorten

if TYPE_CHECKING:
    from skills.knowledge.folder import Folder

MOST_MEGABYTES = 20
_LONGEST_NAME = 200
"""In bytes."""
_NO_PLAIN_NAME = re.compile(r"^[.~]|[/\\]")
_UNUSUAL = re.compile(r"[^\w .,()&+-]")


@dataclass(frozen=True, slots=True)
class _Upload:
    """What a confirmation is about. The content is not kept, but downloaded again."""

    file: FileReference
    name: str
    public: bool = False
    replaces: bool = False

    @property
    def argument(self) -> str:
        return _JSON.dump_json(self).decode()


_JSON = TypeAdapter(_Upload)


async def add_document(turn: Turn, command: Command) -> Response:
    """Offer to store the message's file, or go on with the upload that the argument holds."""
    folder, file = turn.services.knowledge, turn.message.file
    if folder is None:
        return Response(turn.say("document.no_folder"), Status.ERROR)
    if command.argument or file is None:
        upload = _JSON.validate_json(command.argument)
        if not command.confirmed:
            return _offer(turn, folder.path, upload)
    elif name := _safe_name(file.name):
        upload = _Upload(file, name, asks_for_public(turn))
    else:
        return Response(turn.say("document.bad_name", name=shorten(file.name)), Status.ERROR)
    try:
        return await _take(turn, folder, upload, confirmed=command.confirmed)
    except DocumentError as error:
        return Response(turn.say("document.unreadable", cause=error), Status.ERROR)
    except OSError as error:
        return Response(turn.say("document.not_stored", cause=error.strerror), Status.ERROR)


async def _take(turn: Turn, folder: "Folder", upload: _Upload, *, confirmed: bool) -> Response:
    """Read the file, and then store it or ask first."""
    # Imported here, so that a bot without a folder does not load the readers.
    from skills.knowledge.sources.formats import check_suffix, read_content

    check_suffix(upload.name)
    content = await download(turn, upload.file, MOST_MEGABYTES)
    if isinstance(content, Response):
        return content
    language, place = turn.services.settings.language, _place(turn, upload)
    passages = await asyncio.to_thread(read_content, content, upload.name, language)
    store = partial(_store, folder.path / place, content, replaces=upload.replaces)
    if not (confirmed and await asyncio.to_thread(store)):
        return _offer(turn, folder.path, upload)
    await folder.refresh()
    stored = (turn.say("document.stored", place=place), _audience(turn, upload))
    return Response(Text.join((Text.join(stored, " "), _summary(turn, passages))), Status.DONE)


def _offer(turn: Turn, folder: Path, upload: _Upload) -> Response:
    place, other = _place(turn, upload), replace(upload, public=not upload.public)
    upload = replace(upload, replaces=os.path.lexists(folder / place))
    lines = [turn.say("document.offer", place=place), _audience(turn, upload)]
    lines += [turn.say("document.replaces")] * upload.replaces
    question = CommandConfirmation(
        at=turn.message.at, command=ADD_DOCUMENT, argument=upload.argument
    )
    if not turn.services.settings.knowledge.public:
        return ask_confirmation(turn, question, Text.join(lines))
    if os.path.lexists(folder / _place(turn, other)):
        lines.append(turn.say("document.twin", place=_place(turn, other)))
    switch = "public" if other.public else "private"
    lines.append(turn.say(f"document.make_{switch}", place=_place(turn, other)))
    variants = {
        word: replace(upload, public=choice == "public").argument
        for choice in ("public", "private")
        for word in word_list(f"document_{choice}")
    }
    response = ask_confirmation(turn, replace(question, variants=variants), Text.join(lines))
    button = Button(turn.say(f"document.button_{switch}").plain, switch)
    return replace(response, buttons=(*response.buttons, button))


def _place(turn: Turn, upload: _Upload) -> str:
    subfolder = turn.services.settings.knowledge.public if upload.public else None
    return str(PurePosixPath(subfolder or "", upload.name))


def _audience(turn: Turn, upload: _Upload) -> Text:
    return turn.say("document.for_guests" if upload.public else "document.not_for_guests")


def _safe_name(claimed: str) -> str | None:
    """Return the name with unusual characters replaced. None for a path or a hidden file."""
    name = _UNUSUAL.sub("_", unicodedata.normalize("NFC", claimed.strip()))
    is_plain = not _NO_PLAIN_NAME.search(claimed.strip())
    return name if is_plain and 0 < len(name.encode()) <= _LONGEST_NAME else None


def _store(path: Path, content: bytes, *, replaces: bool) -> bool:
    """Write the file. Return False if that would replace one unannounced."""
    if os.path.lexists(path) and not replaces:
        # After a crash, the yes is handled again and finds its own file.
        return path.is_file() and path.read_bytes() == content
    path.parent.mkdir(parents=True, exist_ok=True)
    with private_file(path, overwrite=replaces) as file:
        file.write(content)
    path.chmod(0o644)
    return True


def _summary(turn: Turn, passages: Sequence[Passage]) -> Text:
    rows = sum(bool(passage.cells) for passage in passages)
    counts = {"rows": rows, "paragraphs": len(passages) - rows}
    parts = (turn.say(f"document.{kind}", count=count) for kind, count in counts.items() if count)
    first = shorten(passages[0].text, 200)
    return turn.say("document.read", parts=Text.join(parts, ", "), first=first)
