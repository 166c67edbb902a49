import pytest

from skills.core.skill import SLOT, Fit
from skills.language.locale import LANGUAGES
from skills.lists import match
from skills.lists.parser import Intent, read
from skills.lists.skills import list_skills
from skills.lists.words import name_of


@pytest.mark.parametrize(
    ("text", "items", "name"),
    [
        ("Schreib Milch mit auf die Liste", "Milch", ""),
        ("Würdest du bitte Tee in die Packliste eintragen?", "Tee", "Packliste"),
        ("Füge der Einkaufsliste Milch hinzu", "Milch", "Einkaufsliste"),
        ("Füg Pass zur Liste „Urlaub 2026“ hinzu", "Pass", "Urlaub 2026"),
        ("Setz Pass auf die Liste für den Urlaub", "Pass", "Urlaub"),
        ("Setz auf die Einkaufsliste Milch und Eier", "Milch und Eier", "Einkaufsliste"),
        ("Ergänze die Wunschliste um ein Fahrrad", "ein Fahrrad", "Wunschliste"),
        ("Setz Gästeliste schreiben auf die To-do-Liste", "Gästeliste schreiben", "To-do-Liste"),
        ("Wand streichen auf die To-do-Liste", "Wand streichen", "To-do-Liste"),
        ("USB Stick 64 GB auf die Liste", "USB Stick 64 GB", ""),
        ("Setz 🍌 auf die Liste. Danke!", "🍌", ""),
        ("Packliste\nPass\nZelt", "Pass\nZelt", "Packliste"),
        ("Add buy milk and call Tom to my to do list", "buy milk and call Tom", "To do list"),
    ],
)
def test_adding(text, items, name):
    reading = read(text)
    assert (reading.intent, reading.items, reading.rest) == (Intent.ADD, items, "")
    assert name_of(reading.list).shown == name
    assert reading.fit > Fit.HINT


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("Milch kann von der Liste runter", "Milch"),
        ("Hak 2 auf der Einkaufsliste ab", "2"),
        ("Streich von der Einkaufsliste Milch", "Milch"),
        ("Mark milk as done on the list", "milk"),
    ],
)
def test_removing(text, items):
    reading = read(text)
    assert (reading.intent, reading.items, reading.fit) == (Intent.REMOVE, items, Fit.SENTENCE)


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
def test_what_only_speaks_of_a_list_does_not_write(text):
    reading = read(text)
    assert reading.fit is Fit.HINT or reading.intent is Intent.SHOW


@pytest.mark.parametrize(
    "text",
    [
        "merk dir, dass die Gästeliste fehlt",
        "Lösch die Notiz zur Einkaufsliste",
        "Zeig mir eine Liste der Nachrichten",
        "Erinnere mich an die Einkaufsliste",
        "Die Finalisten stehen fest",
        "List my reminders",
        "I want to listen to jazz",
    ],
)
def test_other_requests_are_left_alone(text):
    assert read(text) is None


@pytest.mark.parametrize("code", LANGUAGES)
def test_no_example_is_taken_for_another_skill(code):
    for skill in list_skills():
        for example in skill.wording(code).examples:
            reading = read(example.replace(SLOT, "Tee"))
            if reading and reading.fit > Fit.HINT:
                assert reading.intent == skill.key, example


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("1, 3 und 4 erledigt", "1, 3 und 4"),
        ("Hab die Milch schon gekauft", "die Milch"),
        ("Milch ist erledigt", "Milch"),
        ("erledigt: 2", "2"),
        ("hak Milch ab", "Milch"),
        ("Milch gekauft?", None),
        ("Milch nicht gekauft", None),
        ("Hast du Milch gekauft", None),
        ("check off milk", "milk"),
        ("Nimm Milch mit", None),
        ("erledigt", None),
        ("Milch muss noch gekauft werden", None),
        ("Wir müssen die Wand streichen", None),
        ("Steuer ist fast fertig", None),
        ("milk needs to be bought", None),
    ],
)
def test_ticking_without_a_list(text, items):
    short = match.ticking(text)
    assert (short and short.items) == items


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
        "Eier",
    ],
)
def test_what_continues_no_list(text):
    assert match.continuing(text) is None


@pytest.mark.parametrize("text", ["Wir brauchen Milch", "Milch ist alle", "We ran out of Milch"])
def test_the_core_of_a_taught_phrasing(text):
    assert match.core_of(text) == "Milch"
