"""What the state of each joined room says: its name, whether it is a group, and its upgrade."""

from bot.channels.matrix.client import Client
from bot.channels.matrix.events import Event, Json, object_at, objects_at, text_at

_NAME = "m.room.name"
_CREATE = "m.room.create"
_TOMBSTONE = "m.room.tombstone"
_FUNCTIONAL_MEMBERS = "io.element.functional_members"


class Rooms:
    """The room state that nio does not get to see. A session's first sync brings all of it."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._state: dict[tuple[str, str], Event] = {}

    def update(self, joined: Json) -> None:
        for room in joined:
            for section in ("state", "timeline"):
                for event in Event.all_of(
                    room, objects_at(object_at(joined, room, section), "events")
                ):
                    wanted = event.type in (_NAME, _CREATE, _TOMBSTONE, _FUNCTIONAL_MEMBERS)
                    if wanted and event.source.get("state_key") == "":
                        self._state[room, event.type] = event

    def name(self, room: str) -> str:
        return text_at(self._content(room, _NAME), "name")

    def member_name(self, room: str, user: str) -> str:
        members = self._client.rooms[room].users if room in self._client.rooms else {}
        shown = members[user].display_name if user in members else None
        return shown if shown and isinstance(shown, str) else user[1:].partition(":")[0]

    def is_group(self, room: str, *senders: str) -> bool:
        """Whether it has several people. Service members, such as a bridge's bot, are none.

        The `senders` count in any case: they may have left by the end of the sync.
        """
        listed = self._content(room, _FUNCTIONAL_MEMBERS).get("service_members")
        services = [self._client.user_id, *(listed if isinstance(listed, list) else ())]
        members = self._client.rooms[room].users if room in self._client.rooms else ()
        return len({*senders, *(user for user in members if user not in services)}) > 1

    def replacement(self, room: str) -> str:
        """Return the room that this one's tombstone points to, or ""."""
        return text_at(self._content(room, _TOMBSTONE), "replacement_room")

    def upgrader(self, room: str) -> str:
        return self._state[room, _TOMBSTONE].sender

    def replaced(self) -> list[str]:
        return [room for room, kind in self._state if kind == _TOMBSTONE and self.replacement(room)]

    def latest(self, room: str) -> str:
        """Follow the room's upgrades, as far as the bot has joined the new rooms.

        Both rooms must name each other: else anybody could claim a room's data, or dump theirs.
        """
        path = [room]
        while (new := self.replacement(path[-1])) in self._client.rooms and new not in path:
            if object_at(self._content(new, _CREATE), "predecessor").get("room_id") != path[-1]:
                break
            path.append(new)
        return path[-1]

    def _content(self, room: str, kind: str) -> Json:
        event = self._state.get((room, kind))
        return event.content if event else {}
