"""A reply with a file, and the download of a person's file."""

import json
from dataclasses import replace

import pytest

from bot.channels.base import DownloadError, FileRefusedError, FileTooLargeError, RetryLaterError
from skills.language.reply import File
from tests.support.matrix_bot import outgoing
from tests.support.matrix_people import in_thread

EXPORT = File("daten.json", '{"notiz": "Grüße an Kaiser"}')


@pytest.mark.parametrize("encrypted", [True, False])
async def test_text_and_file_arrive_and_the_file_is_as_secret_as_its_room(bot, anna, encrypted):
    room = await bot.room_with(anna, encrypted=encrypted)
    root = await anna.say(room, "!export")

    await bot.send(room, "Deine Daten", file=EXPORT, thread=root)

    assert (await anna.hear(room)).body == "Deine Daten"
    [file] = await anna.until(lambda: anna.files(room))
    assert (file["filename"], file["m.mentions"]) == (EXPORT.name, {})
    assert file["m.relates_to"] == in_thread(root)["m.relates_to"]
    assert await anna.download(file) == EXPORT.content.encode()
    on_the_server = await anna.client.download(file.get("file", file)["url"])
    assert (b"Kaiser" in on_the_server.body) == (not encrypted)


async def test_a_calendar_file_has_its_media_type(bot, anna):
    room = await bot.room_with(anna, encrypted=False)
    await bot.send(room, "Deine Termine", file=File("termine.ics", "BEGIN:VCALENDAR"))
    [file] = await anna.until(lambda: anna.files(room))
    assert file["info"]["mimetype"] == "text/calendar"
    assert (await anna.client.download(file["url"])).content_type == "text/calendar"


async def test_text_and_file_show_once_across_retries(bot, anna, proxy):
    room = await bot.room_with(anna)
    reply = outgoing(room, "Deine Daten", file=EXPORT)

    for step in ("/upload$", r"\.file$"):
        fault = proxy.fail(step, 0, delivered=True)
        with pytest.raises(RetryLaterError):
            await bot.channel.send(reply)
        fault.end()
    await bot.channel.send(reply)
    await bot.send(room, "Ende")

    assert [(await anna.hear(room)).body for _ in range(2)] == ["Deine Daten", "Ende"]
    [file] = anna.files(room)
    assert await anna.download(file) == EXPORT.content.encode()


async def test_the_text_arrives_even_if_the_file_is_refused(bot, anna, proxy):
    room = await bot.room_with(anna)
    proxy.fail("/media/", 413, {"errcode": "M_TOO_LARGE"})

    with pytest.raises(FileRefusedError, match="M_TOO_LARGE") as refusal:
        await bot.send(room, "Deine Daten", file=EXPORT)

    text = await anna.hear(room)
    assert (text.body, text.event_id) == ("Deine Daten", refusal.value.message_id)


@pytest.mark.parametrize("encrypted", [True, False])
async def test_a_persons_file_is_downloaded_up_to_a_limit(bot, anna, proxy, encrypted):
    room = await bot.room_with(anna, encrypted=encrypted)
    await anna.send_file(room, b"0123456789", name="../x", mimetype="text/csv", size=1, duration="")

    message = await bot.next()
    file = message.file
    assert (message.attachment, file.name, file.media_type) == ("document", "../x", "text/csv")
    assert (file.size, file.seconds) == (1, None)
    assert await bot.channel.download(file, 10) == b"0123456789"
    with pytest.raises(FileTooLargeError):
        await bot.channel.download(file, 9)

    url = json.loads(file.source)[0]
    for source in (["mxc://../x"], [f"{url}/../x"], [f"{url}gone"], [url, "a", "ä", "a"]):
        with pytest.raises(DownloadError):
            await bot.channel.download(replace(file, source=json.dumps(source)), 10)
    proxy.fail("/media/download", 502)
    with pytest.raises(RetryLaterError):
        await bot.channel.download(file, 10)
