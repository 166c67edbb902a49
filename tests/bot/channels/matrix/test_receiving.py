"""What the channel makes of the events in a room."""

import logging
from datetime import UTC, datetime

from skills.core.message import Attachment
from tests.support.matrix_people import in_thread, mention_of, reply_to


async def test_an_encrypted_private_message_arrives_as_typed(bot, anna):
    room = await bot.room_with(anna)
    text = "> lager_halle_2 - <b>50 %</b> *neu"
    event_id = await anna.say(room, text)

    message = await bot.next()

    stored = await anna.call("GET", f"rooms/{room}/event/{event_id}")
    assert stored["type"] == "m.room.encrypted"
    assert (message.chat, message.sender) == (f"matrix:{room}", anna.sender)
    assert (message.id, message.text) == (event_id, text)
    assert message.at == datetime.fromtimestamp(stored["origin_server_ts"] / 1000, UTC)
    assert (message.group, message.addressed, message.attachment) == (False, True, None)


async def test_replies_and_threads(bot, anna):
    room = await bot.room_with(anna)
    question = await bot.send(room, "Welche Notiz?")
    fallback = f"> <{bot.id}> Welche\n> Notiz?\n\n"

    await anna.say(room, fallback + "die erste", reply_to(question))
    await anna.say(room, "> ein Zitat\n\nvon mir", reply_to(question))
    await anna.say(room, fallback + "keine Antwort")
    await anna.say(room, "im Faden", in_thread(question))
    await anna.say(room, "Antwort im Faden", in_thread(question, reply_to=question))
    await anna.say(room, "auf nichts", reply_to("$unknown"))

    messages = [await bot.next() for _ in range(6)]
    assert [(m.text, m.thread, m.reply_to, m.quoted) for m in messages] == [
        ("die erste", "", question, "Welche Notiz?"),
        ("> ein Zitat\n\nvon mir", "", question, "Welche Notiz?"),
        (fallback + "keine Antwort", "", None, None),
        ("im Faden", question, None, None),
        ("Antwort im Faden", question, question, "Welche Notiz?"),
        ("auf nichts", "", "$unknown", None),
    ]


async def test_edits_notices_and_the_own_echo_are_ignored(bot, anna):
    room = await bot.room_with(anna)
    original = await anna.say(room, "notiz: Milch")
    edit = {
        "m.new_content": {"msgtype": "m.text", "body": "notiz: Mehl"},
        "m.relates_to": {"rel_type": "m.replace", "event_id": original},
    }
    await anna.say(room, "* notiz: Mehl", edit)
    await anna.send(room, {"msgtype": "m.notice", "body": "Ich bin auch ein Bot"})
    await bot.send(room, "Notiert")
    await anna.say(room, "Ende")

    assert await bot.texts(2) == ["notiz: Milch", "Ende"]


async def test_a_caption_is_text_and_a_file_name_is_not(bot, anna):
    room = await bot.room_with(anna)
    file = {"url": "mxc://example.test/invented", "body": "a.bin"}
    await anna.send(room, file | {"msgtype": "m.image"})
    await anna.send(room, file | {"msgtype": "m.image", "filename": "a.bin"})
    await anna.send(room, file | {"msgtype": "m.image", "filename": "a.bin", "body": "Beleg"})
    await anna.send(room, file | {"msgtype": "m.audio", "org.matrix.msc3245.voice": {}})
    await anna.send(room, file | {"msgtype": "m.file"})
    await anna.send(room, file | {"info": {}}, "m.sticker")

    messages = [await bot.next() for _ in range(6)]
    assert [(m.attachment, m.text) for m in messages] == [
        (Attachment.PHOTO, ""),
        (Attachment.PHOTO, ""),
        (Attachment.PHOTO, "Beleg"),
        (Attachment.VOICE, ""),
        (Attachment.DOCUMENT, ""),
        (Attachment.STICKER, ""),
    ]


async def test_in_a_group_only_mentions_and_replies_address_the_bot(bot, anna, ben):
    room = await bot.room_with(anna, ben)
    from_bot = await bot.send(room, "Notiert")
    from_ben = await ben.say(room, "!hilfe")
    name = (await anna.sees(room, bot, "join"))["displayname"]

    await anna.say(room, f"{name}: notiz: Milch")
    await anna.say(room, f"danke {bot.id}", mention_of(bot))
    await anna.say(room, "falsch", reply_to(from_bot))
    await anna.say(room, "stimmt", reply_to(from_ben))
    await anna.say(room, "unter uns", in_thread(from_bot))

    messages = [await bot.next() for _ in range(6)]
    assert all(message.group for message in messages)
    assert [(m.text, m.addressed) for m in messages] == [
        ("!hilfe", False),
        ("notiz: Milch", True),
        ("danke", True),
        ("falsch", True),
        ("stimmt", False),
        ("unter uns", False),
    ]
    assert messages[4].quoted == "!hilfe"


async def test_a_room_is_a_group_while_a_third_is_invited(bot, anna, ben):
    room = await bot.room_with(anna, encrypted=False)
    await anna.client.room_invite(room, ben.id)
    await anna.say(room, "zu dritt")
    assert (await bot.next()).group

    await ben.client.room_leave(room)
    await anna.say(room, "zu zweit")
    assert not (await bot.next()).group


async def test_reactions_to_the_bot_are_answers_in_the_thread_of_the_question(bot, anna):
    room = await bot.room_with(anna)
    root = await anna.say(room, "Und Kaiser?")
    await bot.next()
    question = await bot.send(room, "1 oder 2?", thread=root)

    await anna.react(room, root, "1️⃣")
    for key in ("🎉", "2️⃣", "👍🏽", "❌"):
        await anna.react(room, question, key)

    messages = [await bot.next() for _ in range(3)]
    assert [m.text for m in messages] == ["2", "yes", "no"]
    assert {(m.pressed, m.reply_to, m.thread) for m in messages} == {(True, question, root)}


async def test_malformed_events_block_nothing_and_logs_hold_no_text(bot, anna, caplog):
    caplog.set_level(logging.DEBUG)
    room = await bot.room_with(anna)
    await anna.send(room, {"body": "Geheimnis"})
    await anna.send(room, {"msgtype": ["m.text"], "body": "Geheimnis"})
    await anna.send(room, ["Geheimnis"])
    await anna.send_raw(room, {"m.relates_to": {"key": 1}}, "m.reaction")
    await anna.send_raw(room, {"algorithm": 7}, "m.room.encrypted")
    olm = {"algorithm": "m.olm.v1.curve25519-aes-sha2", "sender_key": "x", "ciphertext": {"a": 1}}
    await anna.call("PUT", "sendToDevice/m.room.encrypted/1", {"messages": {bot.id: {"*": olm}}})
    odd = {"m.relates_to": {"m.in_reply_to": 3}, "m.mentions": {"user_ids": 1}, "formatted_body": 2}
    await anna.say(room, "Geheimnis \ud83d", odd)

    assert await bot.texts(1) == ["Geheimnis \ufffd"]
    assert "Geheimnis" not in caplog.text
    assert bot.account.password not in caplog.text


async def test_the_last_words_of_somebody_who_left_a_group_are_not_private(bot, anna, ben):
    room = await bot.room_with(anna, ben, encrypted=False)
    await bot.stop()
    await ben.say(room, "tschüss, Anna")
    await ben.client.room_leave(room)

    await bot.start()

    message = await bot.next()
    assert (message.text, message.group, message.addressed) == ("tschüss, Anna", True, False)
