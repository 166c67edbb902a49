"""Lets "stopp" reach its sender's running workflow, ahead of the chat's queue."""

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
    met_work: bool = False

    def apply(self, work: Message, watch: Deadline) -> None:
        # A messenger may hand an old message over again.
        if self.message.at >= work.at:
            watch.stop()
            self.met_work = True


class StopRequests:
    """Both by chat and sender, so that nobody stops another's work."""

    def __init__(self) -> None:
        self._running: dict[tuple[str, str], tuple[Message, Deadline]] = {}
        self._queued: dict[tuple[str, str], _Stop] = {}

    def arrive(self, message: Message, chat: str) -> None:
        """For each message, as it enters the queue of the chat, which may have moved."""
        if _says_stop(message):
            key = chat, message.sender
            stop = self._queued.setdefault(key, _Stop(message))
            stop.message = message
            if running := self._running.get(key):
                stop.apply(*running)

    def settle(self, message: Message) -> bool:
        """For each message, when its turn comes: whether it has ended a workflow."""
        if not _says_stop(message):
            return False
        # Without an inbox, it arrives only now.
        self.arrive(message, message.chat)
        return self._queued.pop((message.chat, message.sender)).met_work

    @contextmanager
    def watching(self, message: Message, watch: Deadline) -> Iterator[None]:
        key = message.chat, message.sender
        self._running[key] = message, watch
        if stop := self._queued.get(key):
            stop.apply(message, watch)
        try:
            yield
        finally:
            self._running.pop(key, None)


def _says_stop(message: Message) -> bool:
    if message.forwarded or message.pressed or len(message.text) > _LONGEST_STOP:
        return False
    return phrase_of(without_fillers(words_of(message.text))) in phrases("task_stop")
