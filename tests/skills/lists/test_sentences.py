"""Single sentences about lists, said to the real assistant with the encoder."""

import pytest

from skills.language.locale import LANGUAGES
from skills.language.templates import SLOT
from skills.lists.skills import list_skills
from tests.support.talk import Talk

SHOPPING = "Einkaufsliste"
OPEN_ITEMS = (
    "SELECT name, text FROM list_items JOIN lists ON lists.id = list"
    " WHERE list_items.removed_at IS NULL ORDER BY list_items.id"
)


@pytest.fixture
async def talk(tmp_path, encoder):
    async with Talk(tmp_path, encoder=encoder) as talk:
        yield talk


async def open_items(talk):
    """The open items, by their list's name."""
    lists = {}
    for name, text in await talk.app.database.rows(OPEN_ITEMS):
        lists.setdefault(name, []).append(text)
    return lists


@pytest.mark.parametrize(
    ("text", "name", "items"),
    [
        ("Schreib Milch mit auf die Liste", SHOPPING, ["Milch"]),
        ("Würdest du bitte Tee in die Packliste eintragen?", "Packliste", ["Tee"]),
        ("Füge der Einkaufsliste Milch hinzu", SHOPPING, ["Milch"]),
        ("Füg Pass zur Liste „Urlaub 2026“ hinzu", "Urlaub 2026", ["Pass"]),
        ("Setz Pass auf die Liste für den Urlaub", "Urlaub", ["Pass"]),
        ("Setz auf die Einkaufsliste Milch und Eier", SHOPPING, ["Milch", "Eier"]),
        ("Ergänze die Wunschliste um ein Fahrrad", "Wunschliste", ["ein Fahrrad"]),
        ("Setz Gästeliste schreiben auf die To-do-Liste", "To-do-Liste", ["Gästeliste schreiben"]),
        ("Wand streichen auf die To-do-Liste", "To-do-Liste", ["Wand streichen"]),
        ("USB Stick 64 GB auf die Liste", SHOPPING, ["USB Stick 64 GB"]),
        ("Setz 🍌 auf die Liste. Danke!", SHOPPING, ["🍌"]),
        ("Oma anrufen aufschreiben", "To-do-Liste", ["Oma anrufen"]),
        ("Ich hätte da noch eine Idee für die Liste, nämlich Senf", SHOPPING, ["Senf"]),
        ("Packliste\nPass\nZelt", "Packliste", ["Pass", "Zelt"]),
        ("Add buy milk and call Tom to my to do list", "To do list", ["buy milk", "call Tom"]),
    ],
)
async def test_adding(talk, text, name, items):
    response = await talk.say(text)
    assert await open_items(talk) == {name: items}, response.text.plain


@pytest.mark.parametrize(
    ("text", "ticked"),
    [
        ("Milch kann von der Liste runter", ["Milch"]),
        ("Hak 2 auf der Einkaufsliste ab", ["Wand"]),
        ("Streich von der Einkaufsliste Milch", ["Milch"]),
        ("Mark milk as done on the list", ["milk"]),
        ("1, 3 und 4 erledigt", ["Milch", "Steuer", "milk"]),
        ("Hab die Milch schon gekauft", ["Milch"]),
        ("Milch ist erledigt", ["Milch"]),
        ("erledigt: 2", ["Wand"]),
        ("hak Milch ab", ["Milch"]),
        ("check off milk", ["milk"]),
        ("Milch gekauft?", []),
        ("Milch nicht gekauft", []),
        ("Hast du Milch gekauft", []),
        ("Nimm Milch mit", []),
        ("erledigt", []),
        ("Milch muss noch gekauft werden", []),
        ("Wir müssen die Wand streichen", []),
        ("Steuer ist fast fertig", []),
        ("milk needs to be bought", []),
    ],
)
async def test_ticking_off(talk, text, ticked):
    items = ["Milch", "Wand", "Steuer", "milk"]
    await talk.say(f"{SHOPPING}: {', '.join(items)}")
    await talk.say(SHOPPING)
    response = await talk.say(text)
    left = (await open_items(talk))[SHOPPING]
    assert [item for item in items if item not in left] == ticked, response.text.plain


@pytest.mark.parametrize(
    "text",
    [
        "Hast du Milch auf die Liste gesetzt?",
        "Ich habe Milch auf die Liste gesetzt",
        "Soll ich Milch auf die Liste setzen?",
        "Setz keine Milch auf die Liste",
        "Streich Milch nicht von der Liste",
        "Wie lösche ich eine Liste?",
        "Anna steht auf der Gästeliste",
        "Ich freue mich auf die Liste",
        "Ich brauche eine Liste der Apotheken",
        "Did you add milk to the list?",
        "Don't put milk on the list",
    ],
)
@pytest.mark.parametrize("item", ["Milch", "Brot"])
async def test_what_only_speaks_of_a_list_does_not_write(talk, text, item):
    await talk.say(f"{SHOPPING}: {item}")
    response = await talk.say(text)
    assert await open_items(talk) == {SHOPPING: [item]}, response.text.plain


