"""People in encrypted rooms on a real Synapse, which the bot reaches through a faulty proxy."""

import asyncio
import contextlib
import secrets

import aiohttp
import nio

from tests.support.matrix_people import Person, register
from tests.support.matrix_proxy import faulty_proxy

PATHS = ("/send/", "/send/", "/send/", "/sync", "/sync", "/sendToDevice/", "/keys/")
FAULTS = (
    {"status": 429, "body": {"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 300}},
    {"status": 500, "body": {"errcode": "M_UNKNOWN"}},
    {"status": 502, "delivered": True},
    {"status": 0},
    {"status": 0, "delivered": True},
)


class MatrixSide:
    name = "matrix"
    may_show_twice = False

    def __init__(self, synapse, proxy, bot, people):
        self._synapse, self._proxy, self._bot, self._people = synapse, proxy, bot, people
        self._rooms, self._faults = [], []
        self.senders = [person.sender for person in people]
        self.config = (
            f'[matrix]\nhomeserver = "{proxy.url}"\n'
            f'user = "{bot.id}"\npassword = "{bot.password}"\n'
        )

    @property
    def chats(self):
        return [f"matrix:{room}" for room in self._rooms]

    @property
    def faults_met(self):
        return sum(fault.hits for fault in self._faults)

    async def meet(self):
        for person in self._people:
            self._rooms.append(room := await person.room_with(self._bot))
            # Before the faults begin: a plain nio client does not notice when sharing a key fails.
            await person.client.joined_members(room)
            if person.client.should_query_keys:
                await person.client.keys_query()
            await person.client.share_group_session(room, ignore_unverified_devices=True)

    async def say(self, number, text):
        """Waits out a restart, as a real client does."""
        client, transaction = self._people[number].client, secrets.token_hex(8)
        content = {"msgtype": "m.text", "body": text}
        async with asyncio.timeout(180):
            while True:
                with contextlib.suppress(aiohttp.ClientError, OSError):
                    sent = await client.room_send(
                        self._rooms[number], "m.room.message", content, transaction, True
                    )
                    if isinstance(sent, nio.RoomSendResponse):
                        return
                await asyncio.sleep(0.5)

    def disturb(self, chance):
        self._faults.append(
            self._proxy.fail(chance.choice(PATHS), **chance.choice(FAULTS), times=1)
        )

    async def restart(self):
        await asyncio.to_thread(self._synapse.stop)
        await asyncio.to_thread(self._synapse.start)

    async def shown(self, number):
        client, room = self._people[number].client, self._rooms[number]
        while (await client.sync(0)).to_device_events:
            pass
        events, start = [], client.next_batch
        while start:
            page = await client.room_messages(room, start, limit=500)
            events += page.chunk
            start = page.end if page.chunk else None
        return [
            event.body if getattr(event, "decrypted", False) else "(unreadable or not encrypted)"
            for event in reversed(events)
            if event.sender == self._bot.id and isinstance(event, nio.RoomMessage | nio.MegolmEvent)
        ]


@contextlib.asynccontextmanager
async def matrix_side(synapse, senders):
    async with contextlib.AsyncExitStack() as stack:
        proxy = await stack.enter_async_context(faulty_proxy(synapse.url))
        people = []
        for _ in range(senders):
            people.append(await Person(synapse.url, await register(synapse.url, "person")).log_in())
            stack.push_async_callback(people[-1].close)
        yield MatrixSide(synapse, proxy, await register(synapse.url, "gemerkt"), people)
