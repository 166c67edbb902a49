"""The Matrix channel's stored state, which is committed together with the messages."""

from collections.abc import Mapping, Sequence

from bot.channels.base import Intake
from bot.channels.matrix.events import PREFIX
from skills.core.message import Message

ACCOUNT = "account"
SINCE = "since"
"""The key of the sync token."""
JOINED = "joined "
"""A key prefix, followed by a room id. The room has been read up to the sync token.

The value is its last event's id, if that is known.
"""
REPLACED = "replaced "
"""A key prefix, followed by a room id. The bot has yet to try joining the room in the value."""
MOVED = "moved "
"""A key prefix, followed by an upgraded room's id. Its data has moved to the room in the value."""
INVITED = "invited "
"""A key prefix, followed by a room id. The value is the sender of an unanswered invite."""
UNDECRYPTED = "sealed "
"""A key prefix, followed by a room and an event id. The value is an event that awaits its key."""

Changes = dict[str, str | None]


class SyncState:
    """An in-memory copy of the stored state, which writes its changes through the intake."""

    def __init__(self, intake: Intake, state: dict[str, str]) -> None:
        self._intake = intake
        self._state = state

    @classmethod
    async def load(cls, intake: Intake, user: str) -> "SyncState":
        """Load the state, and clear it if it belongs to another account."""
        state = await intake.state()
        loaded = cls(intake, state)
        if state.get(ACCOUNT) != user:
            await loaded.commit([], dict.fromkeys(state) | {ACCOUNT: user})
        return loaded

    def get(self, key: str) -> str | None:
        return self._state.get(key)

    def under(self, prefix: str) -> dict[str, str]:
        """Return the entries whose key has this prefix, with the prefix removed."""
        return {k.removeprefix(prefix): v for k, v in self._state.items() if k.startswith(prefix)}

    async def move_room(self, old: str, new: str) -> None:
        await self._intake.move_chat(PREFIX + old, PREFIX + new)

    async def commit(self, messages: Sequence[Message], changes: Mapping[str, str | None]) -> None:
        changed = {key: value for key, value in changes.items() if value != self._state.get(key)}
        if messages or changed:
            await self._intake.accept(messages, changed)
        for key, value in changed.items():
            if value is None:
                self._state.pop(key, None)
            else:
                self._state[key] = value
