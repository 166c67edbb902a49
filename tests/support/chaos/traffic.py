"""What people write through one messenger, and the outside service that some of it calls."""

import asyncio
import contextlib

from aiohttp import web

from tests.support.chaos.checking import Chat

OUTSIDE_SHARE = 0.15


class Traffic:
    def __init__(self, side, messages, chance):
        self.side = side
        self.chats = [Chat() for _ in side.senders]
        self.released = 0
        self._queues = [asyncio.Queue() for _ in self.chats]
        numbers = [count % len(self.chats) for count in range(messages)]
        # Neighbours in one chat are what can get out of order, so people write in bursts.
        bursts = [
            [number] * min(3, numbers.count(number) - start)
            for number in range(len(self.chats))
            for start in range(0, numbers.count(number), 3)
        ]
        chance.shuffle(bursts)
        self._script = [(n, self._next_text(n, chance)) for burst in bursts for n in burst]

    def release(self, up_to):
        for number, text in self._script[self.released : up_to]:
            self._queues[number].put_nowait(text)
        self.released = up_to

    async def write(self):
        """Until cancelled: each person sends what is released, one message after another."""
        await asyncio.gather(*map(self._write_as, range(len(self.chats))))

    async def _write_as(self, number):
        while True:
            await self.side.say(number, await self._queues[number].get())

    def _next_text(self, number, chance):
        chat = self.chats[number]
        after_call = bool(chat.outside.intersection(chat.written[-1:]))
        ticket = f"{self.prefix(number)}{len(chat.written)}"
        chat.written.append(ticket)
        if after_call or chance.random() >= OUTSIDE_SHARE:
            return f"notiz: {ticket}"
        chat.outside.add(ticket)
        return f"Buchen: {ticket}"

    def prefix(self, number):
        return f"{self.side.name[0].upper()}{number}x"


class Bookings:
    """Slow enough for a kill to fall between the effect and its answer."""

    def __init__(self):
        self.tickets = []
        self.config = ""

    async def handle(self, request):
        self.tickets.append(request.query["ticket"])
        await asyncio.sleep(0.05)
        return web.Response()


@contextlib.asynccontextmanager
async def bookings():
    service = Bookings()
    runner = web.ServerRunner(web.Server(service.handle, access_log=None), shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        service.config = (
            '[http.booking]\nname = "Buchen"\nrisk = 1\nmethod = "POST"\n'
            f'url = "http://127.0.0.1:{runner.addresses[0][1]}/"\n'
            'query = { ticket = "{ticket}" }\nreply = "Gebucht: {ticket}"\n'
            'arguments.ticket.type = "text"\n'
        )
        yield service
    finally:
        await runner.cleanup()
