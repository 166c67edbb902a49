"""Invites, room state, upgrades, and which part of a room's history counts."""

from tests.support.intake import MemoryIntake
from tests.support.matrix_people import eventually


async def test_a_strangers_invite_is_rejected_with_the_reason(stopped_bot, anna, ben):
    bot = stopped_bot
    bot.intake = MemoryIntake(allowed=[anna.sender])
    await bot.start()
    # Anna's own membership comes with Ben's invite, and must not vouch for him.
    room = await anna.create_room(ben, encrypted=False)
    await ben.client.join(room)
    await ben.client.room_invite(room, bot.id)

    assert (await ben.sees(room, bot, "leave"))["reason"] == f"Not for {ben.sender}"

    await anna.client.room_invite(room, bot.id)
    assert await ben.sees(room, bot, "join")


async def test_only_what_follows_the_invite_counts(stopped_bot, anna):
    bot = stopped_bot
    room = await anna.create_room(encrypted=False)
    await anna.say(room, "vor der Einladung")
    await anna.client.room_invite(room, bot.id)
    waiting = [f"Nachricht {n}" for n in range(12)]
    for text in waiting:
        await anna.say(room, text)

    await bot.start()
    assert await bot.texts(12) == waiting

    await bot.stop()
    await anna.client.room_kick(room, bot.id)
    await anna.say(room, "in Abwesenheit")
    await anna.client.room_invite(room, bot.id)
    await anna.say(room, "wieder da")
    await bot.start()
    assert await bot.texts(1) == ["wieder da"]


async def test_a_new_inbox_replays_nothing(bot, anna):
    room = await bot.room_with(anna)
    bot.intake = MemoryIntake()
    await bot.restart()

    await anna.say(room, "neu")

    assert await bot.texts(1) == ["neu"]


async def test_a_join_that_fails_is_tried_again_after_a_restart(bot, anna, proxy):
    room = await bot.room_with(anna, encrypted=False)
    fault = proxy.fail("/join/")
    second_room = await anna.create_room(bot)
    await anna.say(room, "geht weiter")
    assert await bot.texts(1) == ["geht weiter"]

    await bot.stop()
    fault.end()
    await bot.start()

    assert await anna.sees(second_room, bot, "join")


async def test_a_long_backlog_arrives_whole_and_in_order(bot, anna, proxy):
    room = await bot.room_with(anna)
    await bot.stop()
    backlog = [f"Nachricht {n}" for n in range(65)]
    for text in backlog:
        await anna.say(room, text)
    fault = proxy.fail("/messages", times=2)

    await bot.start()
    await anna.say(room, "Ende")

    assert await bot.texts(66) == [*backlog, "Ende"]
    assert fault.hits == 2


async def test_an_event_that_cannot_be_fetched_holds_up_nothing_for_good(bot, anna, proxy):
    room = await bot.room_with(anna, encrypted=False)
    proxy.fail("/event/", 500)

    await anna.say(room, "dazu", {"m.relates_to": {"m.in_reply_to": {"event_id": "$any"}}})

    message = await bot.next()
    assert (message.text, message.quoted) == ("dazu", None)


async def test_a_failed_commit_loses_no_message(bot, anna, monkeypatch):
    room = await bot.room_with(anna)
    accept, failures = bot.intake.accept, [OSError("disk full")] * 2

    async def failing_twice(messages, state):
        if messages and failures:
            raise failures.pop()
        await accept(messages, state)

    monkeypatch.setattr(bot.intake, "accept", failing_twice)
    await anna.say(room, "wichtig")

    assert await bot.texts(1) == ["wichtig"]
    assert not failures


async def test_an_invite_during_the_rejection_of_another_is_answered(stopped_bot, anna, ben, proxy):
    bot = stopped_bot
    bot.intake = MemoryIntake(allowed=[anna.sender])
    await bot.start()
    room = await anna.create_room(ben, encrypted=False)
    await ben.client.join(room)
    release = proxy.hold("/leave")
    await ben.client.room_invite(room, bot.id)
    await anna.sees(room, bot, "leave")

    await anna.client.room_invite(room, bot.id)
    await bot.has_stored(anna.id)
    release.set()

    assert await anna.sees(room, bot, "join")


async def test_a_refused_sync_token_loses_and_repeats_nothing(bot, anna):
    room, quiet = await bot.room_with(anna), await bot.room_with(anna)
    await bot.stop()
    backlog = [f"Nachricht {n}" for n in range(12)]
    for text in backlog:
        await anna.say(room, text)
    # An inbox forgets the ids of old messages, so it cannot be what prevents a repeat.
    state, bot.intake = await bot.intake.state(), MemoryIntake()
    await bot.intake.accept([], state | {"since": "of-another-homeserver"})

    await bot.start()
    await anna.say(quiet, "Ende")

    assert await bot.texts(13) == [*backlog, "Ende"]


async def test_the_name_is_read_after_a_change_and_a_restart(bot, anna):
    room = await bot.room_with(anna, encrypted=False)
    await anna.set_state(room, "m.room.name", {"name": "Familie"})
    await anna.say(room, "eins")
    assert (await bot.next()).title == "Familie"
    await bot.restart()
    await anna.say(room, "zwei")
    assert (await bot.next()).title == "Familie"


async def test_service_members_make_no_group(bot, anna, ben):
    room = await bot.room_with(anna, ben, encrypted=False)
    for listed, group in (([ben.id], False), ([bot.id, {}], True), (ben.id, True)):
        await anna.set_state(room, "io.element.functional_members", {"service_members": listed})
        await anna.say(room, "Hallo")
        assert (await bot.next()).group is group
        await bot.send(room, "Antwort")
        kind = (await anna.hear(room)).source["content"]["msgtype"]
        assert kind == ("m.notice" if group else "m.text")


async def test_an_open_room_is_followed_uninvited_and_the_old_one_ignored(bot, anna):
    old = await bot.room_with(anna, encrypted=False)
    await anna.set_state(old, "m.room.join_rules", {"join_rule": "public"})
    new = await anna.upgrade(old)
    await eventually(lambda: bot.intake.moves)

    await bot.restart()
    await anna.say(old, "alt")
    await anna.say(new, "neu")

    assert await bot.texts(1) == ["neu"]
    assert bot.intake.moves == [(f"matrix:{old}", f"matrix:{new}")]


async def test_no_data_moves_unless_both_rooms_name_each_other(bot, anna, ben):
    old, unrelated = await bot.room_with(anna), await bot.room_with(anna)
    claim = {"invite": [bot.id], "creation_content": {"predecessor": {"room_id": old}}}
    await ben.sees((await ben.call("POST", "createRoom", claim))["room_id"], bot, "join")
    await anna.set_state(old, "m.room.tombstone", {"body": "", "replacement_room": unrelated})

    await anna.say(old, "noch hier")

    assert await bot.texts(1) == ["noch hier"]
    assert bot.intake.moves == []
