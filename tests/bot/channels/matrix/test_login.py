"""Credentials, devices and the key store."""

import stat
from dataclasses import replace

import pytest

from bot.errors import SetupError
from tests.support.matrix_bot import QUICK
from tests.support.matrix_people import call, eventually, new_token


async def devices_of(bot, synapse):
    answer = await call(synapse.url, "GET", "devices", token=bot.login["token"])
    return [device["device_id"] for device in answer["devices"]]


async def test_a_restart_keeps_the_device_and_its_files_are_private(bot, synapse):
    device = bot.login["device"]

    await bot.restart()

    assert await devices_of(bot, synapse) == [device]
    assert stat.S_IMODE(bot.folder.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in bot.folder.iterdir()} == {0o600}


@pytest.mark.parametrize("key", ["password", "access_token"])
async def test_refused_credentials_are_named_but_not_shown(stopped_bot, key):
    with pytest.raises(SetupError, match=f"matrix.{key}") as failure:
        await stopped_bot.start(**{key: "not-the-secret"})

    assert "not-the-secret" not in str(failure.value)


async def test_somebody_elses_token_is_refused(stopped_bot, anna):
    with pytest.raises(SetupError, match=anna.id):
        await stopped_bot.start(access_token=anna.client.access_token)


async def test_start_waits_out_an_outage(stopped_bot, proxy):
    faults = [
        proxy.fail("/login", 404, times=1),
        proxy.fail("/login", 429, {"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 10}, times=1),
        proxy.fail("/keys/upload", 502, times=1, delivered=True),
        proxy.fail("/sync", 0, times=3),
    ]

    await stopped_bot.start()

    assert [fault.hits for fault in faults] == [1, 1, 1, 3]


async def test_a_failed_sync_is_named_until_one_succeeds(stopped_bot, anna, proxy):
    bot = stopped_bot
    await bot.start(timing=replace(QUICK, poll=3600))
    assert bot.channel.fault is None

    outage = proxy.fail("/sync", 502)
    await anna.create_room(bot)
    await eventually(lambda: bot.channel.fault == "HTTP 502")
    outage.end()
    await eventually(lambda: bot.channel.fault is None)


async def test_a_lost_key_store_means_a_new_device(bot, anna, synapse):
    room = await bot.room_with(anna)
    old_device = bot.login["device"]
    await bot.stop()
    bot.lose("keys-*.db")

    await bot.start()
    await anna.sync()
    await anna.say(room, "noch da?")

    assert await bot.texts(1) == ["noch da?"]
    await bot.send(room, "ja")
    assert (await anna.hear(room)).body == "ja"
    assert old_device not in await devices_of(bot, synapse)


async def test_an_access_token_works_as_long_as_its_key_store(stopped_bot, anna, synapse):
    bot = stopped_bot
    token = await new_token(synapse.url, bot.account)
    await bot.start(access_token=token)
    room = await bot.room_with(anna)
    await bot.restart(access_token=token)
    await anna.say(room, "noch da?")
    assert await bot.texts(1) == ["noch da?"]

    await bot.stop()
    bot.lose("keys-*.db")
    with pytest.raises(SetupError, match="encryption keys are not here"):
        await bot.start(access_token=token)


async def test_a_damaged_key_store_is_named(bot):
    await bot.stop()
    [store] = bot.folder.glob("keys-*.db")
    store.write_bytes(b"no database" * 100)

    with pytest.raises(SetupError, match="key store"):
        await bot.start()


async def test_after_a_logout_the_password_logs_in_again(bot, anna, synapse):
    room = await bot.room_with(anna, encrypted=False)
    old = bot.login

    await call(synapse.url, "POST", "logout", {}, old["token"])
    await anna.say(room, "eins")
    await anna.say(room, "zwei")

    assert await bot.texts(2) == ["eins", "zwei"]
    await eventually(lambda: bot.login["device"] != old["device"])


async def test_a_soft_logout_keeps_the_device(bot, proxy):
    old = bot.login
    proxy.fail("/whoami", 401, {"errcode": "M_UNKNOWN_TOKEN", "soft_logout": True}, times=1)

    await bot.restart()

    assert bot.login["device"] == old["device"]
    assert bot.login["token"] != old["token"]


async def test_an_invalid_token_is_reported_and_not_hammered(
    stopped_bot, anna, synapse, proxy, caplog
):
    bot = stopped_bot
    token = await new_token(synapse.url, bot.account)
    await bot.start(access_token=token, timing=replace(QUICK, longest_pause=3600))
    await call(synapse.url, "POST", "logout", {}, token)
    await anna.create_room(bot)

    await eventually(lambda: "refused matrix.access_token" in caplog.text)
    requests = len(proxy.requests)
    await anna.create_room(bot)

    assert len(proxy.requests) == requests
    assert bot.channel.fault == "cannot log in"
    assert token not in caplog.text
