"""The Matrix channel's stored state, which is committed together with the messages."""

from collections.abc import Mapping, Sequence

from bot.channels.base import Intake
from skills.core.message import Message

ACCOUNT = "account"
SINCE = "since"
"""The key of the sync token."""
JOINED = "joined "
"""A key prefix, followed by a room id. The room has been read up to the sync token."""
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

    async def commit(self, messages: Sequence[Message], changes: Mapping[str, str | None]) -> None:
        changed = {key: value for key, value in changes.items() if value != self._state.get(key)}
        if messages or changed:
            await self._intake.accept(messages, changed)
        for key, value in changed.items():
            if value is None:
                self._state.pop(key, None)
            else:
                self._state[key] = value
