import asyncio
import gzip
import json
import runpy
from types import SimpleNamespace
from urllib.parse import parse_qs, quote

import pytest
from aiohttp import web

from tests.skills.external.support import EXAMPLES, SECRET, serving, talk_with, teach

CALL = """
[http.send]
name = "Senden"
risk = 1
arguments.text.question = "Was?"
"""
AWKWARD = 'a/../b?c=d&e#f "ü" %2F {text} ${TOKEN}'


@pytest.fixture
async def server():
    state = SimpleNamespace(seen=[], respond=lambda _: web.json_response({}))

    async def handle(request):
        state.seen.append((request, await request.text()))
        return state.respond(request) or await asyncio.Future()

    app = web.Application()
    app.router.add_route("*", "/{rest:.*}", handle)
    async with serving(app) as state.url:
        yield state


async def send(folder, server, lines, text="x", path="/"):
    config = f'{CALL}url = "{server.url}{path}"\n{lines}'
    async with talk_with(folder, config, TOKEN=SECRET) as talk:
        return await talk.say(f"Senden: {text}")


async def test_each_place_gets_its_own_encoding(tmp_path, server):
    lines = """
    query.b = "{text}"
    headers.X-Text = "{text}"
    json = { text = "{text}", count = "{count}", both = ["{count} × {text}"], fixed = true }
    arguments.count = { type = "integer", default = 3 }
    """
    reply = await send(tmp_path, server, lines, AWKWARD, "/in/{text}?a={text}&key=${TOKEN}")
    [(request, body)] = server.seen
    assert (reply.status, reply.text.plain) == ("done", "Erledigt: Senden.")
    assert request.raw_path.partition("?")[0] == f"/in/{quote(AWKWARD, safe='')}"
    assert dict(request.query) == {"a": AWKWARD, "key": SECRET, "b": AWKWARD}
    assert (request.method, request.headers["X-Text"]) == ("POST", AWKWARD)
    assert json.loads(body) == {
        "text": AWKWARD,
        "count": 3,
        "both": [f"3 × {AWKWARD}"],
        "fixed": True,
    }


async def test_a_form_is_encoded(tmp_path, server):
    await send(tmp_path, server, 'form = { text = "{text}", n = 1 }', AWKWARD)
    assert parse_qs(server.seen[0][1]) == {"text": [AWKWARD], "n": ["1"]}


@pytest.mark.parametrize("text", ["..", ".", "a\nX-Admin: 1"])
async def test_what_cannot_be_encoded_is_not_sent(text, tmp_path, server):
    reply = await send(tmp_path, server, 'headers.X = "{text}"', text, "/in/{text}")
    assert (reply.status, server.seen) == ("error", [])
    assert "nichts gesendet" in reply.text.plain


def bomb(_):
    return web.Response(body=gzip.compress(b"0" * 5_000_000), headers={"Content-Encoding": "gzip"})


@pytest.mark.parametrize(
    ("respond", "lines", "expected"),
    [
        (lambda _: web.Response(status=307, headers={"Location": "/next"}), "", "folge ich nicht"),
        (lambda _: web.Response(status=401, text=SECRET), "", "verweigert"),
        (lambda _: web.Response(status=503), "", "HTTP 503"),
        (lambda _: None, "timeout = 0.5", "nicht rechtzeitig geantwortet. Ich weiß nicht, ob"),
        (lambda request: request.transport.close(), "", "abgebrochen. Ich weiß nicht, ob"),
        (bomb, "", "zu groß"),
        (lambda _: web.Response(text="<p>"), 'reply = "{response.id}"', "fehlt „id“"),
    ],
)
async def test_a_failure_is_told_and_not_retried(
    respond, lines, expected, tmp_path, server, caplog
):
    server.respond = respond
    reply = await send(tmp_path, server, lines, path="/?key=${TOKEN}")
    assert (reply.status, len(server.seen)) == ("error", 1)
    assert expected in reply.text.plain
    assert "hunter2" not in reply.text.plain + caplog.text


async def test_a_server_that_is_down_was_sent_nothing(tmp_path):
    async with serving(web.Application()) as url:
        gone = SimpleNamespace(url=url)
    assert "nichts ausgeführt" in (await send(tmp_path, gone, "")).text.plain


async def test_the_reply_picks_fields_and_shows_no_secret(tmp_path, server):
    data = {"rows": [{"price": 2.5, "ok": True}], "echo": f"{SECRET} {{text}}"}
    server.respond = lambda _: web.json_response(data)
    fields = "{text}: {response.rows.0.price} {response.rows.0.ok} {response.echo} {response}"
    reply = await send(tmp_path, server, f'reply = "{fields}"\nheaders.Key = "${{TOKEN}}"')
    assert reply.text.plain.startswith("x: 2,5 ja [redacted] {text} {")
    assert "hunter2" not in reply.text.plain


async def test_a_missing_secret_disables_only_its_skill(tmp_path, server):
    config = f'{CALL}url = "${{HOOK}}"\n[http.ping]\nrisk = 0\nurl = "${{BASE}}/ping"'
    async with talk_with(tmp_path, config, BASE=server.url) as talk:
        assert talk.app.services.problems() == [
            "http.send: left out: set the environment variable HOOK"
        ]
        assert (await talk.say("ping:")).text.plain == "{}"


async def test_the_example_confirms_asks_learns_and_is_for_admins(tmp_path):
    heating = runpy.run_path(str(EXAMPLES / "http/server.py"))["heating"]
    async with serving(heating("example-token")) as url:
        config = (EXAMPLES / "http/config.toml").read_text(encoding="utf-8")
        config = config.replace("http://127.0.0.1:8321", url)
        async with talk_with(tmp_path, config, HEATING_TOKEN="example-token") as talk:
            reply = await talk.say("Stell die Heizung im Bad auf 21,5 Grad", "admin")
            assert (reply.status, reply.args) == ("confirm", {"degrees": 21.5, "room": "Bad"})
            assert "example-token" not in reply.text.plain
            assert (await talk.say("ja", "admin")).text.plain == "Bad: auf 21,5 Grad gestellt."
            assert "eingestellt sind 21,5" in (await talk.say("Wie warm ist es im Bad?")).text.plain

            reply = await teach(talk, "Mach es 21 Grad warm", "Heizung stellen", "admin")
            assert "In welchem Raum? (Bad, Wohnzimmer)" in reply.text.plain
            assert (await talk.say("im Keller", "admin")).status == "asked"
            assert (await talk.say("im Wohnzimmer", "admin")).status == "confirm"
            await talk.say("nein", "admin")
            reply = await talk.say("Mach es 23 Grad warm", "admin")
            assert (reply.via, reply.args) == ("learned", {"degrees": 23, "room": "Wohnzimmer"})

            assert (await talk.say("Stell die Heizung im Bad auf 30 Grad")).skill != "heating"
            assert "Heizung stellen" not in (await talk.say("hilfe")).text.plain
            assert "Heizung stellen" in (await talk.say("hilfe", "admin")).text.plain
