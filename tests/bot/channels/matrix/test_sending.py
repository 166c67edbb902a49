"""What people see of a reply, and what the outbox is told when it fails."""

import pytest

from bot.channels.base import RetryLaterError, UndeliverableError
from bot.channels.matrix.outbound import LoopGuard, content_of
from skills.language.locale import load_locale
from skills.language.reply import Reply, Span, Text
from tests.support.matrix_bot import outgoing
from tests.support.matrix_people import ENCRYPTION, call, eventually, in_thread, new_token, reply_to


async def test_a_reply_in_a_direct_chat_is_encrypted_text_that_mentions_nobody(bot, anna):
    room = await bot.room_with(anna)
    text = Text((Span("Notiz", bold=True), Span("\n@room <b>50 %</b> & "), Span("x", code=True)))

    event_id = await bot.send(room, text)

    notice = await anna.hear(room)
    assert (notice.event_id, notice.decrypted) == (event_id, True)
    assert notice.source["content"] == {
        "msgtype": "m.text",
        "org.matrix.msc1767.automated": True,
        "body": "Notiz\n@room <b>50 %</b> & x",
        "format": "org.matrix.custom.html",
        "formatted_body": (
            "<strong>Notiz</strong><br>@room &lt;b&gt;50 %&lt;/b&gt; &amp; <code>x</code>"
        ),
        "m.mentions": {},
    }


async def test_a_reply_goes_to_its_thread_and_message(bot, anna):
    room = await bot.room_with(anna, encrypted=False)
    root = await anna.say(room, "Frage")
    inner = await anna.say(room, "Nachfrage", in_thread(root))

    for fields, expected in [
        ({"reply_to": root}, reply_to(root)),
        ({"thread": root}, in_thread(root)),
        ({"thread": root, "reply_to": inner}, in_thread(root, reply_to=inner)),
    ]:
        await bot.send(room, "Antwort", **fields)
        content = (await anna.hear(room)).source["content"]
        assert content["m.relates_to"] == expected["m.relates_to"]


async def test_long_replies_fit_an_encrypted_room(bot, anna):
    room = await bot.room_with(anna)
    text = "ü" * 9000 + "<" * 9000 + "😀" * 2000
    root = await anna.say(room, "Frage")

    parts = bot.channel.split(Reply(Text.of(text)))
    for part in parts:
        await bot.send(room, part.text, thread=root, reply_to=root)

    assert "".join([(await anna.hear(room)).body for _ in parts]) == text
    with pytest.raises(UndeliverableError, match="M_TOO_LARGE"):
        await bot.send(room, "ü" * 9000)


async def test_a_resent_reply_shows_once_across_restarts_of_bot_and_server(
    bot, anna, proxy, synapse
):
    room = await bot.room_with(anna)
    reply = outgoing(room, "einmal")
    fault = proxy.fail("/send/", 0, delivered=True)
    with pytest.raises(RetryLaterError) as failure:
        await bot.channel.send(reply)
    assert not failure.value.uncertain
    fault.end()

    await bot.stop()
    await anna.client.close()
    synapse.stop()
    synapse.start()
    await bot.start(receive=False)
    event_id = await bot.channel.send(reply)
    await bot.channel.send(outgoing(room, "Ende", key="another/key"))

    first, second = await anna.hear(room), await anna.hear(room)
    assert (first.event_id, first.body, second.body) == (event_id, "einmal", "Ende")


