"""What the channel keeps in the intake's state, committed together with the messages."""

from collections.abc import Mapping, Sequence

from bot.channels.base import Intake
from skills.core.message import Message

ACCOUNT = "account"
SINCE = "since"
"""The sync token."""
JOINED = "joined "
"""With a room id: the room has been read up to the sync token."""
INVITED = "invited "
"""With a room id: who sent the invite that is yet to be answered."""
SEALED = "sealed "
"""With a room and an event id: an event that waits for its key."""

Changes = dict[str, str | None]


class SyncState:
    def __init__(self, intake: Intake, state: dict[str, str]) -> None:
        self._intake = intake
        self._state = state

    @classmethod
    async def load(cls, intake: Intake, user: str) -> "SyncState":
        state = await intake.state()
        progress = cls(intake, state)
        if state.get(ACCOUNT) != user:
            await progress.commit([], dict.fromkeys(state) | {ACCOUNT: user})
        return progress

    def get(self, key: str) -> str | None:
        return self._state.get(key)

    def under(self, prefix: str) -> dict[str, str]:
        return {k.removeprefix(prefix): v for k, v in self._state.items() if k.startswith(prefix)}

    async def commit(self, messages: Sequence[Message], changes: Mapping[str, str | None]) -> None:
        news = {key: value for key, value in changes.items() if value != self._state.get(key)}
        if messages or news:
            await self._intake.accept(messages, news)
        for key, value in news.items():
            if value is None:
                self._state.pop(key, None)
            else:
                self._state[key] = value
