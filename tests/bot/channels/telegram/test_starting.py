import traceback

import pytest

from bot.errors import SetupError
from skills.language.reply import Button, Reply, Text
from tests.bot.channels.telegram.running import (
    IMPATIENT,
    MENUS,
    channel_for,
    outgoing,
    receiving,
    started,
    texts_received,
)
from tests.support.fake_telegram import faults


async def test_a_refused_token_is_a_setup_error_that_does_not_show_it(telegram, intake):
    token = "123456:mistyped"
    with pytest.raises(SetupError, match=r"telegram\.token") as failure:
        async with started(telegram, intake, token=token):
            pass
    assert token not in "".join(traceback.format_exception(failure.value))


async def test_start_waits_out_an_outage(telegram, intake, caplog):
    caplog.set_level("INFO", "bot")
    telegram.fail("getMe", faults.page(502), faults.cut, faults.trickle, faults.page(200))
    async with started(telegram, intake, timings=IMPATIENT):
        assert len(telegram.requests["getMe"]) >= 5
    assert "Connected to Telegram" in caplog.text


async def test_split_and_close_work_before_start(telegram):
    channel = channel_for(telegram)
    assert len(channel.split(Reply(Text.of("a" * 4097)))) == 2
    await channel.close()
    assert not telegram.requests


async def test_each_language_gets_its_menu_and_one_is_the_default(channel, telegram):
    await telegram.until(lambda: len(telegram.menus) == 3)
    assert telegram.menus == {"": MENUS["de"]} | MENUS


async def test_a_menu_holds_only_what_telegram_takes(telegram, intake):
    menus = {"de": [("löschen", "Löscht"), ("hilfe", "x" * 300)]}
    async with receiving(telegram, intake, menus=menus):
        await telegram.until(lambda: "de" in telegram.menus)
    assert telegram.menus["de"] == [("hilfe", "x" * 255 + "…")]


async def test_a_failing_menu_stops_nothing(telegram, intake, anna, caplog):
    telegram.fail("setMyCommands", faults.flood(3600), faults.hang)
    async with receiving(telegram, intake):
        await telegram.until(lambda: len(telegram.requests["setMyCommands"]) == 2)
        anna.say("Hallo")
        assert await texts_received(telegram, intake) == ["Hallo"]
    assert "Setting the command menu failed: HTTP 429" in caplog.text


@pytest.mark.parametrize("privacy_mode", [True, False])
async def test_privacy_mode_is_explained(telegram, intake, caplog, privacy_mode):
    caplog.set_level("INFO", "bot")
    telegram.privacy_mode = privacy_mode
    async with started(telegram, intake):
        assert ("/setprivacy" in caplog.text) == privacy_mode


async def test_buttons_and_replies_work_in_privacy_mode(telegram, intake, anna, group):
    telegram.privacy_mode = True
    async with receiving(telegram, intake) as channel:
        await channel.send(outgoing(group, "Was meinst du?", Button("Notizen finden", "1")))
        question = await group.reply()
        anna.say("3", chat=group)
        anna.press(question, "Notizen finden")
        anna.say("2", chat=group, reply_to=question)
        assert await texts_received(telegram, intake) == ["1", "2"]


async def test_the_log_holds_neither_token_nor_texts(telegram, intake, anna, caplog):
    caplog.set_level("DEBUG", "bot")
    async with receiving(telegram, intake) as channel:
        anna.say("Geheimnis")
        await channel.send(outgoing(anna.chat, (await intake.next()).text))
    assert "Connected to Telegram as @gemerkt_bot" in caplog.text
    assert telegram.token not in caplog.text
    assert "Geheimnis" not in caplog.text
