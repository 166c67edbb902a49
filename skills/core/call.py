"""The `Call`, which gives a skill its request, the request's context and the services it needs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Protocol

from skills.core.encoder import Encoder
from skills.core.jobs import Worker
from skills.core.scheduling import give_way
from skills.core.slots import Tagged, Tagger
from skills.core.storage import Reader
from skills.core.values import PlainValue, TypedValue
from skills.language.locale import Locale

Value = PlainValue | TypedValue
Args = Mapping[str, Value]


@dataclass(frozen=True, slots=True)
class PreviousRequest:
    """The sender's previous request in this chat, if it was made in the last ten minutes."""

    skill: str
    args: Args
    age: timedelta = timedelta()


@dataclass(frozen=True, slots=True)
class Group:
    """A group chat's id and title."""

    chat: str
    title: str


class Groups(Protocol):
    """A lookup of the groups that a sender is a member of."""

    async def joined_by(self, sender: str, chats: Iterable[str]) -> list[Group]:
        """Return the groups among `chats` that the sender is in. May query the messenger."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    """The input to a skill's functions: the request, its context, its arguments and services."""

    request: str
    """The id of the request. It stays the same when the sender corrects the bot."""
    text: str
    """The request as it was typed."""
    quoted: str | None
    chat: str
    sender: str
    now: datetime
    """When the message in hand was written, in the sender's time zone."""
    language: Locale
    database: Reader
    groups: Groups
    worker: Worker
    tagger: Tagger
    encoder: Encoder | None
    group: bool = False
    guest: bool = False
    thread: str = ""
    refers_to: str | None = None
    """The id of the display or question that the message replies to."""
    previous: PreviousRequest | None = None
    """Set for `claim` and `proposers` only."""
    args: Args = field(default_factory=dict)
    state: Any = None
    """For `run`, the state of the confirmed `Preview`; for `undo`, what the write returned."""

    async def tagged(self, label: str) -> Tagged:
        """The request's slots, taking it for a sentence of this label."""
        await give_way(self.text)
        return await self.tagger.tag(label, self.text)
