"""What people see of a reply, and what the outbox is told when it fails."""

from dataclasses import replace

import pytest

from bot.channels.base import ChatMovedError, RetryLaterError, UndeliverableError
from skills.language.reply import Button, Reply, Span, Text
from tests.bot.channels.telegram.running import QUESTION, outgoing, started, timings_for
from tests.support.fake_telegram import faults

YES, NO = Button("Ja", "yes"), Button("Nein", "no")


async def send_in_parts(channel, chat, reply):
    for part in channel.split(reply):
        await channel.send(replace(outgoing(chat), reply=part))
    return chat.sent


async def test_markup_is_shown_as_typed_and_links_get_no_preview(channel, anna):
    typed = "lager_halle_2 - <b>50 %</b> *neu https://example.org"
    await channel.send(outgoing(anna.chat, typed))
    sent = await anna.chat.reply()
    assert sent.parameters == {
        "chat_id": 4711,
        "text": typed,
        "link_preview_options": {"is_disabled": True},
    }


async def test_styles_stay_on_their_words_after_emoji(channel, anna):
    spans = (
        Span("😀 "),
        Span("fett 😀", bold=True),
        Span("", bold=True),
        Span("beides", bold=True, italic=True),
        Span("code", code=True, bold=True),
    )
    await channel.send(outgoing(anna.chat, Text(spans)))
    assert (await anna.chat.reply()).styled == [
        ("bold", "fett 😀"),
        ("bold", "beides"),
        ("italic", "beides"),
        ("code", "code"),
    ]


async def test_5000_emoji_are_split_on_line_ends_in_their_style(channel, anna):
    text = ("😀" * 100 + "\n") * 50
    reply = Reply(Text((Span(text, bold=True),)), (YES,), QUESTION)
    parts = await send_in_parts(channel, anna.chat, reply)
    assert "".join(part.text for part in parts) == text
    assert all(part.text.endswith("\n") and part.styled == [("bold", part.text)] for part in parts)
    assert [bool(part.buttons) for part in parts] == [False, False, True]


async def test_a_line_is_cut_at_exactly_4096_units(channel, anna):
    parts = await send_in_parts(channel, anna.chat, Reply(Text.of("😀" * 2049)))
    assert [len(part.text) for part in parts] == [2048, 1]


async def test_more_than_100_styled_words_keep_their_style(channel, anna):
    text = Text.join(Text((Span("fett", bold=True),)) for _ in range(150))
    parts = await send_in_parts(channel, anna.chat, Reply(text))
    assert [len(part.styled) for part in parts] == [100, 50]


async def test_short_labels_share_a_row_and_long_ones_carry_a_short_id(channel, anna):
    label = "Notizen über überfällige Überweisungen löschen " * 2
    await channel.send(outgoing(anna.chat, "Löschen?", YES, NO))
    await channel.send(outgoing(anna.chat, "Was meinst du?", Button(label, "1"), NO))
    short, long = anna.chat.sent
    assert [len(row) for row in short.rows] == [2]
    assert [len(row) for row in long.rows] == [1, 1]
    assert long.buttons == {label: f"{QUESTION}:1", "Nein": f"{QUESTION}:no"}


async def test_a_button_that_telegram_would_refuse_is_left_out(channel, anna):
    await channel.send(outgoing(anna.chat, "Welche?", Button("Lang", "ü" * 24), NO))
    assert list((await anna.chat.reply()).buttons) == ["Nein"]


async def test_a_reply_goes_to_its_topic_and_message(channel, intake, anna, group):
    topic = group.open_topic(anna.user)
    asked = anna.say("/hilfe", chat=group, topic=topic)
    message = await intake.next()
    await channel.send(outgoing(group, thread=message.thread, reply_to=message.id))
    shown = (await group.reply()).message
    assert shown["message_thread_id"] == topic
    assert shown["reply_to_message"]["message_id"] == asked["message_id"]


async def test_a_reply_to_a_press_quotes_the_question(channel, intake, anna, group):
    await channel.send(outgoing(group, "Löschen?", YES))
    anna.press(await group.reply(), "Ja")
    await channel.send(outgoing(group, reply_to=(await intake.next()).id))
    assert (await group.reply()).message["reply_to_message"]["text"] == "Löschen?"


