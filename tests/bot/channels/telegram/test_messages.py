"""What the channel makes of what people write and press."""

from datetime import UTC, datetime

import pytest

from skills.core.message import Attachment, Message
from skills.language.reply import Button
from tests.bot.channels.telegram.running import QUESTION, outgoing, received, texts_received

pytestmark = pytest.mark.usefixtures("channel")

FILE = {"file_id": "f", "file_unique_id": "u"}
PICTURE = FILE | {"width": 1, "height": 1}
STICKER = PICTURE | {"type": "regular", "is_animated": False, "is_video": False}
YES = Button("Ja", "yes")


async def test_a_private_message(anna, intake):
    anna.say("lager_halle_2 - <b>50 %</b> *neu", date=1_800_000_000)
    assert await intake.next() == Message(
        chat="telegram:4711",
        sender="telegram:4711",
        text="lager_halle_2 - <b>50 %</b> *neu",
        at=datetime(2027, 1, 15, 8, tzinfo=UTC),
        id="123456/4711/1",
        name="Person 4711",
    )


async def test_what_addresses_the_bot_in_a_group(telegram, intake, anna, group):
    cases = {
        "Und Kaiser?": ("Und Kaiser?", False),
        "/hilfe": ("/hilfe", False),
        "/hilfe@gemerkt_bot": ("/hilfe", True),
        "/lerne@Gemerkt_Bot Und Kaiser?": ("/lerne Und Kaiser?", True),
        "/löschen@gemerkt_bot": ("/löschen", True),
        "@gemerkt_bot": ("", True),
        "@GEMERKT_BOT, notiz: a\nb": ("notiz: a\nb", True),
        "Und Kaiser @gemerkt_bot?": ("Und Kaiser?", True),
        "😀😀 @gemerkt_bot hilfe": ("😀😀 hilfe", True),
        "@ben frag @gemerkt_bot": ("@ben frag", True),
        "@gemerkt_bot2 hilfe": ("@gemerkt_bot2 hilfe", False),
        "post@gemerkt_bot": ("post@gemerkt_bot", False),
    }
    for typed in cases:
        anna.say(typed, chat=group)
    messages = await received(telegram, intake)
    assert dict(zip(cases, ((m.text, m.addressed) for m in messages), strict=True)) == cases
    assert {(m.chat, m.sender, m.group) for m in messages} == {(group.id, anna.id, True)}


async def test_a_mention_by_name_and_one_in_a_caption(telegram, intake, anna, group):
    by_name = {"type": "text_mention", "offset": 0, "length": 3, "user": telegram.me}
    anna.say("Bot: eins", chat=group, entities=[by_name])
    anna.say(chat=group, photo=[PICTURE], caption="@gemerkt_bot zwei")
    messages = await received(telegram, intake)
    assert [(m.text, m.addressed) for m in messages] == [("eins", True), ("zwei", True)]


async def test_in_private_only_a_leading_mention_is_stripped(telegram, intake, anna):
    anna.say("@gemerkt_bot hilfe")
    anna.say("notiz: @gemerkt_bot empfehlen")
    assert await texts_received(telegram, intake) == ["hilfe", "notiz: @gemerkt_bot empfehlen"]


async def test_a_reply_to_the_bot_addresses_it(channel, intake, anna, group):
    sent_id = await channel.send(outgoing(group, "Was meinst du?"))
    anna.say("1", chat=group, reply_to=await group.reply())
    message = await intake.next()
    assert (message.addressed, message.reply_to) == (True, sent_id)
    assert message.quoted == "Was meinst du?"


async def test_a_reply_to_a_person_is_neither_addressed_nor_a_thread(intake, anna, ben, group):
    anna.say("Stimmt", chat=group, reply_to=ben.say("Lager ist voll", chat=group))
    first, reply = await intake.next(), await intake.next()
    assert (reply.addressed, reply.thread) == (False, "")
    assert (reply.reply_to, reply.quoted) == (first.id, "Lager ist voll")


async def test_writing_in_a_topic_is_no_reply_to_its_opening(telegram, intake, anna, group):
    topic = group.open_topic(telegram.me)
    anna.say("Hallo", chat=group, topic=topic)
    message = await intake.next()
    assert (message.thread, message.reply_to, message.addressed) == (str(topic), None, False)


async def test_attachments(telegram, intake, anna):
    anna.say(photo=[PICTURE], caption="notiz: Regal 4")
    anna.say(sticker=STICKER)
    anna.say(voice=FILE | {"duration": 2})
    anna.say(document=FILE)
    anna.say(rich_message={"blocks": []})
    assert [(m.attachment, m.text) for m in await received(telegram, intake)] == [
        (Attachment.PHOTO, "notiz: Regal 4"),
        (Attachment.STICKER, ""),
        (Attachment.VOICE, ""),
        (Attachment.DOCUMENT, ""),
        (Attachment.OTHER, ""),
    ]


