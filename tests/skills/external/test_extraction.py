import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills.external.parameters import Parameter, extract, fits_exactly, switch_choices, with_units
from skills.language.templates import Template

DEGREES = Parameter(name="degrees", kind=float)
MINUTES = Parameter(name="minutes", kind=int)
ROOM = Parameter(name="room", choices={"Bad": 1, "Bad oben": 2, "Küche": 3, "Raum 4": 4, "WC": 1})
TITLE = Parameter(name="title")
WHO = Parameter(name="who")


def found(text, parameters, *phrases):
    return extracted(text, parameters, *phrases).values


def extracted(text, parameters, *phrases):
    phrases = [Template.of(phrase) for phrase in phrases]
    return extract(text, with_units(parameters, phrases), phrases)


@pytest.mark.parametrize(
    ("text", "degrees"),
    [
        ("Mach es 21 Grad warm", 21),
        ("21,5°C bitte", 21.5),
        ("Truhe auf -18 Grad", -18),
        ("Truhe auf minus 18", -18),
        ("Heizung auf 0 Grad", 0),
        ("Heizung 2 auf 21 Grad", 21),
        ("Mach es 21 oder 22 Grad warm", None),
        ("Heizung auf 21 Grad oder 22 Grad", None),
        ("Heizung auf 20-22 Grad", None),
        ("Um 7:30 auf 21", None),
        ("Ofen 3 auf 220Grad", None),
        ("Heizung auf 1.000 Grad", None),
        ("Heizung auf ,5 Grad", None),
        ("Mach es nicht 21 Grad warm", None),
        ("Mir ist kalt", None),
    ],
)
def test_a_number_is_taken_only_where_it_is_beyond_doubt(text, degrees):
    values = found(text, [DEGREES], "Heizung auf … Grad", "Heizung 2 auf ... Grad")
    assert values.get("degrees") == degrees


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Heiz 30 Minuten auf 21 Grad", {"degrees": 21, "minutes": 30}),
        ("Heiz auf 21 Grad", {"degrees": 21}),
        ("Wärmer, 21", {}),
        ("Wärmer, 21 und 30", {}),
    ],
)
def test_only_their_slots_tell_two_numbers_apart(text, expected):
    phrase = "Heiz {minutes} Minuten auf {degrees} Grad"
    assert found(text, [DEGREES, MINUTES], phrase) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In der KUECHE 21", {"room": "Küche", "degrees": 21}),
        ("Bad oben wärmer", {"room": "Bad oben"}),
        ("Raum 4 auf 21", {"room": "Raum 4", "degrees": 21}),
        ("Bad, also das WC", {"room": "Bad"}),
        ("Bad und Küche", {}),
        ("Im Badezimmer", {}),
    ],
)
def test_a_choice_is_the_one_that_the_text_names(text, expected):
    assert found(text, [ROOM, DEGREES]) == expected


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Wie ist das Wetter in Bad Tölz?", "Bad Tölz"),
        ("Sag mir das Wetter in Köln, bitte", "Köln"),
        ("Neues Ticket: Ticket 7 geht doch nicht!", "Ticket 7 geht doch nicht!"),
        ("Leg ein neues Ticket an: Drucker kaputt", "Drucker kaputt"),
        ("Schlag mal „Müller & Co.“ nach", "Müller & Co."),
        ("Schlag Weg nach Rom nach", "Weg nach Rom"),
        ("Störung: kein Netz", "kein Netz"),
        ("Wie ist das Wetter?", None),
        ("Ganz was anderes in Köln", None),
    ],
)
def test_a_free_text_stands_in_the_slot_of_the_best_example(text, title):
    phrases = ("Wie ist das Wetter in …?", "Neues Ticket: {title}", "Schlag … nach")
    assert found(text, [TITLE], *phrases).get("title") == title


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("Gieße für eine Minute", 1),
        ("Gieße für fünfundvierzig Minuten", 45),
        ("Gieße für twenty one minutes", 21),
        ("Gieße etwa 5 min", 5),
        ("Gieße für 2 Stunden", None),
        ("Gieße für eine Stunde", None),
        ("Gieße für eine halbe Stunde", None),
        ("Gieße für ein paar Minuten", None),
        ("Gieße für hundert zwanzig Minuten", None),
        ("Gieße für anderthalb Minuten", None),
        ("Gieße für viele Minuten", None),
        ("Gieße Beet 2", None),
    ],
)
def test_a_number_is_read_in_words_and_doubted_in_another_unit(text, minutes):
    result = extracted(text, [MINUTES], "Gieße für {minutes} Minuten")
    assert result.values.get("minutes") == minutes
    assert bool(result.doubts.get("minutes")) == (minutes is None)


def test_a_free_text_keeps_its_numbers_and_leaves_its_neighbours():
    parameters, phrase = [TITLE, MINUTES], "Buche {minutes} {title}"
    assert found("Buche 30 Inventur", parameters, phrase) == {"minutes": 30, "title": "Inventur"}
    assert found("Termin Raum 7", parameters, "Termin …") == {"title": "Raum 7"}


def test_two_texts_are_not_cut_at_a_word_that_comes_twice():
    phrase = "Ticket für {who} wegen {title}"
    assert found("Ticket für Anna wegen Sturm", [WHO, TITLE], phrase).keys() == {"who", "title"}
    assert found("Ticket für Anna wegen Ausfall wegen Sturm", [WHO, TITLE], phrase) == {}


def test_an_optional_switch_is_set_only_in_its_slot():
    force = Parameter(name="force", required=False, choices=switch_choices())
    assert found("Leg das an", [force]) == {}
    assert found("Zwang an", [force], "Zwang …") == {"force": "an"}


def test_a_rule_with_several_slots_needs_every_word_and_the_right_types():
    rule, parameters = Template.of("Stell {room} auf {degrees}"), [ROOM, DEGREES]
    assert fits_exactly("Stell bitte Küche auf 21", parameters, rule)
    assert not fits_exactly("Stell Milch auf die Liste", parameters, rule)
    assert not fits_exactly("Nie stell Küche auf 21", parameters, rule)


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["auf", "Bad", "21", "-", ":", "„", "“", "Stell"]) | st.text()))
def test_a_free_text_is_always_part_of_the_sentence(pieces):
    text = " ".join(pieces)
    values = found(text, [TITLE, ROOM, DEGREES], "Stell … auf {degrees}", "{room} {title} auf")
    assert values.get("title", "") in text
