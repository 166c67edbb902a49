"""Room events and safe access to their JSON. Senders control it, so each read checks the type."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

PREFIX = "matrix:"
AUTOMATED = "org.matrix.msc1767.automated"
"""The content field with which a bot marks a message that is no notice (MSC3955)."""


def object_at(value: object, *path: str) -> Json:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def text_at(value: Json, key: str) -> str:
    text = value.get(key)
    return text if isinstance(text, str) else ""


def objects_at(value: Json, key: str) -> list[Json]:
    items = value.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


@dataclass(frozen=True, slots=True)
class Event:
    """A room event, as the homeserver sent it."""

    room: str
    source: Json

    @classmethod
    def all_of(cls, room: str, sources: Iterable[Json]) -> list["Event"]:
        events = (cls(room, source) for source in sources)
        return [event for event in events if event.id and event.sender]

    @property
    def id(self) -> str:
        return text_at(self.source, "event_id")

    @property
    def sender(self) -> str:
        return text_at(self.source, "sender")

    @property
    def type(self) -> str:
        return text_at(self.source, "type")

    @property
    def content(self) -> Json:
        return object_at(self.source, "content")

    @property
    def is_encrypted(self) -> bool:
        """Whether there is ciphertext. A deleted event keeps its type but has no content."""
        return self.type == "m.room.encrypted" and bool(self.content)

    @property
    def relation(self) -> Json:
        """The `m.relates_to` object, which is readable even while the event is encrypted."""
        return object_at(self.content, "m.relates_to")

    def related(self, relation_type: str) -> str:
        matches = self.relation.get("rel_type") == relation_type
        return text_at(self.relation, "event_id") if matches else ""

    @property
    def thread(self) -> str:
        return self.related("m.thread")

    @property
    def reply_to(self) -> str:
        """The id of the event that this one replies to, or "".

        Each message in a thread poses as a reply, for clients without threads. That does not count.
        """
        if self.thread and self.relation.get("is_falling_back") is True:
            return ""
        return text_at(object_at(self.relation, "m.in_reply_to"), "event_id")

    def membership_of(self, user: str) -> str:
        """Return the membership that this event gives the user (`invite`, `join`, ...), or ""."""
        concerns_user = self.type == "m.room.member" and self.source.get("state_key") == user
        return text_at(self.content, "membership") if concerns_user else ""

    @property
    def previous_membership(self) -> str:
        return text_at(object_at(self.source, "unsigned", "prev_content"), "membership")
