"""Due reminders on their way through the real dispatcher, behind a scripted channel."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from bot.channels.base import ChatMovedError, RetryLaterError, UndeliverableError
from bot.privacy import personal_data
from bot.tables import TABLES
from skills.reminders import occurrences
from tests.support.matrix_people import eventually
from tests.support.scripted_channel import ScriptedChannel, running
from tests.support.stored import query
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
    monkeypatch.setattr(occurrences, "_RETRY_PAUSES", (0,) * 6)
    await overdue(tmp_path)
    channel.faults.extend([fault] * 4)
    async with running(tmp_path, channel):
        assert "Tee" in await channel.text()
    assert len(channel.attempts) == 5
    assert len({attempt.key for attempt in channel.attempts}) == 1


async def test_one_that_never_gets_through_is_listed_as_such(channel, tmp_path, monkeypatch):
    monkeypatch.setattr(occurrences, "_RETRY_PAUSES", (0,))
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


async def damage_the_first(folder, change):
    async with Talk(folder) as talk, talk.app.database.transaction() as writer:
        await writer.execute(f"UPDATE reminders SET {change} WHERE id = 1")


def rule(zone="Europe/Berlin", rrule="FREQ=DAILY"):
    return f"rule = 'DTSTART;TZID={zone}:20200101T080000\nRRULE:{rrule}'"


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ("text = CAST(x'5465ff' AS TEXT)", "Te\ufffd"),
        ("due = 'bald'", "Tee"),
        ("due = 1e300", "Tee"),
        ("attempts = 'viele'", "Tee"),
        ("rule = 'damaged'", "Tee"),
        (rule(zone="Europe/Nowhere"), "Tee"),
        (rule(rrule="FREQ=DAILY;INTERVAL=0"), "Tee"),
    ],
)
async def test_a_damaged_one_is_set_aside_and_its_chat_goes_on(change, shown, channel, tmp_path):
    await overdue(tmp_path)
    await overdue(tmp_path)
    await damage_the_first(tmp_path, change)
    async with running(tmp_path, channel, admins=["test:admin"]):
        replies = await channel.by_chat(3)
        await channel.say("danke")
        assert await channel.text() == "Gern."
        [kept] = (await personal_data.export(channel.app.database, TABLES, "test:anna"))[
            "set_aside"
        ]

    [told] = (text for text in replies["test:anna"] if "Sie kommt verspätet" not in text)
    assert told.startswith(f"Die Erinnerung „{shown}“ ist bei mir beschädigt")
    [report] = replies["test:admin"]
    assert report.startswith("Eine gespeicherte Erinnerung in test:anna war nicht lesbar.")
    assert (kept["chat"], kept["cause"], kept["data"]["text"]) == ("test:anna", "reminder", shown)
    assert query(tmp_path, "SELECT id, delivered FROM reminders") == [(2, 1)]


async def test_only_the_admins_hear_of_a_damaged_one_of_someone_not_let_in(channel, tmp_path):
    await overdue(tmp_path, "ben")
    await damage_the_first(tmp_path, "rule = 'damaged'")
    async with running(tmp_path, channel, admins=["test:admin"]):
        await channel.reply()
    assert [attempt.chat for attempt in channel.attempts] == ["test:admin"]
    assert query(tmp_path, "SELECT chat FROM outbox") == []


async def test_the_terminal_sets_a_damaged_one_aside_too(tmp_path):
    await overdue(tmp_path)
    await overdue(tmp_path)
    await damage_the_first(tmp_path, "rule = 'damaged'")
    async with Talk(tmp_path) as talk:
        talk.now = datetime.now(UTC)
        assert len(await talk.due()) == 1
        [data] = await talk.column("SELECT data FROM set_aside")
    assert json.loads(data)["rule"] == "damaged"


async def test_the_default_hour_is_a_setting(tmp_path):
    async with Talk(tmp_path, reminders={"default_time": "7:30"}) as talk:
        response = await talk.say("Erinnere mich morgen an den Tee")
    assert response.args["when"] == "2026-03-26T07:30:00+01:00"


async def test_limits_are_stated_and_save_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("skills.reminders.add.MOST_PENDING", 1)
    async with Talk(tmp_path) as talk:
        long = await talk.say("Erinnere mich morgen an " + "Tee " * 300)
        await talk.say("Erinnere mich morgen an den Tee")
        full = await talk.say("Erinnere mich morgen an den Kaffee")
        assert await talk.column("SELECT text FROM reminders") == ["Tee"]
    assert (long.status, full.status) == ("error", "error")
    assert "1000 Zeichen" in long.text.plain
