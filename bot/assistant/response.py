"""The `Response` that the assistant returns for one message, and notices to other chats."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from bot.channels.media import Media
from learning.requests import Via
from skills.core.message import Message
from skills.core.storage import Writer
from skills.core.values import PlainValue
from skills.language.reply import Button, File, Reply, Text


class Status(StrEnum):
    """How a message ended. The values appear in `gemerkt chat --json`."""

    DONE = "done"
    ASKED = "asked"
    CONFIRM = "confirm"
    ANSWERED = "answered"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Notice:
    """A message that the bot sends on its own initiative, to any chat."""

    chat: str
    text: Text
    person: str
    thread: str = ""
    about: str | None = None
    """The question id that a reply to this notice will carry."""
    buttons: tuple[Button, ...] = ()
    media: Media | None = None
    """Follows the text."""


Announcement = Callable[[Writer], Awaitable[Sequence[Notice]]]
"""A database write that returns notices to send."""


@dataclass(frozen=True, slots=True)
class Response:
    """The reply to one message, with how it was routed and what else is to be sent."""

    text: Text = field(default_factory=Text)
    """Empty if the bot keeps silent."""
    status: Status = Status.ANSWERED
    via: Via = Via.RULE
    skill: str | None = None
    args: Mapping[str, PlainValue] = field(default_factory=dict)
    choices: Mapping[str, str] = field(default_factory=dict)
    """The offered skills' labels, by key."""
    actions: Mapping[str, str] = field(default_factory=dict)
    """What picking each of them would do, in words."""
    buttons: tuple[Button, ...] = ()
    question: str | None = None
    request: str | None = None
    """The id of the request that a reply to this response would correct."""
    sources: tuple[str, ...] = ()
    file: File | None = None
    transcript: str | None = None
    llm_calls: int = 0
    notices: tuple[Notice, ...] = ()
    spoken: str = ""
    """What a voice message is to read out."""
    rest: Message | None = None
    """A further request of the same message, to be handled next."""

    @property
    def reply(self) -> Reply:
        return Reply(self.text, self.buttons, self.question, self.file)

    def followed_by(self, later: "Response") -> "Response":
        """Merge two responses.

        Status and skill are the first's, unless the later one asks or failed.
        """
        leading = self if later.status in (Status.DONE, Status.ANSWERED) else later
        return replace(
            leading,
            text=Text.join((self.text, later.text), "\n\n"),
            buttons=later.buttons,
            question=later.question,
            file=later.file,
            transcript=self.transcript,
            sources=tuple(dict.fromkeys((*self.sources, *later.sources))),
            llm_calls=self.llm_calls + later.llm_calls,
            notices=self.notices + later.notices,
            rest=later.rest,
        )

    def framed(self, *, before: Text | str = "", after: Text | str = "") -> "Response":
        """Return the response with a paragraph added before or after its text."""
        return replace(self, text=Text.join((before, self.text, after), "\n\n"))
