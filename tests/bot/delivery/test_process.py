"""The real program against the fake Bot API, with a plug-in that crashes it and one that waits."""

import asyncio

import pytest

from bot.delivery.handler import CRASHES_ALONE
from tests.support.fake_telegram import FakeTelegram
from tests.support.program import serving
from tests.support.stored import query

PATIENCE = 120
PLUGINS = """
import asyncio, os, signal
from gemerkt import skill

@skill("Abstürzen", rules=["Abstürzen"], risk=0)
def crash() -> None:
    os._exit(70)

@skill("Beenden", rules=["Beenden"], risk=0)
async def stop() -> str:
    os.kill(os.getpid(), signal.SIGTERM)
    await asyncio.sleep(0.3)
    return "fertig"
"""


@pytest.fixture
async def telegram():
    async with FakeTelegram() as server:
        yield server


@pytest.fixture
def config(telegram, tmp_path):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins" / "faulty.py").write_text(PLUGINS, encoding="utf-8")
    return (
        '[access]\nadmins = ["telegram:1"]\nallow = ["telegram:4711"]\n'
        f'[plugins]\nfolder = "plugins"\n{telegram.config}'
    )


async def test_a_message_that_crashes_the_program_is_set_aside(telegram, config, tmp_path):
    admin, anna = telegram.person(1), telegram.person(4711)
    anna.say("Abstürzen")
    anna.say("notiz: Milch")
    for _ in range(2 + CRASHES_ALONE):
        async with serving(tmp_path, config) as process:
            assert await asyncio.wait_for(process.wait(), PATIENCE) == 70
    async with serving(tmp_path, config):
        await telegram.until(lambda: anna.chat.sent, PATIENCE)
        assert "beiseitegelegt" in (await anna.chat.reply()).text
        assert (await anna.chat.reply()).text == "Notiert: Milch"
        assert "Absturz" in (await admin.chat.reply()).text


@pytest.mark.usefixtures("cold_start")
async def test_sigterm_finishes_what_is_in_hand_and_keeps_the_rest(telegram, config, tmp_path):
    anna = telegram.person(4711)
    anna.say("Beenden")
    anna.say("notiz: Milch")
    async with serving(tmp_path, config) as process:
        assert await asyncio.wait_for(process.wait(), PATIENCE) == 0
    assert [sent.text for sent in anna.chat.sent] == ["fertig"]
    [(waiting,)] = query(tmp_path / "data", "SELECT message FROM inbox WHERE message IS NOT NULL")
    assert "Milch" in waiting
    assert not query(tmp_path / "data", "SELECT 1 FROM outbox")
