"""Voice messages and photos from the real program, on the fake Bot API and the real Synapse."""

import base64

from tests.support.fake_telegram import FakeTelegram, faults
from tests.support.matrix_people import eventually, reply_to
from tests.support.scripted_speech import TONE, scripted_speech

PHOTO = b"\xff\xd8\xff a guest's photo"


async def test_media_reaches_both_messengers(program, account, anna, ben, tmp_path):
    (tmp_path / "files" / "public").mkdir(parents=True)
    async with FakeTelegram() as telegram, scripted_speech() as speech:
        staff, guest = telegram.person(4711), telegram.person(4712)
        await program.start(
            access=f'staff = ["{anna.sender}", "{staff.id}"]\nguests = ["*"]\n',
            more=f'{telegram.config}[knowledge]\nfolder = "files"\npublic = "public"\n'
            f'[speech]\nreply_url = "{speech.url}"\nmodel = "none"\n',
        )
        office, shop = await anna.room_with(account), await ben.room_with(account)

        assert "Sprachnachricht" in await anna.ask(office, "!vorlesen an")
        [voice] = await anna.until(lambda: anna.files(office, "m.audio"))
        assert (voice["org.matrix.msc3245.voice"], voice["info"]["duration"] // 100) == ({}, 15)
        assert ("file" in voice, await anna.download(voice)) == (True, TONE)
        assert "Sprachnachricht" in (await staff.ask("/vorlesen an")).text
        sent = (await staff.chat.reply()).parameters
        assert (sent["voice"].content, sent["duration"]) == (TONE, 2)

        guest.say(photo=[telegram.upload(PHOTO, width=1, height=1)])
        assert "weitergegeben" in (await guest.chat.reply()).text
        assert "(Foto)" in (await anna.hear(office)).body
        [photo] = await anna.until(lambda: anna.files(office, "m.image"))
        assert await anna.download(photo) == PHOTO
        await staff.chat.reply()
        assert (await staff.chat.reply()).parameters["photo"].content == PHOTO

        telegram.fail("sendVoice", faults.refusal(400, "Bad Request: VOICE_MESSAGES_FORBIDDEN"))
        await ben.send_file(shop, TONE, "m.audio", "../x", mimetype="audio/ogg")
        assert ben.sender in (await staff.chat.reply()).text
        file = (await staff.chat.reply()).file
        assert (file.name, file.content) == ("audio.ogg", TONE)
        await anna.hear(office)
        await anna.until(lambda: len(anna.files(office, "m.audio")) == 2)

        # Only the outbox held them, as Base64.
        traces = [base64.urlsafe_b64encode(content)[:20] for content in (PHOTO, TONE)]
        stored = list((tmp_path / "data").glob("*.db*"))
        assert stored
        await eventually(
            lambda: not any(trace in path.read_bytes() for path in stored for trace in traces)
        )

        [event] = [e for _, e in anna.events if e.source["content"] == photo]
        await anna.say(office, "Das reparieren wir.", reply_to(event.event_id))
        await anna.hear(office)
        await anna.say(office, "ja")
        assert "Das reparieren wir." in (await guest.chat.reply()).text
        await program.stop()
