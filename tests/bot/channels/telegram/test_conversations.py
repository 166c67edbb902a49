"""Talking to the real program through the fake.

Starting it is slow, so the tests share one process. Each has people and a group of its own.
"""

import itertools

import pytest
import pytest_asyncio

from tests.support.fake_telegram import FakeTelegram
from tests.support.program import serving
from tests.support.reference import KAISER, number_of

pytestmark = pytest.mark.asyncio(loop_scope="module")

ACCESS = '[access]\nadmins = ["telegram:1"]\nallow = ["telegram:4*", "telegram:-4*"]\n'
ALLOWED_NUMBERS = itertools.count(4001)
FIND = "Notizen finden"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def telegram(tmp_path_factory):
    folder = tmp_path_factory.mktemp("program")
    async with FakeTelegram() as fake, serving(folder, ACCESS + fake.config):
        yield fake


@pytest.fixture
def anna(telegram):
    return telegram.person(next(ALLOWED_NUMBERS))


@pytest.fixture
def ben(telegram):
    return telegram.person(next(ALLOWED_NUMBERS))


@pytest.fixture
def group(telegram):
    return telegram.group(-next(ALLOWED_NUMBERS))


async def pressing(person, sent, label):
    person.press(sent, label)
    return await sent.chat.reply()


async def test_a_note_is_shown_as_typed_and_an_edit_does_nothing(telegram, anna):
    typed = "lager_halle_2 - <b>50 %</b> *neu"
    message = anna.say(f"notiz: {typed}")
    assert typed in (await anna.chat.reply()).text
    telegram.push(edited_message=message | {"text": "notiz: lager geändert", "edit_date": 1})

    found = (await anna.ask(f"{FIND}: lager")).text
    assert found.count(typed) == 1
    assert "geändert" not in found


async def test_a_caption_is_text_and_a_bare_attachment_gets_a_hint(anna):
    photo = [{"file_id": "f", "file_unique_id": "u", "width": 1, "height": 1}]
    for _ in range(3):
        anna.say(photo=photo, media_group_id="album")
    assert "Bilder" in (await anna.chat.reply()).text
    assert (await anna.ask(photo=photo, caption="notiz: Regal 4")).text == "Notiert: Regal 4"


async def test_a_confirmation_by_button_works_once(anna):
    await anna.ask(f"notiz: {KAISER}")
    confirmation = await anna.ask("Notizen löschen: Kaiser")
    assert list(confirmation.buttons) == ["Ja", "Nein"]
    assert "Gelöscht" in (await pressing(anna, confirmation, "Ja")).text

    await anna.ask("rückgängig")
    assert "nicht mehr offen" in (await pressing(anna, confirmation, "Ja")).text
    assert KAISER in (await anna.ask(f"{FIND}: Kaiser")).text


async def test_the_buttons_under_a_guessed_write(anna, ben, group):
    guessed = await anna.ask("@gemerkt_bot Klopapier ist alle", chat=group)
    assert list(guessed.buttons) == ["Rückgängig", "Anders gemeint"]
    assert "jemand anderem" in (await pressing(ben, guessed, "Rückgängig")).text
    assert "Was hast du mit" in (await pressing(anna, guessed, "Anders gemeint")).text
    undone = await pressing(anna, guessed, "Rückgängig")
    assert "Nicht mehr auf Einkaufsliste: Klopapier" in undone.text


async def test_an_old_button_does_not_answer_a_new_question(anna):
    await anna.ask("notiz: Kaiser trifft Müller")
    old = await anna.ask("Und Kaiser?")
    await anna.ask("abbrechen")
    new = await anna.ask("Und Müller?")
    assert "nicht mehr offen" in (await pressing(anna, old, FIND)).text
    assert "Gemerkt: „Und Müller?“" in (await pressing(anna, new, FIND)).text


async def test_only_the_askers_press_counts(telegram, anna, ben, group):
    await anna.ask(f"@gemerkt_bot notiz: {KAISER}", chat=group)
    question = await anna.ask("@gemerkt_bot Und Kaiser?", chat=group)
    assert "jemand anderem" in (await pressing(ben, question, FIND)).text

    taught = await pressing(anna, question, FIND)
    assert KAISER in taught.text
    assert ("bold", FIND) in taught.styled
    await telegram.until(lambda: not telegram.open_presses)


