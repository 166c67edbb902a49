"""The real inbox, dispatcher, assistant and outbox on a real file, behind a scripted channel."""

import asyncio
import itertools
import random
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path

from benchmarks import throughput_messages as messages
from bot.app import App, open_app
from bot.channels.base import Intake, Outgoing
from bot.delivery.dispatcher import Dispatcher
from bot.encoder.loader import start
from bot.people.access import Access
from skills.core.message import Message
from skills.language.reply import Reply
from tests.support.talk import config_for

PATIENCE = 60
"""Seconds. A lost answer ends the run."""


class Chats:
    """A channel whose people each wait for their answer. Every message is accepted by itself."""

    name = "test"
    fault = None

    def __init__(self, app: App, count: int) -> None:
        self.app = app
        self.ids = [f"test:{number}" for number in range(count)]
        self.started = asyncio.Event()
        self._answers: dict[str, asyncio.Future[str]] = {}
        self._numbers = itertools.count()
        self._dice = {chat: random.Random(chat) for chat in self.ids}

    async def ask(self, chat: str, text: str) -> str:
        answer = self._answers[chat] = asyncio.get_running_loop().create_future()
        number = str(next(self._numbers))
        message = Message(chat=chat, sender=chat, id=number, text=text, at=datetime.now(UTC))
        await self._intake.accept([message], {"cursor": number})
        async with asyncio.timeout(PATIENCE):
            return await answer

    async def teach(self) -> None:
        async def lessons(chat: str) -> None:
            for text in messages.LESSONS:
                await self.ask(chat, text)

        await asyncio.gather(*map(lessons, self.ids))

    async def talk(self, count: int, mix: dict[str, int], pause: float = 0) -> list[float]:
        """Each message's seconds until its answer. People rest for `pause` s on average."""
        left, latencies = iter(range(count)), []

        async def person(chat: str) -> None:
            for _ in left:
                await asyncio.sleep(self._dice[chat].uniform(0, 2 * pause))
                text, begun = messages.message(self._dice[chat], mix), time.perf_counter()
                await self.ask(chat, text)
                latencies.append(time.perf_counter() - begun)

        await asyncio.gather(*map(person, self.ids))
        return latencies

    async def start(self, intake: Intake) -> None:
        self._intake = intake

    async def receive(self) -> None:
        self.started.set()
        await asyncio.Event().wait()

    def split(self, reply: Reply) -> list[Reply]:
        return [reply]

    async def send(self, outgoing: Outgoing) -> str:
        self._answers.pop(outgoing.chat).set_result(outgoing.reply.text.plain)
        return outgoing.key

    async def show_typing(self, chat: str, thread: str) -> None:
        pass

    async def download(self, file: object, most_bytes: int) -> bytes:
        raise NotImplementedError

    async def is_member(self, chat: str, sender: str) -> bool:
        return False


@asynccontextmanager
async def open_chats(count: int, encoder: str, **settings: object) -> AsyncIterator[Chats]:
    # Not in the system's folder for scratch files: where that is memory, an fsync costs nothing.
    with tempfile.TemporaryDirectory(prefix=".throughput-", dir=".") as folder:
        config = config_for(Path(folder), access={"messages_per_minute": 1_000_000}, **settings)
        async with open_app(config, Access([], ["test:*"])) as app:
            await start(app, encoder)
            chats = Chats(app, count)
            dispatcher = Dispatcher(app.assistant, [chats])
            serving = asyncio.create_task(dispatcher.serve(chats))
            try:
                await chats.started.wait()
                await chats.teach()
                yield chats
            finally:
                serving.cancel()
                await asyncio.wait([serving])
                await dispatcher.stop()
