"""The real program, as a child process, against the real Synapse."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from bot.storage.database import DATABASE_FILE
from tests.support.fake_telegram import FakeTelegram
from tests.support.matrix_people import eventually, in_thread, mention_of
from tests.support.reference import KAISER, number_of, play_reference
from tests.support.whisper import clip


@pytest.mark.usefixtures("cold_start")
async def test_the_reference_conversation_in_encrypted_rooms(program, account, anna, ben):
    await program.start(anna.sender, ben.sender)
    annas, bens = await anna.room_with(account), await ben.room_with(account)

    await play_reference(
        lambda text: anna.ask(annas, text), lambda text: ben.ask(bens, text), program.restart
    )

    assert all(notice.decrypted for notice in anna.replies(annas) + ben.replies(bens))
    assert "Kaiser" not in program.log
    assert account.password not in program.log


async def test_a_group_by_mention_bare_answer_and_reaction(program, account, anna, ben):
    await program.start(anna.sender, ben.sender)
    room = await anna.room_with(account, ben)

    async def answer_to(event_id):
        """A chat is answered in order, so this also shows that nothing before it was."""
        notice = await anna.hear(room)
        assert notice.source["content"]["m.relates_to"]["m.in_reply_to"]["event_id"] == event_id
        return notice

    async def mention(text):
        return await answer_to(await anna.say(room, f"{account.id}: {text}", mention_of(account)))

    await anna.say(room, "notiz: das gilt Ben")
    await ben.say(room, "!wetter")
    help_text = (await answer_to(await ben.say(room, "!hilfe"))).body
    assert ("!gelernt" in help_text, "/" in help_text) == (True, False)
    assert KAISER in (await mention(f"notiz: {KAISER}")).body

    number = number_of("Notizen finden", (await mention("Und Kaiser?")).body)
    taught = (await answer_to(await anna.say(room, number))).body
    assert KAISER in taught
    assert "Gemerkt" in taught

    confirmation = await mention("Notizen löschen: Kaiser")
    assert KAISER in confirmation.body
    await ben.react(room, confirmation.event_id, "👍")
    assert KAISER not in (await anna.hear(room)).body
    await anna.react(room, confirmation.event_id, "👍")
    assert "gelöscht" in (await anna.hear(room)).body.lower()
    assert KAISER not in (await mention("Notizen finden: Kaiser")).body


async def test_a_stranger_is_told_their_id_once(program, account, anna, ben):
    await program.start(anna.sender)

    own_room = await ben.create_room(account)
    assert ben.sender in (await ben.sees(own_room, account, "leave"))["reason"]

    room = await anna.room_with(account, ben)
    assert ben.sender in await ben.ask(room, f"{account.id}: notiz: {KAISER}")
    await ben.say(room, f"{account.id}: notiz: {KAISER}")
    asked = await anna.say(room, f"{account.id}: Notizen finden: Kaiser")
    answer = await ben.hear(room)
    assert answer.source["content"]["m.relates_to"]["m.in_reply_to"]["event_id"] == asked
    assert KAISER not in answer.body


async def test_messages_across_a_kill_take_effect_and_show_once(program, account, anna, proxy):
    await program.start(anna.sender)
    room = await anna.room_with(account)
    # The reply arrives, but the bot is killed before it learns so.
    release = proxy.hold("/send/")
    assert "Lager aufräumen" in await anna.ask(room, "notiz: Lager aufräumen")
    await program.kill()
    release.set()
    await anna.say(room, "notiz: Lager streichen")

    await program.restart()

    assert "Lager streichen" in (await anna.hear(room)).body
    found = await anna.ask(room, "Notizen finden: Lager")
    assert (found.count("Lager aufräumen"), found.count("Lager streichen")) == (1, 1)


async def test_one_program_serves_both_messengers(program, account, anna, proxy):
    async with FakeTelegram() as telegram:
        tom = telegram.person(4711)
        outage = proxy.fail("/login")
        await program.start(anna.sender, tom.id, more=telegram.config, connected=False)
        assert KAISER in (await tom.ask(f"notiz: {KAISER}")).text

        outage.end()
        await program.until_connected()
        room = await anna.room_with(account)
        await anna.ask(room, "notiz: Kaiser hat Geburtstag")
        in_matrix, in_telegram = await asyncio.gather(
            anna.ask(room, "Notizen finden: Kaiser"), tom.ask("Notizen finden: Kaiser")
        )
        await program.stop()

    assert ("Geburtstag" in in_matrix, KAISER in in_matrix) == (True, False)
    assert ("Geburtstag" in in_telegram.text, KAISER in in_telegram.text) == (False, True)


async def test_a_reminder_notifies_and_a_list_is_reached_while_a_member(
    program, account, anna, ben
):
    await program.start(anna.sender, ben.sender)
    family, own = await anna.room_with(account, ben), await ben.room_with(account)
    await anna.set_state(family, "m.room.name", {"name": "Familie"})
    await anna.ask(family, f"{account.id}: Setz Milch auf die Einkaufsliste")
    assert "Milch" in await ben.ask(own, "Einkaufsliste")
    assert "Milch" in await ben.ask(own, "Zeig mir die Einkaufsliste der Familie")
    await ben.call("POST", f"rooms/{family}/leave", {})

    await ben.ask(own, "Erinnere mich in 2 Sekunden an den Tee")
    due = await ben.hear(own)
    content = due.source["content"]
    assert (content["msgtype"], content["m.mentions"]) == ("m.text", {"user_ids": [ben.id]})
    await ben.react(own, due.event_id, "⏰")
    assert "Verschoben" in (await ben.hear(own)).body
    assert "Milch" not in await ben.ask(own, "Einkaufsliste")


async def test_a_room_keeps_its_data_and_access_through_two_upgrades(
    program, account, anna, ben, tmp_path
):
    first = await anna.create_room(ben)
    await ben.client.join(first)
    await program.start(f"matrix:{first}")
    await anna.client.room_invite(first, account.id)
    await anna.sees(first, account, "join")
    await anna.ask(first, f"{account.id}: notiz: {KAISER}")
    thread = in_thread(await anna.say(first, "Tee?"))
    await anna.say(first, f"{account.id}: Erinnere mich in 2 Stunden an den Tee", thread)
    await anna.hear(first)

    second = await anna.upgrade(first)
    await eventually(lambda: "invite the bot" in program.log)
    file = tmp_path / "data" / DATABASE_FILE
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("UPDATE reminders SET due = due - 7200, send_at = send_at - 7200")
    await eventually(lambda: "has to wait: the room was upgraded" in program.log)
    await anna.client.room_invite(second, account.id)
    assert "Tee" in (await anna.hear(second)).body

    third = await anna.upgrade(second)
    await program.restart()
    await anna.client.room_invite(third, account.id)
    await anna.sees(third, account, "join")
    assert KAISER in await anna.ask(third, "Notizen finden: Kaiser")


async def test_a_voice_message_in_an_encrypted_room(program, account, anna, whisper):
    await program.start(anna.sender, more=f'[speech]\nmodel = "{whisper}"\n')
    room = await anna.room_with(account)

    await anna.send_file(room, clip("milch"), "m.audio", "../x", mimetype="audio/ogg")

    heard, _, done = (await anna.hear(room)).body.partition("\n\n")
    assert heard.startswith("Gehört: „")
    assert "gesetzt: Milch" in done
