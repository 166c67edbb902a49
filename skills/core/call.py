"""The `Call`, which gives a skill its request, the request's context and the services it needs."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Protocol

from skills.core.encoder import Encoder
from skills.core.feeds import Feed
from skills.core.jobs import Worker
from skills.core.message import Address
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


@dataclass(frozen=True, slots=True)
class Contact:
    """A person who shares a group with the sender."""

    id: str
    name: str
    group: Group
    private_chat: str | None
    """Their own chat with the bot, if they have one."""


class Groups(Protocol):
    """A lookup of the groups that a sender is a member of."""

    async def joined_by(self, sender: str, chats: Iterable[str]) -> list[Group]:
        """Return the groups among `chats` that the sender is in. May query the messenger."""

    async def contacts(self, viewer: "Viewer") -> list[Contact]:
        """Return the people of this group, or in private of the sender's groups, the sender too."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Viewer:
    """Who is looking, from which chat and when: all that it takes to show stored things."""

    chat: str
    sender: str
    now: datetime
    """When the message in hand was written, in the sender's time zone."""
    language: Locale
    database: Reader
    groups: Groups
    group: bool = False
    feeds: Sequence[Feed] = ()
    """The operator's calendars that may be seen here."""
    address: Address | None = None
    """The account and chat in use, which for a linked person are not `sender` and `chat`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Call(Viewer):
    """The input to a skill's functions: the request, its context, its arguments and services."""

    request: str
    """The id of the request. It stays the same when the sender corrects the bot."""
    text: str
    """The request as it was typed."""
    quoted: str | None
    worker: Worker
    tagger: Tagger
    encoder: Encoder | None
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

    async def earlier_change(self, skill: str) -> dict[str, Any]:
        """The undo state of the skill's earlier try at this request, which is to be taken back."""
        sql = "SELECT state FROM changes WHERE request = ? AND skill = ?"
        row = await self.database.row(sql, self.request, skill)
        state = json.loads(row["state"]) if row else None
        return state if isinstance(state, dict) else {}

    async def likeliest(self, labels: Sequence[str]) -> str:
        """Which of a skill's labels the request fits best."""
        if len(labels) == 1 or not self.text:
            return labels[0]
        chances = await self.tagger.classify(self.text)
        return max(labels, key=lambda label: chances.get(label, 0))
