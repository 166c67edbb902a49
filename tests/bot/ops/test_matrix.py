"""Set-up, the doctor and a restore, against the real Synapse."""

import contextlib
import json
import logging
from pathlib import Path

import pytest

from tests.bot.ops.support import bot_running, outbox_empty, write_config
from tests.support.matrix_people import Person, call, eventually, new_token, register


@pytest.fixture
def url(synapse):
    return synapse.url


@pytest.fixture
async def account(url):
    return await register(url, "gemerkt")


@pytest.fixture
async def anna(url, account):
    person = await Person(url, await register(url, "anna")).log_in()
    matrix = f'homeserver = "{url}"\nuser = "{account.id}"\npassword = "{account.password}"'
    write_config(f'[access]\nadmins = ["{person.sender}"]\n[matrix]\n{matrix}')
    yield person
    await person.close()


@pytest.fixture
def connected(caplog):
    caplog.set_level(logging.INFO, "bot")

    @contextlib.asynccontextmanager
    async def run(data):
        caplog.clear()
        async with bot_running(data) as bot:
            await eventually(lambda: "Connected to Matrix" in caplog.text or bot.done())
            yield

    return run


def login_in(data):
    return json.loads(Path(data, "matrix/login.json").read_text())


async def devices(url, token):
    return [d["device_id"] for d in (await call(url, "GET", "devices", token=token))["devices"]]


async def test_setup_checks_a_password_or_a_token_and_leaves_no_device(gemerkt, url, account):
    token = await new_token(url, account)
    before = await devices(url, token)
    for wrong, right in ((["wrong"], [account.password]), (["", "wrong"], ["", token])):
        typed = ("", "", "", url, account.id, *wrong, url, account.id, *right, "")
        ran = await gemerkt("setup", typed=typed)
        assert (ran.status, ran.out.count("did not work"), ran.out.count("Accepted")) == (0, 1, 1)
    assert await devices(url, token) == before
    assert account.password not in Path("config.toml").read_text()


async def test_an_encrypted_room_is_readable_after_restoring_an_older_state(
    gemerkt, connected, url, account, anna
):
    async with connected("data"):
        room = await anna.room_with(account)
        await anna.ask(room, "notiz: Kaiser vorher")
        await outbox_empty()
        backup = (await gemerkt("backup")).out.strip()
        assert (await gemerkt("doctor")).line("matrix")[0] == "ok"
        assert "in use" in (await gemerkt("doctor", "--reset-matrix-identity")).mistake
        # A room key and ratchet steps that the backup knows nothing of.
        anna.client.invalidate_outbound_session(room)
        await anna.ask(room, "notiz: Kaiser nachher")

    assert "new device" in (await gemerkt("restore", backup, "--data", "new")).out
    async with connected("new"):
        await anna.sync()
        found = await anna.ask(room, "suche: Kaiser")
        assert (await gemerkt("doctor", "--data", "new")).line("matrix")[0] == "ok"
    assert ("• Kaiser vorher" in found, "nachher" in found) == (True, False)
    assert [notice.decrypted for notice in anna.replies(room)] == [True] * 3
    login = login_in("new")
    assert await devices(url, login["token"]) == [login["device"]]

    assert (await gemerkt("backup", "move.tar.gz", "--data", "new")).status == 0
    await gemerkt("restore", "move.tar.gz", "--data", "moved", "--keep-matrix-device")
    await anna.say(room, "notiz: während des Umzugs")
    assert (await gemerkt("doctor", "--data", "moved", "--reset-matrix-identity")).status == 0
    async with connected("moved"):
        assert "Umzugs" in (await anna.hear(room)).body
    assert login_in("moved") == login
