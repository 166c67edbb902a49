"""Spoken replies, through the real dispatcher and a scripted speech endpoint."""

import pytest
from aiohttp import web

from bot.channels.media import Media
from bot.delivery.speaker import MOST_IN_A_CHAT, opening
from tests.support.scripted_channel import running
from tests.support.scripted_speech import TONE, scripted_speech
from tests.support.talk import Talk


@pytest.fixture
async def speech():
    async with scripted_speech() as endpoint:
        yield endpoint


async def text_and_voice(channel, text):
    await channel.say(text)
    written, voice = await channel.reply(), await channel.reply()
    assert (written.media, voice.media.content, voice.chat) == (None, TONE, written.chat)
    return written.reply.text.plain


async def test_replies_are_spoken_for_one_person_until_they_end_it(tmp_path, channel, speech):
    settings = {"reply_url": speech.url, "reply_voice": "nova", "reply_api_key": "key"}
    async with running(tmp_path, channel, speech=settings):
        await text_and_voice(channel, "/vorlesen an")
    async with running(tmp_path, channel, speech=settings):
        await channel.say("notiz: Brot", sender="test:ben", chat="test:family", group=True)
        await channel.text()
        noted = await text_and_voice(channel, "notiz: Milch")
        await channel.say("/speak off", "notiz: Käse")
        assert [(await channel.reply()).spoken for _ in range(2)] == ["", ""]
    asked = {"model": "tts-1", "voice": "nova", "input": noted, "response_format": "opus"}
    assert (speech.requests[1:], speech.keys) == ([asked], {"Bearer key"})


async def test_no_text_waits_for_an_endpoint_that_hangs_or_fails(tmp_path, channel, speech, caplog):
    speech.open.clear()
    speech.answers += web.Response(status=500), web.Response(body=b"ID3 an MP3 file")
    async with running(tmp_path, channel, speech={"reply_url": speech.url}):
        await channel.say("/vorlesen an", *(f"notiz: Nummer {n}" for n in range(4)))
        texts = [await channel.text() for _ in range(5)]
        speech.open.set()
        assert (await channel.reply()).media.content == TONE
        assert [request["input"] for request in speech.requests] == texts[:MOST_IN_A_CHAT]
    assert all(cause in caplog.text for cause in ("HTTP 500", "not Ogg/Opus", "too many"))


async def test_without_an_endpoint_the_command_names_the_key(tmp_path, channel):
    async with running(tmp_path, channel):
        await channel.say("/vorlesen an", "/vorlesen laut")
        assert "speech.reply_url" in await channel.text()
        assert "/vorlesen aus" in await channel.text()


async def test_a_code_is_not_spoken(tmp_path, speech):
    async with Talk(tmp_path, speech={"reply_url": speech.url}) as talk:
        texts = ("/vorlesen an", "/einladen", "/verbinden")
        assert [bool((await talk.say(text, "admin")).spoken) for text in texts] == [
            True,
            False,
            False,
        ]


def test_a_long_reply_is_spoken_up_to_the_end_of_a_line():
    assert opening("Ein Wort.\n" * 500) == "Ein Wort.\n" * 100


def test_a_voice_message_is_told_by_its_content():
    voice, cut = Media.of(TONE, "audio/mpeg"), Media.of(TONE[:60])
    assert (voice.name, voice.media_type, round(voice.seconds, 1)) == (
        "audio.ogg",
        "audio/ogg",
        1.5,
    )
    assert (cut.seconds, Media.of(b"OggS", "audio/ogg").is_voice) == (0, False)
    assert Media.of(b"<p>", "text/html\r\nX: y").media_type == "application/octet-stream"
