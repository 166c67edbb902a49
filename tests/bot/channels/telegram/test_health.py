"""What the health port is told."""

import asyncio

import pytest

from bot.channels.base import Heartbeat
from tests.bot.channels.telegram.running import receiving, started, timings_for
from tests.support.fake_telegram import faults


def test_a_success_counts_only_for_a_while():
    now = 0
    heartbeat = Heartbeat(patience=60, clock=lambda: now)
    heartbeat.succeeded()
    now = 60
    assert heartbeat.fault is None
    now = 61
    assert heartbeat.fault == "stalled"


async def test_the_channel_is_well_from_its_first_poll_which_does_not_wait(telegram, intake):
    polls = telegram.requests["getUpdates"]
    async with started(telegram, intake) as channel:
        assert channel.fault == "starting"
    async with receiving(telegram, intake) as channel:
        await telegram.until(lambda: len(polls) == 2)
        assert channel.fault is None
    assert [poll["timeout"] for poll in polls] == [0, 25]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (faults.refusal(401, "Unauthorized"), "refused the token"),
        (faults.refusal(409, "Conflict"), "another poller or a webhook"),
        (faults.page(502), "HTTP 502"),
        (faults.cut, "out of reach"),
        (faults.hang, "no answer in time"),
    ],
)
async def test_a_failed_poll_is_named_until_one_succeeds(telegram, intake, anna, fault, cause):
    polls, mended = telegram.requests["getUpdates"], asyncio.Event()

    async def held(request, carry_out):
        await mended.wait()
        return await carry_out()

    telegram.fail("getUpdates", fault, held)
    async with receiving(telegram, intake, timings=timings_for(fault)) as channel:
        await telegram.until(lambda: len(polls) == 2)
        assert channel.fault == cause
        mended.set()
        anna.say("Hallo")
        await telegram.until(lambda: len(polls) > 2 and channel.fault is None)
    assert polls[1]["timeout"] == (25 if "poller" in cause else 0)
