"""A messenger that fails for a while, or for good."""

import asyncio

import pytest

from bot.app import open_app
from bot.channels.base import RetryLaterError
from bot.delivery.dispatcher import Dispatcher
from bot.delivery.handler import Pauses
from bot.delivery.sender import MOST_UNCERTAIN_ATTEMPTS
from bot.people.access import Access
from skills.reminders import occurrences
from tests.bot.delivery.test_reminders import overdue
from tests.support.matrix_people import eventually
from tests.support.scripted_channel import ScriptedChannel, running
from tests.support.stored import query
from tests.support.talk import config_for

CUT = RetryLaterError("cut", uncertain=True)


@pytest.mark.parametrize("kind", ["reply", "reminder"])
async def test_an_outage_of_any_length_costs_one_attempt(
    kind, channel, tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr(occurrences, "_RETRY_PAUSES", (0,) * 6)
    channel.fault = "out of reach"
    channel.faults.extend([CUT] * 100)
    if kind == "reminder":
        await overdue(tmp_path)
    async with running(tmp_path, channel):
        if kind == "reply":
            await channel.say("notiz: Tee")
        await eventually(lambda: caplog.text.count("has to wait") > 2 * MOST_UNCERTAIN_ATTEMPTS)
        channel.faults.clear()
        channel.fault = None
        assert "Tee" in await channel.text()
    assert len(channel.attempts) == 2


@pytest.mark.parametrize("fault", [CUT, ZeroDivisionError()])
async def test_a_reply_that_is_never_confirmed_is_given_up_aloud(fault, channel, tmp_path):
    channel.faults.extend([fault] * MOST_UNCERTAIN_ATTEMPTS)
    async with running(tmp_path, channel, admins=["test:admin"]):
        await channel.say("notiz: Milch", "danke")
        replies = await channel.by_chat(3)
    told, thanked = replies["test:anna"]
    assert "nicht angekommen" in told
    assert thanked == "Gern."
    assert "test:anna" in replies["test:admin"][0]


async def test_a_report_that_fails_is_not_reported(channel, tmp_path):
    channel.faults.extend([CUT] * 2 * MOST_UNCERTAIN_ATTEMPTS)
    async with running(tmp_path, channel):
        await channel.say("notiz: Milch", "danke")
        assert await channel.text() == "Gern."


async def hang(*_):
    await asyncio.Event().wait()


@pytest.mark.parametrize("stuck_in", ["start", "send"])
async def test_one_messengers_outage_does_not_touch_the_other(stuck_in, channel, tmp_path):
    down = ScriptedChannel()
    down.name = "down"
    setattr(down, stuck_in, hang)
    async with open_app(config_for(tmp_path), Access([], ["test:anna", "down:ben"])) as app:
        dispatcher = Dispatcher(app.assistant, [down, channel], Pauses(grace=0))
        down.intake = dispatcher.intake(down)
        await down.say("notiz: Tee", chat="down:ben", sender="down:ben")
        serving = [asyncio.create_task(dispatcher.serve(each)) for each in (down, channel)]
        try:
            await channel.started.wait()
            if stuck_in == "send":
                await eventually(lambda: query(tmp_path, "SELECT 1 FROM outbox"))
            await channel.say("danke")
            assert await channel.text() == "Gern."
        finally:
            for task in serving:
                task.cancel()
            await asyncio.wait(serving)
            await dispatcher.stop()
