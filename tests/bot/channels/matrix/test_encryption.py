"""Keys that are late, missing, used up or hard to deliver."""

from dataclasses import replace

import pytest

from bot.channels.base import RetryLaterError
from skills.core.message import Attachment
from tests.support.matrix_bot import QUICK
from tests.support.matrix_people import Account, Person, in_thread
from tests.support.scripted_channel import ScriptedChannel, running


async def say_without_sharing_the_key(person, room, text):
    """Returns a function that shares it after all."""
    client = person.client
    client.invalidate_outbound_session(room)
    [(_, keys)] = client.olm.share_group_session_parallel(
        room, list(client.rooms[room].users), ignore_unverified_devices=True
    )
    client.olm.outbound_group_sessions[room].shared = True
    await person.say(room, text)
    client.invalidate_outbound_session(room)
    return lambda: person.call("PUT", "sendToDevice/m.room.encrypted/late", keys)


async def test_an_event_waits_for_its_key_across_a_restart(bot, anna):
    room = await bot.room_with(anna)
    share_key = await say_without_sharing_the_key(anna, room, "spät")
    await anna.say(room, "pünktlich")
    assert await bot.texts(1) == ["pünktlich"]

    await bot.restart()
    await share_key()

    assert await bot.texts(1) == ["spät"]
    assert "ciphertext" not in str(await bot.intake.state())


async def test_an_event_whose_key_never_comes_is_passed_on(stopped_bot, anna):
    bot = stopped_bot
    await bot.start(timing=replace(QUICK, key_patience=0.3))
    room = await bot.room_with(anna)

    await say_without_sharing_the_key(anna, room, "nie lesbar")

    message = await bot.next()
    assert (message.attachment, message.text) == (Attachment.UNDECRYPTABLE, "")
    assert (message.sender, message.addressed) == (anna.sender, True)
    assert "ciphertext" not in str(await bot.intake.state())


async def test_its_sender_is_then_asked_to_send_it_again(tmp_path):
    channel = ScriptedChannel()
    async with running(tmp_path, channel):
        await channel.say("", attachment=Attachment.UNDECRYPTABLE)
        assert "nicht entschlüsseln" in await channel.text()


@pytest.mark.parametrize("step", ["/keys/claim", "/sendToDevice/"])
async def test_a_reply_waits_until_its_key_is_delivered(bot, anna, ben, proxy, step):
    room = await bot.room_with(anna, ben)
    proxy.fail(step, times=1)

    with pytest.raises(RetryLaterError):
        await bot.send(room, "erster Versuch")
    await bot.send(room, "zweiter Versuch")

    assert (await ben.hear(room)).body == "zweiter Versuch"


async def test_a_new_device_can_read_the_answer(bot, anna, synapse):
    room = await bot.room_with(anna)
    await bot.send(room, "für das alte Gerät")
    phone = await Person(synapse.url, Account(anna.id)).log_in()
    try:
        await phone.sync()
        await phone.say(room, "vom Telefon")
        assert await bot.texts(1) == ["vom Telefon"]
        await bot.send(room, "für beide")

        assert (await phone.hear(room)).body == "für beide"
    finally:
        await phone.close()


@pytest.mark.parametrize("omitted", [None, "device_one_time_keys_count"])
async def test_used_up_one_time_keys_are_replaced(bot, anna, proxy, omitted):
    await bot.room_with(anna)
    await bot.stop()
    [device] = anna.client.device_store.active_user_devices(bot.id)

    async def claim():
        wanted = {"one_time_keys": {bot.id: {device.id: "signed_curve25519"}}}
        return (await anna.call("POST", "keys/claim", wanted))["one_time_keys"].get(bot.id)

    while await claim():
        pass
    proxy.omitted = omitted
    await bot.start()

    assert await claim()


async def test_the_message_that_opens_a_chat_is_read(stopped_bot, anna):
    bot = stopped_bot
    await bot.start(receive=False)
    room = await anna.create_room(bot)
    await anna.say(room, "vor dem Beitritt")

    await bot.restart()

    assert await bot.texts(1) == ["vor dem Beitritt"]


async def test_the_room_key_changes_when_somebody_comes_or_goes(bot, anna, ben):
    room = await bot.room_with(anna)

    async def key_of_reply(reader):
        await anna.say(room, "Frage")
        await bot.next()
        event_id = await bot.send(room, "Antwort")
        while (notice := await reader.hear(room)).event_id != event_id:
            pass
        return notice.session_id

    before = await key_of_reply(anna)
    await anna.client.room_invite(room, ben.id)
    await ben.client.join(room)
    meanwhile = await key_of_reply(ben)
    await ben.client.room_leave(room)
    after = await key_of_reply(anna)

    assert len({before, meanwhile, after}) == 3


async def test_an_encrypted_reaction_counts_like_a_plain_one(bot, anna):
    room = await bot.room_with(anna)
    question = await bot.send(room, "Löschen?")
    relation = {"rel_type": "m.annotation", "event_id": question, "key": "👍"}
    kind, sealed = anna.client.encrypt(room, "m.reaction", {})
    await anna.send_raw(room, sealed | {"m.relates_to": relation}, kind)

    message = await bot.next()

    assert (message.text, message.pressed, message.reply_to) == ("yes", True, question)


async def test_relations_travel_outside_the_ciphertext(bot, anna):
    """The homeserver sorts threads by them, and most clients put them nowhere else."""
    room = await bot.room_with(anna)
    root = await bot.send(room, "Frage")
    kind, sealed = anna.client.encrypt(room, "m.room.message", {"msgtype": "m.text", "body": "1"})
    await anna.send_raw(room, sealed | in_thread(root), kind)

    message = await bot.next()
    answer = await bot.send(room, "Antwort", thread=root)

    assert (message.text, message.thread) == ("1", root)
    stored = await anna.call("GET", f"rooms/{room}/event/{answer}")
    assert stored["type"] == "m.room.encrypted"
    assert stored["content"]["m.relates_to"] == in_thread(root)["m.relates_to"]
