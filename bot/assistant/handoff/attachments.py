"""Fetches a guest's photo or voice message, to go along with the staff's notice."""

from contextlib import suppress
from datetime import datetime

from bot.assistant.handoff import store as handoffs
from bot.assistant.services import Services
from bot.assistant.turn import Turn
from bot.channels.base import DownloadError, FileTooLargeError
from bot.channels.media import Media
from skills.core.message import Attachment, Message
from skills.language.reply import Text

MOST_MEGABYTES = 10


def with_media(turn: Turn) -> Message | None:
    """Return the message, if it is a guest's photo or voice message."""
    message = turn.message.as_written
    is_media = message.attachment in (Attachment.PHOTO, Attachment.VOICE) and message.file
    return message if turn.guest and is_media else None


async def media_of(turn: Turn, request: str | None = None) -> tuple[Media | None, Text]:
    """Return the file of the held request or of this message, or else any reason why not."""
    held = await handoffs.held_with_file(turn.services.database, request)
    message = held or with_media(turn)
    try:
        return await _fetch(turn.services, message) if message else None, Text()
    except FileTooLargeError:
        return None, turn.say("live.file_too_large", most=MOST_MEGABYTES)
    except DownloadError:
        return None, turn.say("live.file_missing")


async def overdue_media(services: Services, now: datetime) -> dict[str, Media]:
    """Return the files of the overdue held questions that can still be had, by request."""
    found = {}
    for request in await handoffs.overdue(services.database, now):
        if message := await handoffs.held_with_file(services.database, request):
            with suppress(DownloadError):
                found[request] = await _fetch(services, message)
    return found


async def _fetch(services: Services, message: Message) -> Media:
    content = await services.downloads.fetch(message, MOST_MEGABYTES * 1_000_000)
    if not (content and message.file):
        raise DownloadError("the file is empty")
    return Media.of(content, message.file.media_type)
