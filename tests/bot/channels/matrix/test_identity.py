"""The cross-signing identity: made once, kept, and replaced only on request."""

import pytest

from bot.channels.matrix.identity import identity_fault, reset_identity
from bot.errors import SetupError
from bot.storage.files import write_private_json
from tests.support.matrix_people import call, eventually, new_token

UPLOAD = "/device_signing/upload"
ADVICE = "gemerkt doctor --reset-matrix-identity"


@pytest.fixture
def published(synapse):
    async def master_key_and_whether_each_device_is_signed(bot):
        query = {"device_keys": {bot.id: []}}
        keys = await call(synapse.url, "POST", "keys/query", query, bot.login["token"])
        master, signing = (
            next(iter(keys[kind].get(bot.id, {}).get("keys", ())), None)
            for kind in ("master_keys", "self_signing_keys")
        )
        devices = keys["device_keys"][bot.id].values()
        return master, [signing in device["signatures"][bot.id] for device in devices]

    return master_key_and_whether_each_device_is_signed


def files_of(bot, pattern="identity-*"):
    return {file.name: file.read_bytes() for file in bot.folder.glob(pattern)}


async def fault_of(bot):
    return await identity_fault(bot.settings(), bot.folder)


async def test_the_first_identity_signs_every_later_device(bot, synapse, published):
    master, signed = await published(bot)
    assert master
    assert signed == [True]

    await bot.stop()
    bot.lose("keys-*.db")
    await bot.start()
    assert await published(bot) == (master, [True])

    await call(synapse.url, "POST", "logout", {}, bot.login["token"])
    await bot.restart()
    assert await published(bot) == (master, [True])


@pytest.mark.parametrize(
    ("step", "delivered"), [(UPLOAD, False), (UPLOAD, True), ("/signatures/upload", False)]
)
async def test_an_interrupted_set_up_resumes_with_the_same_keys(
    stopped_bot, proxy, published, step, delivered
):
    bot = stopped_bot
    fault = proxy.fail(step, 0, delivered=delivered)
    await bot.start(receive=False)
    kept = files_of(bot)
    assert (len(kept), (await published(bot))[1]) == (1, [False])
    assert "not cross-signed yet" in await fault_of(bot)

    fault.end()
    await bot.restart(receive=False)

    assert (files_of(bot), (await published(bot))[1]) == (kept, [True])


async def test_keys_that_cannot_be_kept_are_not_published_until_they_can(
    stopped_bot, published, monkeypatch, caplog
):
    write = write_private_json

    def write_only_the_login(path, content):
        if path.name != "login.json":
            raise OSError("No space left on device")
        write(path, content)

    caplog.set_level("INFO", "bot")
    with monkeypatch.context() as patch:
        patch.setattr("bot.channels.matrix.cross_signing.write_private_json", write_only_the_login)
        await stopped_bot.start()
        assert await published(stopped_bot) == (None, [False])

    await eventually(lambda: "Signed the Matrix device" in caplog.text)
    assert (await published(stopped_bot))[1] == [True]


@pytest.mark.parametrize(
    ("status", "body", "logged"),
    [
        (404, {"errcode": "M_UNRECOGNIZED"}, "refuses cross-signing"),
        (401, {"flows": [], "session": "1"}, ADVICE),
    ],
)
async def test_a_server_that_refuses_does_not_stop_the_bot(
    stopped_bot, anna, proxy, caplog, status, body, logged
):
    proxy.fail(UPLOAD, status, body)

    await stopped_bot.start()

    assert await stopped_bot.room_with(anna)
    assert caplog.text.count(logged) == 1


async def test_keys_that_the_server_made_up_for_the_device_are_not_signed(bot, proxy, caplog):
    device = {"user_id": bot.id, "device_id": bot.login["device"], "keys": {"ed25519:X": "other"}}
    proxy.fail("/keys/query", 200, {"device_keys": {bot.id: {bot.login["device"]: device}}})
    proxy.requests.clear()

    await bot.restart(receive=False)

    assert not [path for path in proxy.requests if "/signatures/" in path]
    assert "does not list this device's keys" in caplog.text


async def test_a_foreign_identity_is_replaced_only_on_request(bot, proxy, published, caplog):
    caplog.set_level("INFO", "bot")
    foreign, _ = await published(bot)
    await bot.stop()
    bot.lose("keys-*.db")
    [damaged] = bot.folder.glob("identity-*")
    damaged.write_text(damaged.read_text().replace('"master": "', '"master": "AAAA'))
    proxy.requests.clear()

    await bot.start()
    assert await published(bot) == (foreign, [False])
    assert not [path for path in proxy.requests if UPLOAD in path]
    assert ADVICE in caplog.text
    assert ADVICE in await fault_of(bot)

    caplog.clear()
    await reset_identity(bot.settings(), bot.folder)
    await eventually(lambda: "Signed the Matrix device" in caplog.text)
    master, signed = await published(bot)
    assert (master != foreign, signed) == (True, [True])
    assert await fault_of(bot) is None


async def test_a_reset_leaves_one_identity_and_no_extra_device(bot, synapse, proxy, published):
    await bot.stop()
    before, (old_master, _) = files_of(bot), await published(bot)
    refusal = proxy.fail(UPLOAD, 401, {"flows": [], "session": "1"})
    for credentials, cause in [
        ({"access_token": bot.login["token"]}, "needs matrix.password"),
        ({"password": "mistyped"}, "refused matrix.user or matrix.password"),
        ({}, "does not let matrix.password replace"),
    ]:
        with pytest.raises(SetupError, match=cause):
            await reset_identity(bot.settings(**credentials), bot.folder)
        assert files_of(bot) == before
    refusal.end()

    await reset_identity(bot.settings(), bot.folder)
    await bot.start()

    master, signed = await published(bot)
    assert (master != old_master, signed, len(files_of(bot))) == (True, [True], 1)
    sessions = await call(synapse.url, "GET", "devices", token=bot.login["token"])
    assert [session["device_id"] for session in sessions["devices"]] == [bot.login["device"]]


async def test_the_check_changes_nothing_and_never_logs_in(stopped_bot, synapse, proxy):
    bot = stopped_bot
    assert await fault_of(bot) is None
    unused = bot.settings(access_token=await new_token(synapse.url, bot.account))
    assert await identity_fault(unused, bot.folder) is None
    assert not bot.folder.exists()

    await bot.start(receive=False)
    before = files_of(bot, "*")
    proxy.requests.clear()
    assert await fault_of(bot) is None
    assert [path.rpartition("/")[2] for path in proxy.requests] == ["whoami", "query"]
    assert files_of(bot, "*") == before

    proxy.fail("/keys/query")
    assert "could not be checked (HTTP 502)" in await fault_of(bot)
