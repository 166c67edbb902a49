"""Due reminders on their way through the real dispatcher, behind a scripted channel."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.channels.base import ChatMovedError, RetryLaterError, UndeliverableError
from skills.reminders import due
from tests.support.matrix_people import eventually
from tests.support.scripted_channel import ScriptedChannel, running
from tests.support.talk import Talk


@pytest.fixture
def channel():
    return ScriptedChannel()


async def overdue(folder, sender="anna", group=None):
    async with Talk(folder) as talk:
        talk.now = datetime.now(UTC) - timedelta(hours=2)
        await talk.say("Erinnere mich in einer Stunde an den Tee", sender, group)


async def test_it_comes_once_and_notifies_its_sender(channel, tmp_path):
    await overdue(tmp_path)
    async with running(tmp_path, channel):
        sent = await channel.reply()
        assert "Tee\nSie kommt verspätet" in sent.reply.text.plain
        assert sent.notify == "test:anna"
    async with running(tmp_path, channel):
        await channel.say("später", reply_to=sent.key)
        assert "Verschoben" in await channel.text()


@pytest.mark.parametrize(
    "fault",
    [RetryLaterError("busy"), RetryLaterError("cut", uncertain=True), UndeliverableError("403")],
)
async def test_it_stays_pending_until_the_messenger_accepts_it(
    fault, channel, tmp_path, monkeypatch
):
    monkeypatch.setattr(due, "_RETRY_PAUSES", (0,) * 6)
    await overdue(tmp_path)
    channel.faults.extend([fault] * 4)
    async with running(tmp_path, channel):
        assert "Tee" in await channel.text()
    assert len(channel.attempts) == 5
    assert len({attempt.key for attempt in channel.attempts}) == 1


async def test_one_that_never_gets_through_is_listed_as_such(channel, tmp_path, monkeypatch):
    monkeypatch.setattr(due, "_RETRY_PAUSES", (0,))
    await overdue(tmp_path)
    channel.faults.extend([UndeliverableError("blocked")] * 2)
    async with running(tmp_path, channel):
        await eventually(lambda: not channel.faults)
        await channel.say("Zeig meine Erinnerungen")
        assert (await channel.text()).endswith("Tee (konnte nicht zugestellt werden)")


async def test_it_follows_a_group_to_its_new_id(channel, tmp_path):
    await overdue(tmp_path, "ben", "family")
    channel.faults.append(ChatMovedError("test:bigger"))
    async with running(tmp_path, channel):
        assert (await channel.reply()).chat == "test:bigger"


async def test_nothing_goes_to_someone_who_is_no_longer_let_in(channel, tmp_path):
    await overdue(tmp_path, "ben")
    await overdue(tmp_path, "anna")
    async with running(tmp_path, channel):
        await channel.reply()
        await channel.say("danke")
        await channel.reply()
    assert {attempt.chat for attempt in channel.attempts} == {"test:anna"}


async def test_the_default_hour_is_a_setting(tmp_path):
    async with Talk(tmp_path, reminders={"default_time": "7:30"}) as talk:
        response = await talk.say("Erinnere mich morgen an den Tee")
    assert response.args["when"] == "2026-03-26T07:30:00+01:00"


async def test_limits_are_stated_and_save_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("skills.reminders.adding.MOST_PENDING", 1)
    async with Talk(tmp_path) as talk:
        long = await talk.say("Erinnere mich morgen an " + "Tee " * 300)
        await talk.say("Erinnere mich morgen an den Tee")
        full = await talk.say("Erinnere mich morgen an den Kaffee")
        assert await talk.column("SELECT text FROM reminders") == ["Tee"]
    assert (long.status, full.status) == ("error", "error")
    assert "1000 Zeichen" in long.text.plain
