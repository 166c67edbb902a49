"""The `Channel` and `Intake` protocols, their errors, and the heartbeat for health checks.

The protocols are the contract between a messenger and the durable inbox and outbox.
"""

import asyncio
import time
from collections.abc import AsyncIterable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from skills.core.message import FileReference, Message
from skills.language.reply import Reply


class Intake(Protocol):
    """The inbox as one channel uses it."""

    async def state(self) -> dict[str, str]:
        """Return the state that `accept` has stored for this channel, such as its cursor."""

    async def accept(self, messages: Sequence[Message], state: Mapping[str, str | None]) -> None:
        """Commit the messages and the state together; None deletes a key.

        Only then may the channel confirm them to the messenger. A message whose chat and id
        are already known is dropped.
        """

    async def move_chat(self, old: str, new: str) -> None:
        """Move a chat's data and permission to its new id. Harmless when repeated."""

    def allows(self, sender: str, chat: str) -> bool:
        """Whether to accept this sender's invite: they have access there, or may bring a code."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Outgoing:
    """One message for a channel to send."""

    key: str
    """A unique id that is the same for every attempt to send it, across restarts too."""
    chat: str
    reply: Reply
    """One of the parts that `Channel.split` made."""
    thread: str = ""
    reply_to: str | None = None
    """The message to show it as a reply to. Set in groups."""
    notify: str | None = None
    """The person to notify, on a messenger where the bot's messages are otherwise silent."""
    file_for: str | None = None
    """The person who asked for the reply's file, and who is told if that is refused."""


class RetryLaterError(Exception):
    """The messenger did not take the message, or hand over the file, this time."""

    def __init__(self, cause: str, *, after: float | None = None, uncertain: bool = False) -> None:
        super().__init__(cause)
        self.after = after
        """Seconds that the messenger asked to wait."""
        self.uncertain = uncertain
        """It may have arrived all the same, and sending it again could show it twice."""


class UndeliverableError(Exception):
    """The messenger will never take the message."""


class FileRefusedError(UndeliverableError):
    """The text has arrived, but the messenger will never take its file."""

    def __init__(self, cause: str, message_id: str) -> None:
        super().__init__(cause)
        self.message_id = message_id


class ChatMovedError(Exception):
    """The chat has a new id, as when a Telegram group becomes a supergroup."""

    def __init__(self, new_chat: str) -> None:
        super().__init__(new_chat)
        self.new_chat = new_chat


class DownloadError(Exception):
    """A message's file cannot be had. The cause is safe to log."""


class FileTooLargeError(DownloadError):
    """The file is over the caller's limit, or the messenger's."""


class Channel(Protocol):
    """A connection to one messenger."""

    name: str
    """The prefix of its sender and chat ids."""

    @property
    def fault(self) -> str | None:
        """None if the last poll succeeded and was recent; else a short cause without secrets."""

    async def start(self, intake: Intake) -> None:
        """Get ready to send. Waits out an outage; raises `SetupError` for refused credentials."""

    async def receive(self) -> None:
        """Hand updates to the intake until cancelled, waiting out every outage."""

    def split(self, reply: Reply) -> list[Reply]:
        """Split the reply into parts within the messenger's size limit. Works before `start`."""

    async def send(self, outgoing: Outgoing) -> str:
        """Try once, with the reply's file if it has one, and return the message's id.

        Raises `RetryLaterError`, `UndeliverableError` or `ChatMovedError`.
        """

    async def download(self, file: FileReference, most_bytes: int) -> bytes:
        """Try once to get a received file, and stop reading past `most_bytes`.

        Raises `RetryLaterError` or `DownloadError`.
        """

    async def show_typing(self, chat: str, thread: str) -> None:
        """Show for about five seconds that an answer is coming. Never raises."""

    async def is_member(self, chat: str, sender: str) -> bool:
        """Whether the sender is in the group right now. False where that cannot be told."""

    async def close(self) -> None:
        """Release connections. Harmless before `start`."""


async def read_capped(chunks: AsyncIterable[bytes], most_bytes: int) -> bytes:
    content = bytearray()
    async for chunk in chunks:
        content += chunk
        if len(content) > most_bytes:
            raise FileTooLargeError
    return bytes(content)


async def read_local(path: Path, most_bytes: int) -> bytes:
    def read() -> bytes:
        with path.open("rb") as file:
            return file.read(most_bytes + 1)

    try:
        content = await asyncio.to_thread(read)
    except OSError as error:
        raise DownloadError(error.strerror) from None
    if len(content) > most_bytes:
        raise FileTooLargeError
    return content


class Heartbeat:
    """Tracks whether a channel's polls succeed, for `Channel.fault`."""

    def __init__(self, patience: float, clock: Callable[[], float] = time.monotonic) -> None:
        """A success is valid for `patience` seconds, so that a stuck loop is a fault too."""
        self._patience = patience
        self._clock = clock
        self._cause: str | None = "starting"
        self._last_success = clock()

    @property
    def fault(self) -> str | None:
        stuck = self._clock() - self._last_success > self._patience
        return self._cause or ("stalled" if stuck else None)

    def succeeded(self) -> None:
        self._cause, self._last_success = None, self._clock()

    def failed(self, cause: str) -> None:
        self._cause = cause
