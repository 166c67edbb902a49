import asyncio

import pytest

from bot.channels.matrix.reactions import RateEstimate, ReactionButtons, answer_of
from tests.support.matrix_bot import outgoing


@pytest.mark.parametrize(
    ("reaction", "answer"),
    [("1️⃣", "1"), ("9\u20e3", "9"), ("👍️", "yes"), ("✅", "yes"), ("👎🏿", "no"), ("0️⃣", None)],
)
def test_what_a_reaction_says(reaction, answer):
    assert answer_of(reaction) == answer


class CountingClient:
    def __init__(self):
        self.requests = 0

    async def request(self, *arguments, body):
        self.requests += 1


async def test_reactions_leave_part_of_the_rate_limit_to_replies():
    now = 0
    client, allowance = CountingClient(), RateEstimate(clock=lambda: now)
    offers = ReactionButtons(client, allowance)

    async def ask():
        client.requests = 0
        allowance.spend()
        offers.make(outgoing("!room", "Welche?", answers="123456789"), "$question")
        await asyncio.sleep(0)
        return client.requests

    assert await ask() == 5
    assert await ask() == 0
    now = 21
    assert await ask() == 2


async def test_the_next_reply_ends_the_offer():
    client = CountingClient()
    offers = ReactionButtons(client, RateEstimate())

    offers.make(outgoing("!room", "Welche?", answers="12"), "$question")
    offers.withdraw("matrix:!room")
    await asyncio.sleep(0)

    assert client.requests == 0