@pytest.mark.parametrize(
    "text",
    [
        "merk dir, dass die Gästeliste fehlt",
        "Notier dir Kaiser will Angebot und zeig ihm die Preisliste",
        "Lösch die Notiz zur Einkaufsliste",
        "Zeig mir eine Liste der Nachrichten",
        "Erinnere mich an die Einkaufsliste",
        "Die Finalisten stehen fest",
        "List my reminders",
        "I want to listen to jazz",
    ],
)
async def test_other_requests_are_left_alone(talk, text):
    await talk.say(f"{SHOPPING}: Brot")
    response = await talk.say(text)
    assert not str(response.skill).startswith("lists."), response.text.plain


@pytest.mark.parametrize("code", LANGUAGES)
async def test_no_example_is_taken_for_another_skill(talk, code):
    examples = [(s.key, text) for s in list_skills() for text in s.wording(code).examples]
    for number, (key, example) in enumerate(examples):
        await talk.say(f"{SHOPPING}: Tee", group=f"group{number}")
        response = await talk.say(example.replace(SLOT, "Tee"), group=f"group{number}")
        assert response.skill in (key, None), example


@pytest.mark.parametrize(
    "text",
    [
        "Und Kaiser?",
        "und erinnere mich morgen",
        "und dimm das Licht",
        "und Licht aus",
        "und wie wird das Wetter",
        "und morgen",
        "und danke",
        "und danke für die Hilfe",
        "und gute Nacht",
        "und schönes Wochenende",
        "und bis morgen",
        "and good night",
        "and dim the lights",
    ],
)
async def test_what_continues_no_list(talk, text):
    await talk.say(f"{SHOPPING}: Brot")
    response = await talk.say(text)
    assert await open_items(talk) == {SHOPPING: ["Brot"]}, response.text.plain


# Each kind of mistake that an earlier release made, as it was found and in other words.
@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        ("Senf, Reis", "Kannst du Reis auf die Einkaufsliste nehmen?", "Senf, Reis"),
        ("Senf", "Nimm bitte Tee auf die Einkaufsliste", "Senf, Tee"),
        ("Hackfleisch vom Schwein, Brot", "Wein gekauft", "Hackfleisch vom Schwein, Brot"),
        ("Reis, Brot", "Eis gekauft", "Reis, Brot"),
        ("", "Setzen Sie Honig auf die Einkaufsliste", "Honig"),
        ("", "Schreibt bitte Essig auf die Einkaufsliste", "Essig"),
        ("Senf", "Füg bitte Honig zum Einkauf hinzu", "Senf, Honig"),
        ("Senf", "Setz Mehl auf den Einkauf", "Senf, Mehl"),
        ("", "Setz Obst- und Gemüsebeutel auf die Einkaufsliste", "Obst- und Gemüsebeutel"),
        ("", "Schreib Vor- und Nachspeise auf die Einkaufsliste", "Vor- und Nachspeise"),
        ("", "Einkaufsliste:\nObst:\n- Birnen\n- Kiwi\nDrogerie:\n- Seife", "Birnen, Kiwi, Seife"),
        ("", "Setz das auf die Einkaufsliste:\nBäcker:\nBrot\nMarkt:\nLauch", "Brot, Lauch"),
        ("figs, rice", "check off rice on my shopping list", "figs"),
        ("figs, rice", "cross off figs on the shopping list", "rice"),
        (
            "Spüli, Brot, Reis, Tee",
            "Streich alles außer Spüli und Brot von der Liste",
            "Spüli, Brot",
        ),
        ("Spüli, Brot, Reis", "Hab alles bis auf Brot gekauft", "Brot"),
        (
            "",
            "Guten Morgen, würdest du bitte so lieb sein und ein Pfund Gehacktes und ein Glas"
            " Gurken auf den Einkaufszettel schreiben, vielen Dank",
            "ein Pfund Gehacktes, ein Glas Gurken",
        ),
        ("", "Hallo, sei so nett und setz Zimt auf die Einkaufsliste, danke dir", "Zimt"),
        ("", "kannst du nutella aufschreiben", "nutella"),
        ("", "kannst du noch spülmittel aufschreiben", "spülmittel"),
        ("Dübel, Brot", "Verschieb Dübel auf die Baumarktliste", "Brot | Dübel"),
    ],
)
async def test_only_what_was_meant_changes(talk, before, text, after):
    if before:
        await talk.say(f"{SHOPPING}: {before}")
    response = await talk.say(text)
    expected = [items.split(", ") for items in after.split(" | ")]
    assert list((await open_items(talk)).values()) == expected, response.text.plain


async def test_a_list_in_a_task_is_not_started(talk):
    response = await talk.say("notiere Gästeliste drucken")
    assert "Gästeliste drucken" in response.text.plain
    assert "Gästeliste" not in await open_items(talk)


async def test_a_pronoun_among_the_items_is_asked_about(talk):
    response = await talk.say("Setz mich und Ida auf die Gästeliste")
    assert (response.status, response.skill) == ("asked", "lists.add")


async def test_a_bare_word_is_no_exact_form(talk):
    await talk.say(f"{SHOPPING}: Brot")
    assert (await talk.say("Eier")).via != "rule"


@pytest.mark.parametrize("text", ["Wir brauchen Milch", "Milch ist alle", "We ran out of Milch"])
async def test_the_item_of_a_statement(talk, text):
    await talk.say(text)
    assert list((await open_items(talk)).values()) == [["Milch"]]