async def test_any_member_ticks_off_the_item_that_a_button_showed(anna, ben, group):
    await anna.ask("@gemerkt_bot Setz Milch, Brot und Eier auf die Einkaufsliste", chat=group)
    shown = await anna.ask("@gemerkt_bot Einkaufsliste", chat=group)
    await pressing(anna, shown, "Milch")
    await pressing(ben, shown, "Brot")
    left = await anna.ask("@gemerkt_bot Einkaufsliste", chat=group)
    assert [item for item in ("Milch", "Brot", "Eier") if item in str(left.buttons)] == ["Eier"]


async def test_in_a_group_it_speaks_only_when_addressed(anna, ben, group):
    anna.say("notiz: das gilt Ben", chat=group)
    ben.say("/hilfe@other_bot", chat=group)
    ben.say("1", chat=group)
    # A chat is answered in order, so an answer to any of the above would come first.
    for addressed in (f"@gemerkt_bot notiz: {KAISER}", "/hilfe", "!hilfe", "/hilfe@gemerkt_bot"):
        answer = await anna.ask(addressed, chat=group)
        assert answer.message["reply_to_message"]["text"] == addressed
    assert KAISER in (await ben.ask(f"{FIND}: Kaiser", chat=group, reply_to=answer)).text


async def test_a_bare_number_answers_a_question_in_its_topic(anna, group):
    topic = group.open_topic(anna.user)
    await anna.ask(f"@gemerkt_bot notiz: {KAISER}", chat=group, topic=topic)
    question = await anna.ask("@gemerkt_bot Und Kaiser?", chat=group, topic=topic)
    taught = await anna.ask(number_of(FIND, question.text), chat=group, topic=topic)
    assert "Gemerkt" in taught.text
    assert [sent.message["message_thread_id"] for sent in group.sent] == [topic] * 3


async def test_an_anonymous_admin_is_served_but_teaches_nothing(telegram, group):
    admin = telegram.person(1087968824)
    admin.user["is_bot"] = True
    as_group = {"chat": group, "sender_chat": {"id": group.number, "type": group.kind}}
    await admin.ask(f"@gemerkt_bot notiz: {KAISER}", **as_group)
    question = await admin.ask("@gemerkt_bot Und Kaiser?", **as_group)

    answer = await admin.ask(number_of(FIND, question.text), reply_to=question, **as_group)
    assert KAISER in answer.text
    assert "Gemerkt" not in answer.text
    assert (await admin.ask("@gemerkt_bot Und Kaiser?", **as_group)).text == question.text


async def test_a_stranger_gets_one_reply_with_their_id(telegram, anna):
    stranger, group = telegram.person(999), telegram.group(-999)
    assert ("code", stranger.id) in (await stranger.ask("Hallo")).styled
    assert ("code", group.id) in (await stranger.ask("/hilfe", chat=group)).styled

    stranger.say("/hilfe", chat=group)
    answer = await anna.ask("/hilfe", chat=group)
    assert answer.message["reply_to_message"]["from"] == anna.user


async def test_an_admin_lists_forgets_and_restores_anyones_entry(telegram, anna):
    admin = telegram.person(1)
    await pressing(anna, await anna.ask("/lerne Wie steht es um Weber?"), FIND)

    listed = (await admin.ask(f"/gelernt {anna.id}")).text
    assert "„Wie steht es um Weber?“" in listed
    assert anna.id in (await admin.ask("/gelernt alle Weber")).text
    number = listed.partition("Nr. ")[2].partition(":")[0]

    await admin.ask(f"/vergiss {number}")
    assert "Weber" not in (await anna.ask("/gelernt")).text
    await admin.ask(f"/wiederherstellen {number}")
    assert "Weber" in (await anna.ask("/gelernt")).text


async def test_admin_commands_need_an_admin_and_a_private_chat(telegram, anna, group):
    admin = telegram.person(1)
    assert "ohne Sprachmodell" in (await admin.ask("/statistik")).text
    for command in ("/statistik", "/gelernt alle"):
        assert "nur für Admins" in (await anna.ask(command)).text
        assert "nur für Admins" in (await admin.ask(command, chat=group)).text


async def test_every_command_in_the_menus_is_understood(telegram, anna, ben):
    await telegram.until(lambda: len(telegram.menus) == 3)
    unknown = (await anna.ask("/gibtesnicht")).text
    names = {"start", *dict(telegram.menus["de"]), *dict(telegram.menus["en"])}
    assert {"hilfe", "help"} <= names
    # One chat alone would run into Telegram's pace.
    asked = zip(itertools.cycle((anna, ben)), names)
    assert [name for who, name in asked if (await who.ask(f"/{name}")).text == unknown] == []
