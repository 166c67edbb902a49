"""`speech.base_url`, against a scripted transcription endpoint."""

import asyncio
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.ops.checks.speech import check_speech
from skills.core.message import Attachment, FileReference
from tests.support.talk import ScriptedTranscriber, Talk


@pytest.fixture
async def endpoint():
    script = SimpleNamespace(answer=None)

    async def transcribe(request):
        script.form, script.key = await request.post(), request.headers["Authorization"]
        script.audio = script.form["file"].file.read()
        return script.answer

    app = web.Application()
    app.router.add_post("/v1/audio/transcriptions", transcribe)
    async with TestServer(app) as server:
        script.settings = {"base_url": str(server.make_url("/v1")), "api_key": "invented"}
        yield script


async def speak(talk):
    talk.app.services.downloads.messengers["test"] = ScriptedTranscriber().download
    file = FileReference(source="OggS", name="../x.oga", media_type="audio/ogg")
    return await talk.say("", attachment=Attachment.VOICE, file=file)


@pytest.mark.parametrize(
    ("model", "fields"),
    [
        ("small", {"language": "de", "prompt": "Kaiser."}),
        ("gpt-transcribe", {"languages[]": "de", "keywords[]": "Kaiser"}),
    ],
)
async def test_the_audio_goes_there_with_the_own_words(endpoint, tmp_path, model, fields):
    endpoint.answer = web.json_response({"text": "/Notiz Doppelpunkt Kaiser zahlt."})
    async with Talk(tmp_path, speech=endpoint.settings | {"model": model}) as talk:
        await talk.say("notiz: Kaiser anrufen")
        response = await speak(talk)
        assert "invented" in talk.config.settings.secrets()
    assert (response.transcript, response.skill) == ("Notiz: Kaiser zahlt", "notes.add")
    sent = dict(endpoint.form)
    assert (sent.pop("file").filename, endpoint.audio) == ("voice.ogg", b"OggS")
    assert (sent, endpoint.key) == ({"model": model} | fields, "Bearer invented")


async def test_what_is_no_transcript_does_nothing(endpoint, tmp_path):
    async with Talk(tmp_path, speech=endpoint.settings) as talk:
        await talk.say("Einkaufsliste: Milch")
        for endpoint.answer, reply in (
            (web.json_response({"text": "Einkaufsliste, Milch."}), "keine Worte"),
            (web.json_response({"text": None}), "läuft gerade nicht"),
            (web.Response(text="x" * 2_000_000), "läuft gerade nicht"),
            (web.Response(status=400), "nicht abspielen"),
        ):
            response = await speak(talk)
            assert (reply in response.text.plain, response.status) == (True, "error")

        endpoint.answer = web.Response(status=401)
        result = await asyncio.to_thread(check_speech, talk.config.settings.speech)
        assert (result.is_fault, result.text[:8]) == (True, "HTTP 401")
