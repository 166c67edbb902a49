"""A correction replaces the first result whole, or leaves it as it was."""

import pytest

from skills.lists.items import LONGEST_ITEM, MOST_AT_ONCE, MOST_ON_A_LIST
from skills.reminders.add import LONGEST_TEXT
from tests.support.talk import Talk

WHERE = "SELECT name FROM lists JOIN list_items ON list = lists.id WHERE text = 'Dübel'"


@pytest.fixture
async def talk(tmp_path):
    async with Talk(tmp_path) as talk:
        yield talk


async def fill(talk, name, sender="anna", group=None):
    for start in range(0, MOST_ON_A_LIST, MOST_AT_ONCE):
        items = "\n".join(f"Teil {n}" for n in range(start, start + MOST_AT_ONCE))
        await talk.say(f"{name}:\n{items}", sender, group)


async def test_an_item_stays_if_the_other_list_is_full(talk):
    await fill(talk, "Baumarktliste")
    await talk.say("Einkaufsliste: Dübel")
    refused = await talk.say("nein, ich meinte die Baumarktliste")
    assert refused.status == "error"
    assert "Es bleibt, wie es war" in refused.text.plain
    assert await talk.column(WHERE) == ["Einkaufsliste"]
    await talk.say("nein, ich meinte die Gartenliste")
    assert await talk.column(WHERE) == ["Gartenliste"]
    await talk.say("rückgängig")
    assert await talk.column(WHERE) == ["Einkaufsliste"]


async def test_an_item_stays_if_the_new_one_is_too_long(talk):
    await talk.say("Einkaufsliste: Dübel")
    refused = await talk.say(f"nein, ich meinte Einkaufsliste: {'Schr' * LONGEST_ITEM}")
    assert refused.status == "error"
    assert await talk.column(WHERE) == ["Einkaufsliste"]


async def test_a_reminder_stays_if_the_new_text_is_too_long(talk):
    await talk.say("Erinnere mich morgen um 8 an Dübel")
    refused = await talk.say(f"nein, ich meinte an {'Schrauben ' * (LONGEST_TEXT // 9)}")
    assert refused.status == "error"
    assert await talk.column("SELECT text FROM reminders") == ["Dübel"]


async def test_undoing_a_correction_changes_nothing_if_the_first_list_has_filled_up(talk):
    await talk.say("Einkaufsliste: Teil 0", "ben", "family")
    await talk.say("Einkaufsliste: Dübel", group="family")
    await talk.say("nein, ich meinte die Baumarktliste", group="family")
    await fill(talk, "Einkaufsliste", "ben", "family")
    assert (await talk.say("rückgängig", group="family")).status == "error"
    assert await talk.column(WHERE) == ["Baumarktliste"]
