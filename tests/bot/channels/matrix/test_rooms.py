"""Invites, and which part of a room's history counts."""

from tests.support.intake import MemoryIntake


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
