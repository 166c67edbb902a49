from fractions import Fraction

import pytest

from skills.core.skill import Argument
from skills.external.parameters import Parameter
from skills.knowledge.oracle.numbers import number_at
from skills.knowledge.oracle.tokens import tokens_of
from skills.language.numbers import read_choice, read_digits, read_selection, read_words
from skills.language.words import fold, words_of
from tests.support.talk import Talk


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7", "7"),
        ("-18", "-18"),
        ("1,5", "1.5"),
        ("1.5", "1.5"),
        (".5", "0.5"),
        ("0,125", "0.125"),
        ("1234.567", "1234.567"),
        ("1.000,50", "1000.5"),
        ("1,000.50", "1000.5"),
        ("1'000", "1000"),
        ("1 000", "1000"),
        ("1.000.000", "1000000"),
        ("89,-", "89"),
        ("½", "0.5"),
    ],
)
def test_digits(text, value):
    number = read_digits(text)
    assert (number.value, number.ambiguous) == (Fraction(value), False)


@pytest.mark.parametrize("text", ["1.000", "1,000"])
def test_one_mark_before_three_digits_is_a_thousand_but_ambiguous(text):
    number = read_digits(text)
    assert (number.value, number.ambiguous) == (1000, True)


@pytest.mark.parametrize("text", ["", "-", ".", "7:30", "1.2.2024", "1.000.50", "nan", "9" * 5000])
def test_what_is_no_number(text):
    assert read_digits(text) is None


def test_the_oracle_reads_an_ambiguous_number_and_an_argument_refuses_it():
    assert number_at(tokens_of("1.000"), 0).amount == 1000
    for argument in (Argument(name="n", kind=float), Parameter(name="n", kind=float)):
        assert argument.parse("1.000") is None
        assert argument.parse("1.000,50") == 1000.5
        # A number in JSON has no groups.
        assert argument.parse(1.125) == 1.125


def test_a_whole_argument_takes_no_fraction():
    parse = Argument(name="n", kind=int).parse
    assert [parse(value) for value in ("3", "1,5", 1.5, float("inf"))] == [3, None, None, None]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("zwölf Euro", (12, 1)),
        ("einundzwanzig", (21, 1)),
        ("zweihundertfünfzig", (250, 1)),
        ("anderthalb", (1.5, 1)),
        ("twenty - one days", (21, 3)),
        ("two hundred and five", (205, 4)),
        ("hundert oder zwei", (100, 1)),
        ("zwei drei", (2, 1)),
        ("Milch", None),
    ],
)
def test_number_words(text, read):
    assert read_words(fold(text).split()) == read


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Nr. 2", 2),
        ("die zweite", 2),
        ("erstens", 1),
        ("das zwölfte", 12),
        ("the 2nd one", 2),
        ("2 Äpfel", None),
        ("1,5", None),
        ("oh", None),
    ],
)
def test_choices(text, number):
    assert read_choice(words_of(text)) == number


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1, 3 und 4", [1, 3, 4]),
        ("2-4", [2, 3, 4]),
        ("zwei bis vier", [2, 3, 4]),
        ("items 1 and 3 to 4", [1, 3, 4]),
        ("1.000", []),
        ("1,000", []),
        ("7:30", []),
    ],
)
def test_selections(text, numbers):
    assert read_selection(text) == numbers
    assert read_selection(f"{text} erledigt") == []
    assert read_selection(f"{text} erledigt", skip_words=True) == numbers


@pytest.mark.parametrize("answer", ["2-4 erledigt", "2 bis 4 erledigt", "2, 3 und 4 erledigt"])
@pytest.mark.parametrize(
    ("add", "show"),
    [
        ("Erinnere mich morgen um {hour} Uhr an {thing}", "Erinnerungen"),
        ("Setz {thing} auf die Einkaufsliste", "Einkaufsliste"),
    ],
)
async def test_a_range_is_the_same_for_reminders_and_lists(tmp_path, add, show, answer):
    things = ["Milch", "Brot", "Eier", "Mehl", "Salz"]
    async with Talk(tmp_path) as talk:
        for hour, thing in enumerate(things, 13):
            await talk.say(add.format(hour=hour, thing=thing))
        await talk.say(show)
        if (await talk.say(answer)).status == "confirm":
            await talk.say("ja")
        left = (await talk.say(show)).text.plain
    assert [thing for thing in things if thing in left] == ["Milch", "Salz"]
