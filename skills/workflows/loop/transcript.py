"""Between the stored history and the messages that an endpoint gets and gives."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from skills.core.model import ChatMessage, ToolCall
from skills.workflows.loop import prompts
from skills.workflows.loop.progress import Pending, Progress
from skills.workflows.loop.tools import Tool, specs_of

MOST_CALLS = 10
"""In one round."""


class Transcript:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._specs = specs_of(tools)
        self.specs = tuple(self._specs.values())
        # Results name a tool by its key, so a model may do so too.
        self._keys = {name: key for key, spec in self._specs.items() for name in (key, spec.name)}
        self._asides: defaultdict[int, list[ChatMessage]] = defaultdict(list)
        """By the place in the history. They are never stored."""

    def messages(self, progress: Progress) -> Iterator[ChatMessage]:
        for position, message in enumerate(progress.history):
            yield from self._asides[position]
            yield message
        yield from self._asides[len(progress.history)]

    def aside(self, position: int, answer: str, reply: str) -> None:
        # Some endpoints refuse an empty message, and some a user's right after a tool's.
        self._asides[position] += (
            ChatMessage("assistant", answer or "…"),
            ChatMessage("user", reply),
        )

    def with_calls(self, progress: Progress, message: ChatMessage) -> Progress:
        """Its sound calls are now pending. Of the others, the model only hears that they failed."""
        taken = {earlier.answers for earlier in progress.history} | {""}
        calls, pending = [], []
        for call in message.calls[:MOST_CALLS]:
            if call.args is None or (key := self._keys.get(call.name)) is None:
                continue
            name = f"call{len(taken):05}" if call.id in taken else call.id
            taken.add(name)
            calls.append(ToolCall(self._specs[key].name, call.args, name))
            pending.append(Pending(tool=key, args=call.args, call=name))
        history = progress.history + ((replace(message, calls=tuple(calls)),) if calls else ())
        if len(calls) < len(message.calls):
            self.aside(len(history) + len(calls), "", prompts.NOT_RUN)
        return replace(
            progress, history=history, pending=tuple(pending), rounds=progress.rounds + 1
        )