async def test_an_album_counts_once_but_loses_no_caption(channel, telegram, intake, anna):
    for album, caption in (("a", ""), ("a", ""), ("a", "notiz: Regal 4"), ("a", ""), ("b", "")):
        anna.say(photo=[PICTURE], media_group_id=album, caption=caption)
    messages = await received(telegram, intake)
    assert [message.text for message in messages] == ["", "notiz: Regal 4", ""]

    await channel.send(outgoing(anna.chat, reply_to=messages[0].id))
    assert "reply_parameters" not in (await anna.chat.reply()).parameters


async def test_a_forwarded_message(intake, anna, ben):
    anna.say("Hallo", forward_origin={"type": "user", "date": 1, "sender_user": ben.user})
    message = await intake.next()
    assert (message.forwarded, message.sender) == (True, anna.id)


async def test_an_anonymous_admin_is_no_person(telegram, intake, group):
    admin = telegram.person(1087968824)
    admin.user["is_bot"] = True
    admin.say("/hilfe", chat=group, sender_chat={"id": group.number, "type": group.kind})
    assert (await intake.next()).anonymous


async def test_half_a_surrogate_pair_is_made_storable(intake, anna, group):
    anna.say("\ud83d @gemerkt_bot a", chat=group)
    assert (await intake.next()).text == "\ufffd a"


async def test_what_is_dropped(telegram, intake, anna, ben, group):
    ben.user["is_bot"] = True
    ben.say("@gemerkt_bot hilfe", chat=group)
    anna.say("/hilfe@other_bot", chat=group)
    anna.say("/hilfe@other_bot @gemerkt_bot")
    anna.say(chat=group, new_chat_members=[telegram.me])
    anna.say(pinned_message=anna.chat.post(anna.user, text="Angeheftet"))
    telegram.push(edited_message=anna.chat.post(anna.user, text="/vergiss", edit_date=1))
    anna.say("bleibt")
    assert await texts_received(telegram, intake) == ["bleibt"]


async def test_a_malformed_or_unknown_update_blocks_no_other(telegram, intake, anna, caplog):
    anna.say("eins")
    telegram.push(message={"text": "Geheimnis"})
    telegram.push(message="Geheimnis")
    telegram.push(message=anna.chat.post(anna.user, text=["Geheimnis"]))
    telegram.push(kind_of_the_future={"text": "Geheimnis"})
    anna.say("zwei")
    assert await texts_received(telegram, intake) == ["eins", "zwei"]
    assert caplog.text.count("Skipped unreadable update") == 3
    assert "Geheimnis" not in caplog.text


async def test_every_press_is_passed_on_and_answered(channel, telegram, intake, anna, ben, group):
    thread = str(group.open_topic(anna.user))
    sent_id = await channel.send(outgoing(group, "Löschen?", YES, thread=thread))
    question = await group.reply()
    for person in (anna, anna, ben):
        person.press(question, "Ja")
    presses = await received(telegram, intake)
    assert [press.sender for press in presses] == [anna.id, anna.id, ben.id]
    assert {(p.pressed, p.text, p.question, p.reply_to) for p in presses} == {
        (True, "yes", QUESTION, sent_id)
    }
    assert {(p.chat, p.thread, p.group, p.addressed) for p in presses} == {
        (group.id, thread, True, True)
    }
    await telegram.until(lambda: not telegram.open_presses)


async def test_a_press_on_a_message_that_is_gone(channel, intake, anna):
    sent_id = await channel.send(outgoing(anna.chat, "Löschen?", YES))
    question = await anna.chat.reply()
    inaccessible = {key: question.message[key] for key in ("chat", "message_id")} | {"date": 0}
    anna.press(question, "Ja", message=inaccessible)
    assert (await intake.next()).reply_to == sent_id


async def test_a_press_with_foreign_data_is_only_answered(channel, telegram, intake, anna):
    await channel.send(outgoing(anna.chat, "Löschen?", YES))
    anna.press(await anna.chat.reply(), "Ja", data="from an earlier program")
    await telegram.until(lambda: not telegram.open_presses)
    assert await received(telegram, intake) == []


async def test_a_hidden_link_keeps_its_address(intake, anna, group):
    address = "https://example.org/waffeln"
    link = {"type": "text_link", "url": address}
    entities = [
        link | {"offset": 3, "length": 7},
        {"type": "mention", "offset": 10, "length": 12},
        link | {"offset": 23, "length": 4},
        link | {"offset": 28, "length": len(address)},
    ]
    linked = anna.say(f"😀 Rezept @gemerkt_bot hier {address}", chat=group, entities=entities)
    assert (await intake.next()).text == f"😀 Rezept ({address}) hier ({address}) {address}"

    anna.say("notiz", chat=group, reply_to=linked)
    assert (await intake.next()).quoted.startswith(f"😀 Rezept ({address}) @gemerkt_bot hier (")


async def test_the_service_account_is_no_person(telegram, intake):
    telegram.person(777000).say("/koppeln 7K2M-Q9XD-4HTB")
    assert (await intake.next()).anonymous
