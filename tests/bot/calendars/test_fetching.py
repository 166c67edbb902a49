"""Feeds from a real HTTP server on loopback, their failures, and their config."""

import asyncio
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.calendars import source
from bot.config import loader
from bot.errors import SetupError
from bot.ops.checks.calendars import check_calendars
from skills.reminders.ics_reader import MAX_BYTES
from tests.support.calendars import calendar, event
from tests.support.fake_telegram import FakeTelegram
from tests.support.program import serving

START = "2026-03-25T14:00"
GOOD = calendar("X-WR-CALNAME:Schule", event("Sportfest", "20260326", "RRULE:FREQ=DAILY"))


@pytest.fixture
async def server():
    state = SimpleNamespace(status=200, body=GOOD, pause=0, requests=0)

    async def serve(_):
        state.requests += 1
        await asyncio.sleep(state.pause)
        return web.Response(status=state.status, body=state.body)

    async def redirect(_):
        raise web.HTTPFound("/feed")

    app = web.Application()
    app.add_routes([web.get("/feed", serve), web.get("/geheim1", redirect)])
    async with TestServer(app) as running:
        state.feed = f'"http://anna:geheim2@127.0.0.1:{running.port}/geheim1?key=geheim3"'
        yield state


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ({"status": 404}, "HTTP status 404"),
        ({"body": b"<html>Login</html>"}, "is no iCalendar"),
        ({"body": b""}, "is no iCalendar"),
        ({"body": bytes(MAX_BYTES + 1)}, "larger than the limit of 10 MB"),
        ({"pause": 5}, "did not arrive"),
    ],
)
async def test_the_last_good_copy_outlasts_a_failure_and_a_restart(
    family, server, monkeypatch, caplog, failure, cause
):
    await family.start(server.feed)
    await family.due(START)
    vars(server).update(failure)
    monkeypatch.setattr(source, "DOWNLOAD_SECONDS", 0.1 if server.pause else 20)
    await family.start(server.feed)
    # By then the copy's first two years of dates are over.
    for at in (START, "2029-01-01T12:00"):
        assert "Sportfest (Kalender Schule)" in await family.say("Was steht morgen an?", at=at)
    report = await family.say("/hilfe")
    assert cause in report
    assert "last good copy" in report
    assert cause not in await family.say("/hilfe", sender="ben")
    logged = [record.getMessage() for record in caplog.records if record.levelname != "INFO"]
    assert "geheim" not in f"{report} {logged}"
    vars(server).update(status=200, body=GOOD, pause=0)
    monkeypatch.setattr(source, "DOWNLOAD_SECONDS", 20)
    assert cause not in await family.say("/hilfe", at="2029-01-01T12:11")


async def test_a_url_is_fetched_once_an_hour(family, server):
    await family.start(server.feed)
    for at, requests in ((START, 1), ("2026-03-25T14:59", 1), ("2026-03-25T15:01", 2)):
        await family.due(at)
        assert server.requests == requests


def load(folder, feeds):
    (folder / "config.toml").write_text(f"[calendar]\nfeeds = [{feeds}]", encoding="utf-8")
    return loader.load(folder / "config.toml", folder / "data", {})


async def test_the_doctor_checks_each_feed(tmp_path, server):
    (tmp_path / "old.ics").write_bytes(calendar(event("Alt", "20010101")))
    # The server speaks no HTTPS.
    webcal = server.feed.replace("http:", "webcal:")
    results = await check_calendars(load(tmp_path, f'{server.feed}, "old.ics", "b.ics", {webcal}'))
    assert [result.verdict for result in results] == ["ok", "warn", "FAULT", "FAULT"]
    assert "entry 4: cannot be fetched (ConnectError)" in results[3].text
    assert "geheim" not in str(results)


@pytest.mark.parametrize(
    ("feeds", "cause"),
    [
        ('"ftp://example.org/geheim"', "entry 1: must be a file, or an address"),
        ('"a.ics", ""', "entry 2: must be a file"),
        ('"a.ics", "a.ics"', "names one feed twice"),
        ("7", "must be text"),
        ('{ name = "A" }', "source, entry 1: is missing"),
        ('{ source = "a.ics", onlyfor = [] }', "did you mean only_for"),
        ('{ source = "a.ics", only_for = ["4711"] }', "lacks its messenger"),
        ('{ source = "a.ics", name = "A", lead = "bald" }', "lead times, like"),
        ('{ source = "a.ics", lead = "the evening before" }', "needs a name"),
    ],
)
def test_a_mistake_in_the_config_is_named(tmp_path, feeds, cause):
    with pytest.raises(SetupError, match=cause) as error:
        load(tmp_path, feeds)
    assert "geheim" not in str(error.value)


async def test_the_running_bot_sends_a_lead_time_once_across_a_kill(tmp_path, server):
    async with FakeTelegram() as telegram:
        anna = telegram.person(1)
        config = f'timezone = "UTC"\n[access]\nallow = ["telegram:1"]\n{telegram.config}'
        async with serving(tmp_path, config):
            await anna.ask("danke")
        config += f'\n[[calendar.feeds]]\nsource = {server.feed}\nname = "A"\nlead = "1 Stunde"'
        soon = datetime.now(UTC) + timedelta(hours=1, seconds=4)
        server.body = calendar(event("Sportfest", f"{soon:%Y%m%dT%H%M%SZ}"))
        async with serving(tmp_path, config) as process:
            assert "Bald: Sportfest" in (await anna.chat.reply()).text
            await anna.ask("danke")
            process.kill()
            await process.wait()
        server.status = 500
        async with serving(tmp_path, config):
            answer = await anna.ask("Wann ist das Sportfest?")
            # The kill may have doubled the reply to "danke".
            answer = answer if "Sportfest" in answer.text else await anna.chat.reply()
            assert "Sportfest (Kalender A)" in answer.text
    assert sum("Bald" in sent.text for sent in anna.chat.sent) == 1
    assert "geheim" not in (tmp_path / "bot.log").read_text(encoding="utf-8")
