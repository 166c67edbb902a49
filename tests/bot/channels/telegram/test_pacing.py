import pytest

from bot.channels.base import RetryLaterError
from bot.channels.telegram.channel import Pacer


class FakeClock:
    def __init__(self):
        self.now = 0.0

    async def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def pacer(clock):
    return Pacer(lambda: clock.now, clock.sleep)


async def test_one_message_a_second_never_waits(pacer, clock):
    for _ in range(100):
        await pacer.take_turn(4711)
        clock.now += 1
    assert clock.now == 100


async def test_30_messages_a_second_over_all_chats(pacer, clock):
    times = []
    for chat in range(1, 91):
        await pacer.take_turn(chat)
        times.append(clock.now)
    assert times == [0] * 30 + [1] * 30 + [2] * 30


@pytest.mark.parametrize(("chat", "seconds"), [(4711, 20), (-1001, 60)])
async def test_after_a_burst_only_that_chat_waits(pacer, clock, chat, seconds):
    for _ in range(20):
        await pacer.take_turn(chat)
    with pytest.raises(RetryLaterError) as limit:
        await pacer.take_turn(chat)
    await pacer.take_turn(4712)
    assert (clock.now, limit.value.after, limit.value.uncertain) == (0, seconds, False)

    clock.now += limit.value.after
    await pacer.take_turn(chat)
    assert clock.now == seconds
