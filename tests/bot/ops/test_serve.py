import asyncio
import contextlib
import json
import os
import re
import signal
import socket
import sys
from pathlib import Path

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.errors import SetupError
from bot.ops.data_folder import exclusive
from bot.ops.monitoring import monitored
from bot.serve import serve_all
from tests.bot.ops.support import ANNA, DATA, bot_running, free_port, write_config
from tests.support.matrix_people import eventually
from tests.support.program import serving
from tests.support.scripted_channel import ScriptedChannel, running

ROOT = Path(__file__).parents[3]


async def get(port, path):
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}{path}") as response:
        return response.status, await response.text()


async def metrics(port):
    families = text_string_to_metric_families((await get(port, "/metrics"))[1])
    return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}


async def docker_health_check(port):
    dockerfile = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    _, *arguments = json.loads(re.search(r"^HEALTHCHECK .* CMD (.*)", dockerfile, re.M)[1])
    assert "GEMERKT_MONITORING__PORT=" in dockerfile
    environment = {"GEMERKT_MONITORING__PORT": str(port)}
    process = await asyncio.create_subprocess_exec(sys.executable, *arguments, env=environment)
    return await process.wait()


async def test_the_lock_ends_with_a_killed_process(telegram, tmp_path):
    async with serving(tmp_path, telegram.config) as process:
        await telegram.until(lambda: telegram.requests["getUpdates"], 60)
        with pytest.raises(SetupError, match="in use"):
            async with bot_running() as second:
                await second
        process.kill()
    with exclusive(DATA):
        assert "!pair " in Path("bot.log").read_text()


async def test_sigterm_during_the_start_is_a_clean_exit():
    # The program waits at the pipe for its config, before its slow imports.
    os.mkfifo("pipe")
    command = (sys.executable, "-m", "bot", "run", "--config", "pipe")
    process = await asyncio.create_subprocess_exec(*command)
    with await asyncio.to_thread(Path("pipe").open, "w"):
        process.terminate()
        assert await process.wait() == 0


async def test_sigterm_cancels_a_start_that_hangs(telegram, monkeypatch):
    write_config(telegram.config)

    async def hang(_):
        for _ in range(2):
            signal.raise_signal(signal.SIGTERM)
        await asyncio.Event().wait()

    monkeypatch.setattr("bot.serve.announce_pairing", hang)
    async with bot_running() as bot:
        assert await bot is None
    with exclusive(DATA):
        assert not telegram.requests["getMe"]


async def test_a_silent_homeserver_does_not_hold_up_telegram(telegram):
    port = free_port()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        homeserver = f"http://127.0.0.1:{silent.getsockname()[1]}"
        matrix = f'[matrix]\nhomeserver = "{homeserver}"\nuser = "@a:b"\npassword = "c"\n'
        write_config(f"{ANNA}{telegram.config}{matrix}[monitoring]\nport = {port}")
        async with bot_running():
            await telegram.person(4711).ask("notiz: Kaiser")
            status, body = await get(port, "/health")
            values = await metrics(port)
    assert status == 503
    assert json.loads(body)["faults"] == {"database": None, "telegram": None, "matrix": "starting"}
    assert values["gemerkt_messages_total", "rule"] == 1
    assert values["gemerkt_messenger_up", "telegram"] == 1
    assert values["gemerkt_messenger_up", "matrix"] == 0
    assert values["process_resident_memory_bytes",] > 0
    assert not re.search("4711|Kaiser", str(list(values)))


async def test_a_refused_messenger_ends_the_program_only_as_the_last(caplog):
    first, second, refuse_second = ScriptedChannel(), ScriptedChannel(), asyncio.Event()

    class Refusing:
        async def serve(self, channel):
            if channel is second:
                await refuse_second.wait()
            raise SetupError("first" if channel is first else "second")

    task = asyncio.create_task(serve_all(Refusing(), [first, second]))
    await eventually(lambda: "Going on without" in caplog.text)
    refuse_second.set()
    with pytest.raises(SetupError, match="second"):
        await task


async def test_health_and_backlog_follow_the_channel_and_the_database(tmp_path, monkeypatch):
    channel, port, sending = ScriptedChannel(), free_port(), asyncio.Event()

    async def stuck(_):
        sending.set()
        await asyncio.Event().wait()

    channel.send = stuck
    async with contextlib.AsyncExitStack() as stack:
        await stack.enter_async_context(running(tmp_path, channel, grace=0))
        database = channel.app.database
        await stack.enter_async_context(monitored(port, tmp_path, database, [channel]))
        with pytest.raises(SetupError, match=f"monitoring.port.*{port}.*in use"):
            await stack.enter_async_context(monitored(port, tmp_path, database, []))
        assert await docker_health_check(port) == 0

        await channel.say("notiz: eins", "notiz: zwei", "notiz: drei")
        await sending.wait()
        await metrics(port)
        values = await metrics(port)
        for queue, waiting in (("inbox", 2), ("outbox", 1)):
            assert values["gemerkt_backlog_messages", queue] == waiting
            assert values["gemerkt_backlog_age_seconds", queue] > 0

        channel.fault = "stalled"
        assert await docker_health_check(port) == 1
        channel.fault = None
        monkeypatch.setattr("bot.ops.monitoring._DATABASE_SECONDS", 0.01)
        async with database.transaction():
            status, body = await get(port, "/health")
        assert (status, "takes no writes" in body) == (503, True)
