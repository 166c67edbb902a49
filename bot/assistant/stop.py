"""Lets "stopp" cancel its sender's running workflow without waiting in the chat's queue."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from skills.core.message import Message
from skills.language.vocabulary import phrases, without_fillers
from skills.language.words import phrase_of, words_of
from skills.workflows.tool_loop.deadline import Deadline

_LONGEST_STOP = 40


@dataclass(slots=True)
class _Stop:
    message: Message
    stopped_work: bool = False

    def apply(self, work: Message, deadline: Deadline) -> None:
        # A messenger may deliver an old stop again, which must not end newer work.
        if self.message.at >= work.at:
            deadline.stop()
            self.stopped_work = True


class StopRequests:
    """The running workflows and queued stops, by chat and sender: nobody stops another's work."""

    def __init__(self) -> None:
        self._running: dict[tuple[str, str], tuple[Message, Deadline]] = {}
        self._queued: dict[tuple[str, str], _Stop] = {}

    def arrive(self, message: Message, chat: str) -> None:
        """Stop the sender's running workflow if the message says so.

        Call it for each message that enters the queue. `chat` is the chat's current id, which may
        differ from the message's.
        """
        if _says_stop(message):
            key = chat, message.sender
            stop = self._queued.setdefault(key, _Stop(message))
            stop.message = message
            if running := self._running.get(key):
                stop.apply(*running)

    def settle(self, message: Message) -> bool:
        """Return whether the message stopped a workflow.

        Call it for each message as it is handled.
        """
        if not _says_stop(message):
            return False
        # Without an inbox, `arrive` has not been called yet.
        self.arrive(message, message.chat)
        return self._queued.pop((message.chat, message.sender)).stopped_work

    @contextmanager
    def running(self, message: Message, deadline: Deadline) -> Iterator[None]:
        """Register a workflow as running, so that a stop can reach its deadline."""
        key = message.origin.chat, message.origin.sender
        self._running[key] = message, deadline
        if stop := self._queued.get(key):
            stop.apply(message, deadline)
        try:
            yield
        finally:
            self._running.pop(key, None)


def _says_stop(message: Message) -> bool:
    if message.forwarded or message.pressed or len(message.text) > _LONGEST_STOP:
        return False
    return phrase_of(without_fillers(words_of(message.text))) in phrases("task_stop")
