"""Messages and replies that would block their chat for ever."""

import asyncio
import contextlib
import sqlite3

import pytest

from bot.delivery.handler import CRASHES_ALONE
from bot.storage.database import DATABASE_FILE
from tests.support.scripted_channel import Slow, running
from tests.support.stored import query
from tests.support.talk import Talk

ADMINS = ["test:admin"]


@contextlib.asynccontextmanager
async def crashing(folder, channel, skills):
    """Leaves the database as it was at the end of the block, as if the process had died there."""
    with contextlib.closing(sqlite3.connect(":memory:")) as snapshot:
        async with running(folder, channel, skills, grace=0):
            yield
            with contextlib.closing(sqlite3.connect(folder / DATABASE_FILE)) as file:
                file.backup(snapshot)
        with contextlib.closing(sqlite3.connect(folder / DATABASE_FILE)) as file:
            snapshot.backup(file)


async def test_only_the_message_that_crashes_alone_is_set_aside(channel, tmp_path):
    for life in range(2 + CRASHES_ALONE):
        poison, innocent = Slow("abstürzen", "poison"), Slow()
        async with crashing(tmp_path, channel, [poison.skill, innocent.skill]):
            if life == 0:
                await channel.say("abstürzen", "danke")
                await channel.say("lange warten", chat="test:family")
            if life < 2:
                await innocent.in_hand()
            else:
                innocent.release.set()
            await poison.in_hand()
    async with running(tmp_path, channel, [innocent.skill], admins=ADMINS):
        replies = await channel.by_chat(4)

    assert replies["test:family"] == ["fertig"]
    told, thanked = replies["test:anna"]
    assert "„abstürzen“" in told
    assert thanked == "Gern."
    [report] = replies["test:admin"]
    assert "test:anna" in report
    assert "abstürzen" not in report
    assert query(tmp_path, "SELECT sender, cause FROM set_aside") == [("test:anna", "crashes")]


@pytest.mark.parametrize(("crashes", "order"), [(1, ["Gern.", "fertig"]), (2, ["fertig", "Gern."])])
async def test_only_a_second_crash_makes_other_chats_wait(crashes, order, channel, tmp_path):
    for life in range(crashes):
        async with crashing(tmp_path, channel, [(slow := Slow()).skill]):
            if life == 0:
                await channel.say("lange warten")
            await slow.in_hand()
    async with running(tmp_path, channel, [(slow := Slow()).skill]):
        await slow.in_hand()
        await channel.say("danke", chat="test:family")
        first = asyncio.create_task(channel.text())
        await asyncio.wait([first], timeout=20 if crashes == 1 else 0.1)
        slow.release.set()
        assert [await first, await channel.text()] == order


async def test_an_orderly_stop_is_no_crash(channel, tmp_path):
    for life in range(3):
        async with running(tmp_path, channel, [(slow := Slow()).skill], grace=0):
            if life == 0:
                await channel.say("lange warten")
            await slow.in_hand()
    assert query(tmp_path, "SELECT attempts FROM inbox") == [(0,)]


async def test_a_message_that_always_fails_is_set_aside(channel, tmp_path):
    async with running(tmp_path, channel, admins=ADMINS):
        async with channel.app.database.transaction() as writer:
            await writer.execute(
                "INSERT INTO conversations (chat, thread, sender, data)"
                " VALUES ('test:family', '', 'test:ben', 'damaged')"
            )
        await channel.say("danke", chat="test:family", sender="test:ben")
        await channel.say("danke", chat="test:family")
        replies = await channel.by_chat(3)
    told, thanked = replies["test:family"]
    assert "beiseitegelegt" in told
    assert thanked == "Gern."
    assert query(tmp_path, "SELECT sender, cause FROM set_aside") == [("test:ben", "fails")]


@pytest.mark.parametrize("damaged", [b'{"sender": "test:anna"}', b"\xff\xfe"])
@pytest.mark.parametrize(
    ("insert", "said"),
    [
        (
            "INSERT INTO inbox (chat, origin, message_id, received_at, message)"
            " VALUES ('test:anna', 'test:anna', 'x', 0, CAST(? AS TEXT))",
            "beschädigt",
        ),
        (
            "INSERT INTO outbox (chat, is_last_part, outgoing)"
            " VALUES ('test:anna', 1, CAST(? AS TEXT))",
            "nicht angekommen",
        ),
    ],
    ids=["inbox", "outbox"],
)
async def test_an_unreadable_row_is_reported(insert, said, damaged, channel, tmp_path):
    async with Talk(tmp_path) as talk, talk.app.database.transaction() as writer:
        await writer.execute(insert, damaged)
    async with running(tmp_path, channel, admins=ADMINS):
        await channel.say("danke")
        replies = await channel.by_chat(3)
    told, thanked = replies["test:anna"]
    assert said in told
    assert thanked == "Gern."
    assert "test:anna" in replies["test:admin"][0]