async def test_failures_tell_the_outbox_what_to_do(bot, anna, proxy):
    room = await bot.room_with(anna, encrypted=False)
    limit = {"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 2500}
    for status, body, after in [
        (429, limit, 2.5),
        (502, None, None),
        (404, None, None),
        (200, None, None),
        (401, {"errcode": "M_UNKNOWN_TOKEN"}, None),
    ]:
        fault = proxy.fail("/send/", status, body)
        with pytest.raises(RetryLaterError) as failure:
            await bot.send(room, "Antwort")
        assert (failure.value.after, fault.hits) == (after, 1)
        fault.end()

    # A sync that shows the kick in the middle of an attempt would make that one a retry.
    await bot.restart(receive=False)
    await anna.client.room_kick(room, bot.id)
    with pytest.raises(UndeliverableError):
        await bot.send(room, "Antwort")
    await bot.restart()
    with pytest.raises(UndeliverableError):
        await bot.send(room, "Antwort")


async def test_no_plaintext_even_if_encryption_began_after_the_last_sync(bot, anna):
    room = await bot.room_with(anna, encrypted=False)
    await bot.restart(receive=False)
    await anna.client.room_put_state(room, ENCRYPTION["type"], ENCRYPTION["content"])

    await bot.send(room, "vertraulich")

    assert (await anna.hear(room)).decrypted


async def test_a_room_that_is_not_synced_yet_is_tried_later(stopped_bot, anna, synapse):
    bot = stopped_bot
    token = await new_token(synapse.url, bot.account)
    await bot.start(access_token=token, receive=False)
    room = await anna.create_room(bot)
    await call(synapse.url, "POST", f"join/{room}", {}, token)

    with pytest.raises(RetryLaterError):
        await bot.send(room, "zu früh")


async def test_reactions_follow_a_question(bot, anna):
    room = await bot.room_with(anna)

    question = await bot.send(room, "Welche?", answers=["1", "2", "others", "no"])

    await anna.until(lambda: len(anna.reactions_to(question)) == 3)
    assert anna.reactions_to(question) == ["1️⃣", "2️⃣", "👎"]


async def test_refused_reactions_are_not_tried_again(bot, anna, proxy):
    room = await bot.room_with(anna)
    fault = proxy.fail("/m.reaction/", 429, {"errcode": "M_LIMIT_EXCEEDED"})

    await bot.send(room, "Welche?", answers="123")
    await eventually(lambda: fault.hits)
    await bot.send(room, "Weiter")

    assert [(await anna.hear(room)).body for _ in range(2)] == ["Welche?", "Weiter"]
    assert fault.hits == 1


async def test_typing_shows_and_never_raises(bot, anna, proxy):
    room = await bot.room_with(anna, encrypted=False)

    await bot.channel.show_typing(f"matrix:{room}", "")
    assert await anna.until(lambda: anna.client.rooms[room].typing_users) == [bot.id]

    fault = proxy.fail("/typing/")
    await bot.channel.show_typing(f"matrix:{room}", "")
    assert fault.hits == 1


def test_only_commands_that_the_bot_names_get_an_exclamation_mark():
    say = load_locale("de").say
    text = Text.join(
        (
            say("timezone.nearest", zone="/hilfe"),
            say("notes.saved", text="`/hilfe` /hilfe"),
            say("admit.allowed", who="/hilfe"),
        )
    )
    content = content_of(outgoing("!room", text), as_text=True)
    assert content["body"].splitlines() == [
        "Meinst du !zeitzone /hilfe?",
        "Notiert: `/hilfe` /hilfe",
        "/hilfe hat jetzt Zugang.",
    ]
    assert "<code>!zeitzone " in content["formatted_body"]


async def test_a_bot_that_answers_every_text_gets_a_notice_in_the_end(bot, anna, monkeypatch):
    monkeypatch.setattr(LoopGuard, "MOST_IN_A_ROW", 2)
    room = await bot.room_with(anna, encrypted=False)
    kinds = []
    for notify in (None, None, None, anna.sender):
        await bot.send(room, "Antwort", notify=notify)
        kinds.append((await anna.hear(room)).source["content"]["msgtype"])
    assert kinds == ["m.text", "m.text", "m.notice", "m.text"]


def test_the_loop_guard_counts_by_room_and_ends_with_a_pause():
    now = 0
    guard = LoopGuard(lambda: now)
    for _ in range(guard.MOST_IN_A_ROW):
        now += guard.PAUSE_SECONDS - 1
        assert guard.allows_text("!a")
        guard.count_text("!a")
    assert (guard.allows_text("!a"), guard.allows_text("!b")) == (False, True)
    now += guard.PAUSE_SECONDS
    assert guard.allows_text("!a")


async def test_two_of_these_bots_do_not_answer_each_other(bot, anna):
    room = await bot.room_with(anna)
    await anna.send(room, content_of(outgoing(room, "Antwort"), as_text=True))
    await anna.say(room, "Mensch")
    assert await bot.texts(1) == ["Mensch"]
