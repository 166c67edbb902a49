import pytest

from skills.core.skill import Fit
from skills.reminders.parser import Intent, sentence_of, subject_of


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
        ("merk dir: Zahnarzt", "Zahnarzt"),
        ("Remind me to call the plumber, please", "call the plumber"),
        ("Set a reminder about the dentist", "dentist"),
        ("Vergiss nicht, mich an die Miete zu erinnern", "Miete"),
        ("Erinnere mich, Tür zu", "Tür zu"),
        ("Erinnere mich bitte daran", ""),
        ("Stell eine Erinnerung", ""),
    ],
)
def test_the_text_loses_the_words_that_ask_for_it(text, subject):
    assert subject_of(text) == subject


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
def test_a_sentence_names_its_wish(text, wish):
    sentence = sentence_of(text)
    assert sentence.wishes == (wish,)
    assert sentence.fit > Fit.HINT


@pytest.mark.parametrize(
    "text",
    [
        "Ich erinnere mich gern an den Urlaub",
        "Erinnerst du dich an Freitag?",
        "Das Lied erinnert mich an früher",
        "Lösch die Erinnerung nicht",
        "Lösch die Notiz zur Erinnerung",
        "That reminds me of Friday",
    ],
)
def test_talk_about_remembering_is_never_acted_on(text):
    sentence = sentence_of(text)
    assert sentence is None or sentence.fit is Fit.HINT
