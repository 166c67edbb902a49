"""The Matrix channel by itself, on an in-memory inbox."""

import asyncio
import contextlib
import json
import secrets

from bot.channels.base import Outgoing
from bot.channels.matrix import MatrixChannel
from bot.channels.matrix.client import Timing
from bot.config.schema import MatrixSettings
from skills.language.reply import Button, Reply, Text
from tests.support.intake import MemoryIntake
from tests.support.matrix_people import PATIENCE

QUICK = Timing(first_pause=0.02, longest_pause=0.2)


def outgoing(room, text, *, answers=(), file=None, **fields):
    reply = Reply(Text.of(text), tuple(Button(answer, answer) for answer in answers), file=file)
    return Outgoing(
        **{"key": secrets.token_hex(8), "chat": f"matrix:{room}", "reply": reply} | fields
    )


class ChannelUnderTest:
    """Each `start` makes a new channel on the same folder and inbox, as a restart does."""

    def __init__(self, url, account, folder):
        self.id = account.id
        self.account = account
        self.folder = folder
        self.intake = MemoryIntake()
        self.channel = None
        self._url = url
        self._receiving = None

    @property
    def login(self):
        return json.loads((self.folder / "login.json").read_text())

    def settings(self, **credentials):
        credentials = credentials or {"password": self.account.password}
        return MatrixSettings(homeserver=self._url, user=self.id, **credentials)

    def lose(self, pattern):
        [file] = self.folder.glob(pattern)
        file.unlink()

    async def start(self, *, timing=QUICK, receive=True, **credentials):
        settings = self.settings(**credentials)
        self.channel = MatrixChannel(
            settings, self.folder, lambda sender: f"Not for {sender}", timing=timing
        )
        await self.channel.start(self.intake)
        if receive:
            self._receiving = asyncio.create_task(self.channel.receive())

    async def stop(self):
        receiving, self._receiving = self._receiving, None
        if receiving:
            receiving.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await receiving
        if self.channel:
            await self.channel.close()

    async def restart(self, **options):
        await self.stop()
        await self.start(**options)

    async def next(self):
        return await self.intake.next()

    async def has_stored(self, value):
        async with asyncio.timeout(PATIENCE):
            while value not in (await self.intake.state()).values():  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    async def texts(self, count):
        return [(await self.next()).text for _ in range(count)]

    async def send(self, room, text, **fields):
        return await self.channel.send(outgoing(room, text, **fields))

    async def room_with(self, person, *others, encrypted=True):
        """A new room that the channel has synced, and so can send to."""
        room = await person.room_with(self, *others, encrypted=encrypted)
        await person.say(room, "Hallo")
        assert await self.texts(1) == ["Hallo"]
        return room
