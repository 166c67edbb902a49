"""An in-memory inbox, for testing a channel by itself."""

import asyncio


class MemoryIntake:
    def __init__(self, allowed=None):
        self.messages = asyncio.Queue()
        self.moves = []
        self._allowed = allowed
        self._state = {}
        self._seen = set()

    async def state(self):
        return dict(self._state)

    async def accept(self, messages, state):
        for message in messages:
            if (message.chat, message.id) not in self._seen:
                self._seen.add((message.chat, message.id))
                self.messages.put_nowait(message)
        merged = self._state | dict(state)
        self._state = {key: value for key, value in merged.items() if value is not None}

    async def move_chat(self, old, new):
        self.moves.append((old, new))

    def allows(self, sender, chat):
        return self._allowed is None or bool({sender, chat} & set(self._allowed))

    async def next(self):
        return await asyncio.wait_for(self.messages.get(), 20)
