"""Against real server processes."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from bot import extensions
from bot.extensions import mcp_servers, own_skills
from skills.external import mcp
from tests.skills.external.support import EXAMPLES, SECRET, configured, talk_with, teach

SERVER = str(Path(__file__).with_name("mcp_server.py"))
STDIO = f"""
[mcp.t]
command = {json.dumps(sys.executable)}
args = [{json.dumps(SERVER)}]
env.TEST_GIVEN = "${{TOKEN}}"
"""
PAINT = """
tools.paint = { name = "Wand streichen", arguments.coats = {} }
"""
DIE = "tools.die.risk = 1\n"


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """A busy machine must not look like a dead server."""
    monkeypatch.setattr(mcp_servers, "START_SECONDS", 60)


async def test_the_example_offers_only_the_named_tools(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    config = (EXAMPLES / "mcp/config.toml").read_text(encoding="utf-8")
    async with talk_with(tmp_path, config, EXAMPLES / "mcp") as talk:
        assert (await talk.say("Nimm zwei Reis aus dem Vorrat")).status == "confirm"
        assert (await talk.say("ja")).text.plain == "Reis: noch 3"
        assert (await talk.say("Ist noch Mehl da?")).text.plain == "Mehl: noch 2"
        await talk.say("Nimm 9 Reis aus dem Vorrat")
        refused = await talk.say("ja")
        assert refused.status == "error"
        assert refused.text.plain == "Vorrat entnehmen meldet einen Fehler: Reis: noch 3"
        assert (await talk.say("Ist noch Tee da?")).text.plain == "„Tee“ kenne ich nicht."
        one = await talk.say("Nimm einen Kaffee aus dem Vorrat")
        assert one.args == {"item": "Kaffee", "packs": 1}
        listed = (await talk.say("hilfe")).text.plain
        assert "bucht etwas aus dem Vorrat aus" in listed
        assert "leert den Vorrat" not in listed


async def test_a_stdio_server_is_kept_apart_and_restarted(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("TEST_PRIVATE", "1")
    tools = "tools.environment.risk = 0\ntools.many = {}\ntools.absent = {}"
    async with talk_with(tmp_path, STDIO + PAINT + DIE + tools, TOKEN=SECRET) as talk:
        unusable, absent = talk.app.services.problems()
        assert unusable.startswith("mcp.t.tools.many: left out: its argument items")
        assert "no such tool; it has: paint" in absent

        text = (await talk.say("t environment")).text.plain
        assert text.startswith("TEST_GIVEN=[redacted] x")
        assert len(text) == 3500

        assert "abgebrochen. Ich weiß nicht, ob" in (await talk.say("t die")).text.plain
        assert (await talk.say("Wand streichen 2 mal blau")).status == "confirm"
        assert (await talk.say("ja")).text.plain == "blau 2 1"
    assert (tmp_path / "calls").read_text() == "die\n"
    assert "noise" not in "".join(capfd.readouterr())


async def test_a_skill_outlasts_a_server_that_is_down_at_the_start(tmp_path):
    (tmp_path / "down").touch()
    async with talk_with(tmp_path, STDIO + PAINT, TOKEN=SECRET) as talk:
        [problem] = talk.app.services.problems()
        assert problem.startswith("mcp.t: not reached")
        assert problem.endswith("bad token [redacted]")
        reply = await teach(talk, "Mach alles rot", "Wand streichen")
        assert "nichts ausgeführt" in reply.text.plain
        (tmp_path / "down").unlink()
        reply = await talk.say("Mach alles rot")
        assert (reply.via, reply.args) == ("learned", {"colour": "rot"})


@contextlib.contextmanager
def http_server(folder, port=0):
    with socket.create_server(("127.0.0.1", port)) as listening:
        port, descriptor = listening.getsockname()[1], listening.fileno()
        command = [sys.executable, SERVER, str(descriptor)]
        process = subprocess.Popen(command, cwd=folder, pass_fds=[descriptor])
    with process:
        try:
            yield port
        finally:
            process.kill()


async def test_an_http_server_may_hang_die_and_come_back(tmp_path):
    with http_server(tmp_path) as port:
        server = f'[mcp.t]\nurl = "http://127.0.0.1:{port}/mcp"\n'
        slow = server.replace("mcp.t", "mcp.slow") + "timeout = 0.5\ntools.hang.risk = 1"
        async with talk_with(tmp_path, server + PAINT + DIE + slow) as talk:
            assert "nicht rechtzeitig" in (await talk.say("slow hang")).text.plain
            assert "Ich weiß nicht, ob" in (await talk.say("t die")).text.plain
            assert "nichts ausgeführt" in (await talk.say("Wand streichen")).text.plain
            with http_server(tmp_path, port):
                assert "(rot, blau)" in (await talk.say("Wand streichen")).text.plain
                await talk.say("rot")
                assert (await talk.say("ja")).text.plain == "rot None 1"
    assert (tmp_path / "calls").read_text() == "hang\ndie\n"


async def test_an_http_servers_response_has_a_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(mcp, "MOST_BYTES", 100_000)
    (tmp_path / "json").touch()
    with http_server(tmp_path) as port:
        server = f'[mcp.t]\nurl = "http://127.0.0.1:{port}/mcp"\ntools.flood.risk = 0'
        async with talk_with(tmp_path, server + PAINT) as talk:
            assert "over 100,000 bytes" in (await talk.say("t flood")).text.plain
            assert "(rot, blau)" in (await talk.say("Wand streichen")).text.plain


async def test_the_start_does_not_wait_for_a_silent_or_missing_server(tmp_path, monkeypatch):
    monkeypatch.setattr(mcp_servers, "START_SECONDS", 0.5)
    silent = STDIO.replace(json.dumps(SERVER), '"-c", "import sys; sys.stdin.read()"')
    missing = '[mcp.gone]\ncommand = "./nowhere"\ntools.x = {}'
    config = configured(tmp_path, silent + PAINT + missing, TOKEN=SECRET)
    async with own_skills(config, []) as own:
        assert [skill.key for skill in own.skills] == ["t.paint", "gone.x"]
        gone, hanging = sorted(own.problems)
    assert "./nowhere" in gone
    assert hanging.endswith("no answer within 0.5 s")


async def test_without_the_extra_it_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setattr(extensions, "find_spec", lambda _: None)
    async with own_skills(configured(tmp_path, STDIO + PAINT), []) as own:
        assert own.skills == []
        assert "gemerkt[mcp]" in own.problems[0]
