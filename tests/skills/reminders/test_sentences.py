"""Single sentences about reminders, said to the real assistant with the encoder."""

import pytest

from skills.reminders.arguments import Intent
from tests.support.talk import Talk


@pytest.fixture
async def talk(tmp_path, encoder):
    async with Talk(tmp_path, encoder=encoder) as talk:
        yield talk


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Erinnere mich an den Müll", "Müll"),
        ("Bitte erinnere mich doch ans Gießen, danke!", "Gießen"),
        ("Erinnere mich daran, an Oma zu schreiben", "an Oma zu schreiben"),
        ("Erinnere mich, die Tonne rauszustellen.", "die Tonne rauszustellen"),
        ("Erinnere mich daran, dass ich tanken muss", "dass ich tanken muss"),
        ("Erinnere uns: Du bist dran mit Kochen", "Du bist dran mit Kochen"),
        ("Kannst du mich an die Tabletten erinnern?", "Tabletten"),
        ("Kannst du mich daran erinnern, Brot zu holen?", "Brot zu holen"),
        ("Ich möchte an den Elternabend erinnert werden", "Elternabend"),
        ("Richte eine Erinnerung für den Zahnarzt ein", "Zahnarzt"),
        ("Erinnerung: 2 kg Mehl", "2 kg Mehl"),
        ("Erinnere mich an ruf Oma an", "ruf Oma an"),
        ("Zahnarzt, erinnere mich bitte", "Zahnarzt"),
        ("Remind me to call the plumber, please", "call the plumber"),
        ("Set a reminder about the dentist", "dentist"),
        ("Vergiss nicht, mich an die Miete zu erinnern", "Miete"),
        ("Erinnere mich, Tür zu", "Tür zu"),
        ("Erinnere mich an den Schlosser", "Schlosser"),
        ("Notiere Fest am Samstag", "Fest"),
        ("Erinnere mich bitte daran", ""),
        ("Stell eine Erinnerung", ""),
    ],
)
async def test_the_text_loses_the_words_that_ask_for_it(talk, text, subject):
    response = await talk.say(text)
    assert (response.skill, response.args.get("text", "")) == (Intent.ADD, subject)


async def test_a_note_that_becomes_a_reminder_loses_its_opening_too(talk):
    await talk.say("merk dir: Zahnarzt")
    response = await talk.say("nein, ich meinte Erinnerung stellen")
    assert (response.skill, response.args["text"]) == (Intent.ADD, "Zahnarzt")


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        ("Erinnere mich daran, nicht zu rauchen", Intent.ADD),
        ("Erinnere mich, die Erinnerung zu löschen", Intent.ADD),
        ("Könntest du uns an die Miete erinnern?", Intent.ADD),
        ("Vergiss nicht, mich an die Miete zu erinnern", Intent.ADD),
        ("Erinnere mich, ich muss tanken", Intent.ADD),
        ("Eine Erinnerung für die Miete anlegen", Intent.ADD),
        ("Woran wolltest du mich erinnern?", Intent.LIST),
        ("Gibt es Erinnerungen?", Intent.LIST),
        ("Hast du die Erinnerung gelöscht?", Intent.LIST),
        ("Erinnerungen", Intent.LIST),
        ("Die Erinnerung an die Miete kann weg", Intent.CANCEL),
        ("Hör auf, mich an die Miete zu erinnern", Intent.CANCEL),
        ("Stop reminding me about the rent", Intent.CANCEL),
        ("Erinnerung an die Miete auf Montag verschieben", Intent.MOVE),
    ],
)
async def test_a_sentence_names_its_wish(talk, text, wish):
    await talk.say("Erinnere mich morgen um 8 an die Miete")
    response = await talk.say(text)
    assert response.skill == wish, response.text.plain


@pytest.mark.parametrize(
    "text",
    [
        "Ich erinnere mich gern an den Urlaub",
        "Erinnerst du dich an Freitag?",
        "Das Lied erinnert mich an früher",
        "Lösch die Erinnerung nicht",
        "Lösch die Notiz zur Erinnerung",
        "Notiere Kaiser anrufen, Erinnerung an Rechnung schicken",
        "That reminds me of Friday",
    ],
)
async def test_talk_about_remembering_is_never_acted_on(talk, text):
    await talk.say("Erinnere mich morgen um 8 an die Miete")
    response = await talk.say(text)
    assert response.skill not in (Intent.ADD, Intent.MOVE, Intent.CANCEL), response.text.plain
    assert await talk.column("SELECT text FROM reminders") == ["Miete"]
