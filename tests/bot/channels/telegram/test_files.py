"""A reply with a file."""

from dataclasses import replace

import pytest

from bot.channels.base import RetryLaterError
from skills.language.reply import File, Reply, Span, Text
from tests.bot.channels.telegram.running import QUICK, outgoing, started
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
