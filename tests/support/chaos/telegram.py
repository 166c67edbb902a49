"""People on the fake Bot API, and the faults that it can have."""

import asyncio
import contextlib

from aiohttp import web

from tests.support.fake_telegram import FakeTelegram, faults


async def cut_before(request, carry_out):
    request.transport.abort()
    return web.Response()


async def error_after(request, carry_out):
    await carry_out()
    return web.Response(status=502)


FAULTS = (
    faults.flood(1),
    faults.refusal(500),
    faults.page(504),
    error_after,
    cut_before,
    faults.cut,
)


class TelegramSide:
    name = "telegram"
    may_show_twice = True

    def __init__(self, server, senders):
        self._server = server
        self._people = [server.person(1000 + number) for number in range(senders)]
        self.config = server.config
        self.senders = [person.id for person in self._people]
        self.chats = self.senders
        self.faults_met = 0

    async def meet(self):
        """A private chat needs no preparing."""

    async def say(self, number, text):
        self._people[number].say(text)

    def disturb(self, chance):
        method = chance.choice(("sendMessage", "sendMessage", "getUpdates"))
        fault = chance.choice(FAULTS)

        async def counted(request, carry_out):
            self.faults_met += 1
            return await fault(request, carry_out)

        self._server.fail(method, counted)

    async def restart(self):
        await self._server.go_down()
        await asyncio.sleep(2)
        await self._server.listen()

    async def shown(self, number):
        return [sent.text for sent in self._people[number].chat.sent]


@contextlib.asynccontextmanager
async def telegram_side(senders):
    async with FakeTelegram() as server:
        yield TelegramSide(server, senders)
