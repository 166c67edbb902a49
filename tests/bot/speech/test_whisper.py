"""Real Whisper `tiny` in its own process, on real Ogg/Opus."""

import asyncio
import json
import logging
import wave
from contextlib import aclosing

import numpy as np

from bot.speech.local import LocalWhisper
from tests.support.fake_hub import FakeHub
from tests.support.fake_telegram import FakeTelegram, faults
from tests.support.program import GEMERKT, clean_environment, serving
from tests.support.whisper import clip


def silence(path, seconds):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * 8000 * seconds)


async def test_a_model_is_fetched_once_biased_and_unloaded(whisper, tmp_path, monkeypatch, caplog):
    from tests.support.espeak import opus

    caplog.set_level(logging.INFO)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    async with FakeHub(whisper) as hub, aclosing(LocalWhisper("tiny", idle_seconds=0)) as ears:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)

        async def hear(audio, *words):
            return await ears.transcribe(audio, "audio/ogg", "en", words)

        assert "Katelynn" not in await hear(clip("name"))
        assert "Fetching the speech model tiny, once: 100 %" in caplog.text
        assert "Katelynn" in await hear(clip("name"), "Katelynn")
        noise = np.random.default_rng(0).normal(size=32_000)
        assert [await hear(opus(level * noise), "Katelynn") for level in (0, 0.1)] == ["", ""]

        hub.downloads.clear()
        ears.process.kill()
        assert "call" in await hear(clip("name"))
        assert not hub.downloads
        process = ears.process
        await asyncio.wait_for(process.wait(), 20)
        assert ears.process is None


async def test_in_a_script_bad_audio_gets_a_clear_reply(whisper, tmp_path):
    (tmp_path / "milch.ogg").write_bytes(clip("milch"))
    (tmp_path / "broken.ogg").write_bytes(clip("milch")[:60])
    (tmp_path / "playlist.ogg").write_text("ffconcat version 1.0\nfile milch.ogg\n")
    (tmp_path / "empty.ogg").touch()
    silence(tmp_path / "silence.wav", 1)
    silence(tmp_path / "long.wav", 122)
    expected = {
        "milch.ogg": "Gehört: „",
        "broken.ogg": "Diese Datei kann ich nicht",
        "playlist.ogg": "Diese Datei kann ich nicht",
        "empty.ogg": "Diese Datei kann ich nicht",
        "silence.wav": "Ich habe keine Worte",
        "long.wav": "Das ist zu lang",
        "absent.ogg": "Malformed line: file:",
    }
    (tmp_path / "config.toml").write_text(f'[speech]\nmodel = "{whisper}"')
    process = await asyncio.create_subprocess_exec(
        *(*GEMERKT, "chat", "--json", "--data", "data"),
        cwd=tmp_path,
        env=clean_environment(GEMERKT_LEARNING__ENCODER="none"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    lines = "\n".join(json.dumps({"file": name}) for name in expected)
    heard, *refused = map(json.loads, (await process.communicate(lines.encode()))[0].splitlines())

    for reply, opening in zip((heard, *refused), expected.values(), strict=True):
        assert reply["text"].startswith(opening)
    assert (heard["skill"], "Milch" in heard["transcript"]) == ("lists.add", True)
    assert {(reply["status"], reply["transcript"]) for reply in refused} == {("error", None)}


async def test_on_telegram_it_survives_a_kill_in_its_place_and_holds_up_nobody(whisper, tmp_path):
    async with FakeTelegram() as telegram:
        anna, ben, stranger = (telegram.person(number) for number in (1, 2, 3))
        config = '[access]\nallow = ["telegram:1", "telegram:2"]\n'
        config += f'[speech]\nmodel = "{whisper}"\n{telegram.config}'
        voice = telegram.upload(clip("milch"), duration=3, mime_type="audio/ogg")
        telegram.fail("file", faults.hang)
        async with serving(tmp_path, config) as process:
            ben.say(voice=voice, chat=telegram.group())
            assert "telegram:3" in (await stranger.ask(voice=voice)).text
            assert "zu lang" in (await ben.ask(voice=voice | {"duration": 121})).text
            assert "zu lang" in (await ben.ask(voice=voice | {"file_size": 10**7 + 1})).text
            assert not telegram.requests["getFile"]

            anna.say(voice=voice)
            anna.say("zeig die Einkaufsliste")
            await telegram.until(lambda: telegram.requests["getFile"])
            assert "Kaiser" in (await ben.ask("notiz: Kaiser")).text
            assert not anna.chat.sent
            process.kill()
        async with serving(tmp_path, config):
            assert (await anna.chat.reply()).text.startswith("Gehört: „")
            assert (await anna.chat.reply()).text.count("Milch") == 1
    stored = (file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert not any(b"OpusHead" in content for content in stored)
    assert "Milch" not in (tmp_path / "bot.log").read_text()