async def test_a_reply_to_a_deleted_message_is_still_sent(channel, intake, anna, group):
    anna.say("/hilfe", chat=group)
    message = await intake.next()
    group.messages.clear()
    await channel.send(outgoing(group, reply_to=message.id))
    assert "reply_to_message" not in (await group.reply()).message


async def test_a_moved_chat_is_named_and_takes_the_reply(channel, telegram, intake, anna):
    group = telegram.group(-5, "group")
    anna.say("/hilfe", chat=group)
    reply = outgoing(group, reply_to=(await intake.next()).id)
    supergroup = telegram.migrate(group, -1005, by=anna)
    with pytest.raises(ChatMovedError) as moved:
        await channel.send(reply)
    await channel.send(replace(reply, chat=moved.value.new_chat))
    assert "reply_to_message" not in (await supergroup.reply()).message


async def test_400_and_403_are_permanent(channel, telegram, anna, group):
    anna.chat.blocked = True
    with pytest.raises(UndeliverableError, match="blocked"):
        await channel.send(outgoing(anna.chat))
    with pytest.raises(UndeliverableError, match="text is empty"):
        await channel.send(outgoing(group, " "))
    telegram.fail("sendMessage", faults.page(413))
    with pytest.raises(UndeliverableError, match="413"):
        await channel.send(outgoing(group))


@pytest.mark.parametrize(
    ("fault", "after", "uncertain"),
    [
        (faults.flood(7), 7, False),
        (faults.page(429), None, False),
        (faults.refusal(500), None, False),
        (faults.page(502), None, False),
        (faults.page(404), None, False),
        (faults.refusal(401, "Unauthorized"), None, False),
        (faults.page(504), None, True),
        (faults.cut, None, True),
        (faults.truncate, None, True),
        (faults.hang, None, True),
        (faults.trickle, None, True),
    ],
)
async def test_a_passing_fault_is_left_to_the_outbox(
    telegram, intake, anna, fault, after, uncertain
):
    telegram.fail("sendMessage", fault)
    async with started(telegram, intake, timings=timings_for(fault)) as channel:
        with pytest.raises(RetryLaterError) as failure:
            await channel.send(outgoing(anna.chat))
    assert (failure.value.after, failure.value.uncertain) == (after, uncertain)
    assert telegram.token not in str(failure.value)
    assert len(telegram.requests["sendMessage"]) == 1


async def test_without_a_connection_it_is_certain_that_nothing_arrived(telegram, intake, anna):
    async with started(telegram, intake) as channel:
        await telegram.go_down()
        with pytest.raises(RetryLaterError) as failure:
            await channel.send(outgoing(anna.chat))
        await telegram.listen()
    assert not failure.value.uncertain


async def test_a_group_gets_20_messages_a_minute(channel, group):
    for _ in range(20):
        await channel.send(outgoing(group))
    with pytest.raises(RetryLaterError, match="limit"):
        await channel.send(outgoing(group))
    assert len(group.sent) == 20


async def test_typing_shows_in_the_topic_and_never_raises(channel, telegram, anna, group):
    topic = group.open_topic(anna.user)
    telegram.fail("sendChatAction", faults.flood(3), faults.cut)
    for _ in range(3):
        await channel.show_typing(group.id, str(topic))
    typing = {"chat_id": group.number, "action": "typing", "message_thread_id": topic}
    assert telegram.requests["sendChatAction"] == [typing] * 3


@pytest.mark.parametrize("closed", [False, True])
async def test_a_message_for_a_deleted_or_closed_topic_goes_to_the_group(
    channel, intake, anna, group, closed
):
    topic = group.open_topic(anna.user)
    anna.say("/hilfe", chat=group, topic=topic)
    asked = await intake.next()
    if closed:
        group.closed_topics.add(topic)
    else:
        group.topics.remove(topic)
    await channel.send(outgoing(group, thread=asked.thread, reply_to=asked.id))
    [sent] = group.sent
    assert not {"message_thread_id", "reply_to_message"} & sent.message.keys()
