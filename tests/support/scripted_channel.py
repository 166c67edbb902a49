"""A scripted channel, and the real dispatcher behind it."""

import asyncio
import contextlib
import itertools
from collections import deque
from datetime import UTC, datetime

from bot.app import open_app
from bot.delivery.dispatcher import Dispatcher
from bot.delivery.handler import Pauses
from bot.people.access import Access
from skills.core.message import Message
from skills.core.skill import Result, Risk, Skill, Wording
from skills.language.reply import Text
from tests.support.talk import config_for


class ScriptedChannel:
    name = "test"

    def __init__(self):
        self.fault = None
        self.faults = deque()
        self.attempts = []
        self.files = {}
        """Contents by `FileReference.source`."""
        self.downloaded = []
        self.sent = asyncio.Queue()
        self.typing = asyncio.Event()
        self.started = asyncio.Event()
        self._ids = itertools.count()

    async def start(self, intake):
        self.intake = intake
        self.started.set()

    async def receive(self):
        await asyncio.Event().wait()

    def split(self, reply):
        return reply.split(lambda text: len(text.plain) <= 250)

    async def send(self, outgoing):
        self.attempts.append(outgoing)
        if self.faults:
            raise self.faults.popleft()
        self.sent.put_nowait(outgoing)
        return outgoing.key

    async def download(self, file, most_bytes):
        self.downloaded.append(file.source)
        return self.files[file.source]

    async def show_typing(self, chat, thread):
        self.typing.set()

    async def is_member(self, chat, sender):
        return False

    def message(self, text, chat="test:anna", **fields):
        fields = {"sender": "test:anna", "id": str(next(self._ids))} | fields
        return Message(chat=chat, text=text, **{"at": datetime.now(UTC)} | fields)

    async def say(self, *texts, **fields):
        await self.intake.accept([self.message(text, **fields) for text in texts], {})

    async def reply(self):
        return await asyncio.wait_for(self.sent.get(), 20)

    async def text(self):
        return (await self.reply()).reply.text.plain

    async def by_chat(self, count):
        """The next replies' texts. Only within a chat is their order fixed."""
        texts = {}
        for _ in range(count):
            sent = await self.reply()
            texts.setdefault(sent.chat, []).append(sent.reply.text.plain)
        return texts


class Slow:
    """A skill that answers when the test lets it."""

    def __init__(self, name="lange warten", key="slow"):
        self.begun, self.release = asyncio.Event(), asyncio.Event()
        wordings = {"de": Wording(names=(name,), rules=(name,))}
        self.skill = Skill(key=key, wordings=wordings, risk=Risk.READS, run=self._run)

    async def in_hand(self):
        await asyncio.wait_for(self.begun.wait(), 20)

    async def _run(self, call):
        self.begun.set()
        await self.release.wait()
        return Result(Text.of("fertig"))


@contextlib.asynccontextmanager
async def running(folder, channel, skills=(), grace=20, admins=(), **settings):
    access = Access(list(admins), ["test:anna", "test:family"])
    async with open_app(config_for(folder, **settings), access, skills) as app:
        pauses = Pauses(first_retry=0.01, longest_retry=0.02, before_typing=0.01, grace=grace)
        dispatcher = Dispatcher(app.assistant, [channel], pauses)
        channel.app = app
        channel.started.clear()
        serving = asyncio.create_task(dispatcher.serve(channel))
        await channel.started.wait()
        try:
            yield dispatcher
        finally:
            serving.cancel()
            await asyncio.wait([serving])
            await dispatcher.stop()
