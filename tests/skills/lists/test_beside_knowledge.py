"""A list that the chat does not have may be a file in the knowledge folder."""

import pytest

from tests.support.talk import Talk

PHONES = "Was steht auf der Telefonliste?"
PRICES = "Was steht auf der Preisliste?"


@pytest.fixture
async def talk(tmp_path):
    folder = tmp_path / "files"
    folder.mkdir()
    (folder / "team.md").write_text("# Telefonliste\n\nWerkstatt: 123. Lager: 456.\n")
    async with Talk(tmp_path, knowledge={"folder": folder}) as talk:
        yield talk


async def test_the_folder_answers_while_the_chat_has_no_such_list(talk):
    assert (await talk.say(PHONES)).sources == ("team.md",)

    await talk.say("Setz Oma auf die Telefonliste")
    own = await talk.say(PHONES)
    assert (own.skill, own.via, own.text.plain) == ("lists.show", "local", "Telefonliste:\n1. Oma")
    assert (await talk.say(PHONES, "ben")).sources == ("team.md",)

    await talk.say("Lösch die Telefonliste")
    await talk.say("ja")
    assert (await talk.say(PHONES)).sources == ("team.md",)


@pytest.mark.parametrize("text", [PRICES, "Zeig mir die Preisliste", "What is on the price list?"])
async def test_a_list_that_the_chat_lacks_is_not_offered_beside_the_folder(text, talk):
    response = await talk.say(text)
    assert "knowledge.ask" in (response.skill, *response.choices)
    assert "lists.show" not in response.choices


async def test_what_names_no_missing_list_stays_with_the_lists(talk):
    overview = await talk.say("Zeig meine Listen")
    assert (overview.skill, overview.via) == ("lists.show", "local")
    both = await talk.say("Setz Milch auf die Packliste und zeig mir die Packliste")
    assert both.text.plain.endswith("Packliste:\n1. Milch")


@pytest.mark.parametrize(
    ("text", "skill"),
    [
        ("Welpenstunde am Samstag um 10?", "knowledge.ask"),
        ("Haben Sie nächste Woche noch Termine frei?", "knowledge.ask"),
        ("Erinnerst du mich am Samstag um 10 an die Welpenstunde?", "reminders.add"),
        ("Welche Termine habe ich nächste Woche?", "reminders.list"),
    ],
)
async def test_a_customers_question_from_a_member_goes_to_the_folder(text, skill, talk):
    assert (await talk.say(text)).skill == skill


async def test_without_a_folder_the_lists_answer(tmp_path):
    async with Talk(tmp_path) as talk:
        response = await talk.say(PRICES)
    assert (response.skill, response.via) == ("lists.show", "local")
