"""Fetches a guest's photo or voice message, to go along with the staff's notice."""

from bot.assistant.turn import Turn
from bot.channels.base import DownloadError, FileTooLargeError
from bot.channels.media import Media
from skills.core.message import Attachment
from skills.language.reply import Text

MOST_MEGABYTES = 10


def has_media(turn: Turn) -> bool:
    message = turn.message
    is_media = message.attachment in (Attachment.PHOTO, Attachment.VOICE)
    return turn.guest and is_media and message.file is not None


async def media_of(turn: Turn) -> tuple[Media | None, Text]:
    """Return the guest's photo or voice message, or else any reason to tell them why not."""
    message = turn.message.as_written
    if not (has_media(turn) and message.file):
        return None, Text()
    try:
        content = await turn.services.downloads.fetch(message, MOST_MEGABYTES * 1_000_000)
    except FileTooLargeError:
        return None, turn.say("live.file_too_large", most=MOST_MEGABYTES)
    except DownloadError:
        content = b""
    if not content:
        return None, turn.say("live.file_missing")
    return Media.of(content, message.file.media_type), Text()
