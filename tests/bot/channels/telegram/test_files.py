"""A reply with a file, and the download of a person's file."""

from dataclasses import replace

import pytest

from bot.channels.base import DownloadError, FileTooLargeError, RetryLaterError
from skills.core.message import FileReference
from skills.language.reply import File, Reply, Span, Text
from tests.bot.channels.telegram.running import QUICK, outgoing, received, started
from tests.support.fake_telegram import faults

EXPORT = File("daten.json", '{"notiz": "Grüße an Kaiser"}')


def export(chat, text, **fields):
    return replace(outgoing(chat, **fields), reply=Reply(Text.of(text), file=EXPORT))


async def test_a_file_is_a_document_with_the_text_as_its_caption(channel, anna, group):
    topic = group.open_topic(anna.user)
    text = Text((Span("Deine "), Span("Daten", bold=True)))
    await channel.send(export(group, text, thread=str(topic)))
    [sent] = group.sent
    assert (sent.file.name, sent.file.content) == (EXPORT.name, EXPORT.content.encode())
    assert (sent.text, sent.styled) == ("Deine Daten", [("bold", "Daten")])
    assert sent.message["message_thread_id"] == topic


@pytest.mark.parametrize(
    ("name", "media_type"), [("a.json", "application/json"), ("a.ics", "text/calendar")]
)
async def test_a_file_has_its_media_type(channel, anna, name, media_type):
    await channel.send(
        replace(outgoing(anna.chat), reply=Reply(Text.of("Da"), file=File(name, "x")))
    )
    assert anna.chat.sent[0].file.media_type == media_type


async def test_what_does_not_fit_a_caption_comes_before_the_file(channel, anna):
    reply = export(anna.chat, "😀" * 600)
    for part in channel.split(reply.reply):
        await channel.send(replace(reply, reply=part))
    assert [(len(sent.text), bool(sent.file)) for sent in anna.chat.sent] == [
        (512, False),
        (88, True),
    ]


async def test_an_upload_that_hangs_is_left_to_the_outbox(telegram, intake, anna):
    telegram.fail("sendDocument", faults.trickle)
    async with started(telegram, intake, timings=replace(QUICK, upload=0.2)) as channel:
        with pytest.raises(RetryLaterError) as failure:
            await channel.send(export(anna.chat, "Deine Daten"))
    assert failure.value.uncertain


async def test_a_message_refers_to_its_file(channel, telegram, intake, anna):
    anna.say(voice=telegram.upload(b"Ton", duration=3, mime_type="audio/ogg", file_size=3))
    anna.say(document=telegram.upload(b"Text", file_name="../x"))
    anna.say(document=telegram.upload(b"Lied", mime_type="audio/mpeg"))
    anna.say(photo=[telegram.upload(size, width=1, height=1) for size in (b"klein", b"gross")])
    messages = await received(telegram, intake)
    assert [(m.attachment, m.file) for m in messages] == [
        ("voice", FileReference(source="file0", media_type="audio/ogg", size=3, seconds=3)),
        ("document", FileReference(source="file1", name="../x")),
        ("voice", FileReference(source="file2", media_type="audio/mpeg")),
        ("photo", FileReference(source="file4", media_type="image/jpeg")),
    ]
    assert not telegram.requests["getFile"]
    assert await channel.download(messages[1].file, 4) == b"Text"


async def test_a_download_ends_at_the_limit(channel, telegram, tmp_path):
    (tmp_path / "local").write_bytes(b"1234")
    local, endless, huge = (
        FileReference(source=telegram.upload(content)["file_id"])
        for content in (tmp_path / "local", b"", bytes(21 * 2**20))
    )
    telegram.fail("file", faults.trickle)
    assert await channel.download(local, 4) == b"1234"
    for file in (local, endless, huge):
        with pytest.raises(FileTooLargeError):
            await channel.download(file, 2)


@pytest.mark.parametrize(("status", "error"), [(404, DownloadError), (502, RetryLaterError)])
async def test_a_failed_download_does_not_name_the_token(channel, telegram, status, error):
    telegram.fail("file", faults.page(status))
    with pytest.raises(error, match=f"^HTTP {status}$"):
        await channel.download(FileReference(source=telegram.upload(b"")["file_id"]), 9)
