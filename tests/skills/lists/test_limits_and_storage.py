import asyncio
from datetime import timedelta

import pytest

from bot.assistant.response import Status
from bot.people.groups import move_chat
from bot.tables import TABLES
from skills.lists.items import LONGEST_ITEM, MOST_AT_ONCE, MOST_ON_A_LIST
from skills.lists.names import LONGEST_NAME
from skills.lists.show import MOST_BUTTONS
from skills.lists.writes import KEPT_FOR_UNDO
from tests.support.talk import Talk

OPEN = "SELECT text FROM list_items WHERE removed_at IS NULL ORDER BY id"


@pytest.fixture
async def talk(tmp_path):
    async with Talk(tmp_path) as talk:
        yield talk


def things(first, count):
    return ", ".join(f"Ding{n}" for n in range(first, first + count))


@pytest.mark.parametrize("items", [things(0, MOST_AT_ONCE + 1), "Tee, " + "x" * (LONGEST_ITEM + 1)])
async def test_a_message_past_a_limit_adds_nothing(talk, items):
    response = await talk.say(f"Packliste: {items}")
    assert (response.status, response.skill) == (Status.ERROR, "lists.add")
    assert await talk.column("SELECT name FROM lists") == []


async def test_a_full_list_refuses_and_still_shows_every_item(talk):
    for first in range(0, MOST_ON_A_LIST, MOST_AT_ONCE):
        await talk.say(f"Packliste: {things(first, MOST_AT_ONCE)}")
    assert (await talk.say("Packliste: Tee")).status is Status.ERROR
    shown = await talk.say("Packliste")
    assert shown.text.plain.endswith(f"{MOST_ON_A_LIST}. Ding{MOST_ON_A_LIST - 1}")
    assert len(shown.buttons) == MOST_BUTTONS


async def test_too_long_a_name_is_asked_for_again_and_the_items_wait(talk):
    assert (await talk.say(f"Setz Tee auf die {'x' * LONGEST_NAME}liste")).status is Status.ASKED
    await talk.say("Küche")
    assert await talk.column(OPEN) == ["Tee"]


async def test_two_chats_adding_one_item_at_once_do_not_double_it(talk):
    await talk.say("Einkaufsliste: Brot", "ben", "family")
    text = "Setz Milch auf die Einkaufsliste"
    await asyncio.gather(talk.say(text, "ben"), talk.say(text, "anna", "family"))
    assert await talk.column(OPEN) == ["Brot", "Milch"]


async def test_lists_follow_their_chat_and_replace_none(talk):
    await talk.say("Einkaufsliste: Brot", group="old")
    await talk.say("Einkaufsliste: Milch", group="new")
    async with talk.app.database.transaction() as writer:
        await move_chat(writer, TABLES, "test:old", "test:new")
    shown = (await talk.say("Einkaufsliste", group="new")).text.plain
    assert "Brot" in shown
    assert "Milch" in shown


async def test_what_was_removed_is_erased_after_a_while(talk):
    for text in ("Packliste: Pass", "Lösch die Packliste", "ja", "Einkaufsliste: Brot, Milch"):
        await talk.say(text)
    talk.now += KEPT_FOR_UNDO + timedelta(days=1)
    await talk.say("Brot gekauft")
    assert await talk.column("SELECT name FROM lists") == ["Einkaufsliste"]
    assert await talk.column("SELECT text FROM list_items ORDER BY id") == ["Brot", "Milch"]


async def test_a_display_holds_no_text_of_the_list(talk):
    await talk.say("Packliste: Pass")
    await talk.say("Packliste")
    [stored] = await talk.column("SELECT data FROM displays")
    assert "Pass" not in stored
    assert "Packliste" not in stored
