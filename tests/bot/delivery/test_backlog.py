"""Messages that waited are judged by when they were written."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.scripted_channel import running
from tests.support.stored import query


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


async def test_tomorrow_is_the_day_after_it_was_written(channel, tmp_path):
    written = ago(days=1)
    async with running(tmp_path, channel):
        await channel.say("Erinnere mich morgen um 23:59 an den Tee", at=written)
        await channel.reply()
        zone = ZoneInfo(channel.app.services.settings.timezone)
    [(due,)] = query(tmp_path, "SELECT due FROM reminders")
    days = datetime.fromtimestamp(due, zone).date() - written.astimezone(zone).date()
    assert days == timedelta(days=1)


async def test_a_reminder_whose_time_passed_meanwhile_comes_once_and_late(channel, tmp_path):
    async with running(tmp_path, channel):
        await channel.say("Erinnere mich in einer Stunde an den Tee", at=ago(hours=5))
        assert "verspätet" not in await channel.text()
        assert "Tee\nSie kommt verspätet" in await channel.text()
    async with running(tmp_path, channel):
        await channel.say("danke")
        assert await channel.text() == "Gern."
    assert query(tmp_path, "SELECT send_at, delivered FROM reminders") == [(None, 1)]


@pytest.mark.parametrize(
    ("minutes_after_sending", "counts"),
    [(1, True), (29, True), (31, False), (-5, False)],
    ids=["at once", "just in time", "expired", "before it was sent"],
)
async def test_an_answer_counts_if_written_while_the_question_was_open(
    minutes_after_sending, counts, channel, tmp_path
):
    sent = ago(hours=5)
    async with running(tmp_path, channel):
        asked = sent - timedelta(minutes=10)
        await channel.say("notiz: Kaiser", "Lösch die Notiz zu Kaiser", at=asked)
        await channel.by_chat(2)
    async with running(tmp_path, channel):
        async with channel.app.database.transaction() as writer:
            await writer.execute("UPDATE conversations SET question_sent_at = ?", sent.timestamp())
        await channel.say("ja", at=sent + timedelta(minutes=minutes_after_sending))
        assert ("Gelöscht" in await channel.text()) == counts
    assert query(tmp_path, "SELECT text FROM notes") == ([] if counts else [("Kaiser",)])
