"""Fetches a message's file from its messenger, within a size limit."""

import logging
from collections.abc import Awaitable, Callable

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from bot.channels.base import DownloadError, FileTooLargeError, RetryLaterError
from bot.people.access import Access
from skills.core.message import FileReference, Message

log = logging.getLogger(__name__)

ATTEMPTS = 3

Download = Callable[[FileReference, int], Awaitable[bytes]]


class Downloads:
    """The only way to a file's content. It is held in memory, and never written to disk."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self.messengers: dict[str, Download] = {}
        """Each channel's `download`."""

    async def fetch(self, message: Message, most_bytes: int) -> bytes:
        """Return the content of the message's file. Raises `DownloadError`.

        A stranger's file is refused, and so is one that was not meant for the bot.
        """
        message = message.as_written
        file, download = message.file, self.messengers.get(message.channel)
        admitted = message.addressed and self._access.allows(message.sender, message.chat)
        if not (file and download and admitted):
            raise DownloadError("no file for the bot")
        if (file.size or 0) > most_bytes:
            raise FileTooLargeError
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(RetryLaterError),
            stop=stop_after_attempt(ATTEMPTS),
            wait=wait_exponential(multiplier=0.5),
            reraise=True,
        )
        try:
            return await retrying(download, file, most_bytes)
        except FileTooLargeError:
            raise
        except (RetryLaterError, DownloadError) as error:
            log.warning("Could not download a file in %s: %s", message.chat, error)
            raise DownloadError(str(error)) from None
