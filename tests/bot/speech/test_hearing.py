"""What surrounds the transcriber, which is scripted here. See also transcripts/voice.txt."""

import pytest

from bot.speech import local
from bot.speech.transcriber import MOST_PER_MINUTE
from skills.core.message import Attachment, FileReference
from skills.language.dictation import as_written
from tests.support.scripted_channel import ScriptedChannel, running
from tests.support.talk import ScriptedTranscriber, Talk

VOICE = {"attachment": Attachment.VOICE, "file": FileReference(source="clip")}


@pytest.mark.parametrize(
    ("language", "heard", "written"),
    [
        ("de", "Liste, Doppelpunkt, Milch, Komma, Brot, Punkt.", "Liste: Milch, Brot"),
        ("de", "Milch neue Zeile Brot", "Milch\nBrot"),
        ("de", "Wer kommt Fragezeichen?", "Wer kommt?"),
        ("de", "Es sind 2 Komma 5 Liter.", "Es sind 2,5 Liter"),
        ("de", "Es sind zwei Komma fünf Liter.", "Es sind zwei Komma fünf Liter"),
        ("de", "Merk dir das, Doppelpunkt, Tor zu.", "Merk dir das: Tor zu"),
        ("de", "Da fehlt ein Komma.", "Da fehlt ein Komma"),
        ("de", "Treffen morgen Punkt acht.", "Treffen morgen Punkt acht"),
        ("de", "Ein guter Punkt.", "Ein guter Punkt"),
        ("de", "Der Code ist 4711.", "Der Code ist 4711"),
        ("de", "Zahnarzt 3.4.", "Zahnarzt 3.4."),
        ("en", "List colon milk comma bread.", "List: milk, bread"),
        ("en", "The trial period ends.", "The trial period ends"),
    ],
)
def test_dictation(language, heard, written):
    assert as_written(heard, language) == written


async def test_own_words_stay_with_their_sender_and_out_of_groups(tmp_path):
    async with Talk(tmp_path) as talk:
        for text in ("Einkaufsliste: Skyr", "notiz: Kaiser hat Tulpe2024", "/lerne Tee = notiz: x"):
            await talk.say(text)
        await talk.say("Baumarktliste: Dübel", group="family")
        expected = {
            ("anna", None): {"Einkaufsliste", "Skyr", "Kaiser", "Tee"},
            ("anna", "family"): {"Baumarktliste", "Dübel"},
            ("ben", None): set(),
        }
        for where, words in expected.items():
            await talk.speak("Hallo.", *where)
            assert set(talk.app.services.transcriber.words) == words


async def test_a_caption_comes_before_what_was_heard(tmp_path):
    async with Talk(tmp_path) as talk:
        response = await talk.speak("Kaiser zahlt.", caption="notiz:")
    assert (response.transcript, response.args) == ("Kaiser zahlt", {"text": "Kaiser zahlt"})


async def test_without_the_extra_only_members_are_told_how_to_get_it(tmp_path, monkeypatch):
    async def download(file, most_bytes):
        return b"audio"

    monkeypatch.setattr(local, "find_spec", lambda name: None)
    async with Talk(tmp_path) as talk:
        assert "gemerkt[voice]" in (await talk.say("", **VOICE)).text.plain
        talk.app.services.downloads.messengers["test"] = download
        [passed_on] = (await talk.say("", "guest", **VOICE)).notices
        assert passed_on.media.content == b"audio"


async def test_each_is_downloaded_once_and_none_past_the_rate_limit(tmp_path):
    channel = ScriptedChannel()
    channel.files["clip"] = b"Setz Milch auf die Einkaufsliste und zeig meine Erinnerungen."
    async with running(tmp_path, channel):
        channel.app.services.transcriber = ScriptedTranscriber()
        await channel.say(*[""] * (MOST_PER_MINUTE + 1), **VOICE)
        *replies, last = [await channel.text() for _ in range(2 * MOST_PER_MINUTE + 1)]
    assert [reply.startswith("Gehört") for reply in replies] == [True, False] * MOST_PER_MINUTE
    assert ("pro Minute" in last, len(channel.downloaded)) == (True, MOST_PER_MINUTE)
