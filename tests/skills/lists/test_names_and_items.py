from itertools import product

import pytest

from skills.language.numbers import read_selection
from skills.lists.items import key_of, matching, resembling, split
from skills.lists.names import name_of
from skills.lists.store import Item


@pytest.mark.parametrize(
    "spellings",
    [
        ["Einkaufsliste", "Einkaufszettel", "Liste Einkauf", "Einkaufs-Liste", "shopping list"],
        ["To-do-Liste", "Todoliste", "to do list", "ToDo-Liste", "Liste To-dos"],
        ["Geburtstagsliste", "Liste Geburtstag", "die Liste für den Geburtstag", "geburtstag"],
        ["Geburtstagsliste Anna", "Liste Geburtstag Anna"],
        ["Wochenliste", "Liste Woche"],
        ["Gästeliste", "GAESTE LISTE"],
    ],
)
def test_spellings_of_one_name(spellings):
    for one, other in product(map(name_of, spellings), repeat=2):
        assert one.fits(other)
        assert one.stem == other.stem
        assert name_of(one.shown).fits(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Reiseliste", "Reisliste"),
        ("Eisliste", "Liste Ei"),
        ("Liste Andrea", "Liste Andreas"),
        ("Packliste", "Packliste Italien"),
        ("Liste 1", "Liste 2"),
    ],
)
def test_different_names(one, other):
    assert not name_of(one).fits(name_of(other))


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("Milch, Eier und 2 kg Mehl.", ["Milch", "Eier", "2 kg Mehl"]),
        ("1,5 l Milch,2 Eier", ["1,5 l Milch", "2 Eier"]),
        ("milk, eggs, and M&M's", ["milk", "eggs", "M&M's"]),
        ("Äpfel (rot, süß); „Salz und Pfeffer“", ["Äpfel (rot, süß)", "Salz und Pfeffer"]),
        ("- Salz und Pfeffer\n\n2. Brot\n1.5 l Saft", ["Salz und Pfeffer", "Brot", "1.5 l Saft"]),
        (" , ", []),
    ],
)
def test_splitting(text, items):
    assert split(text) == items


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1, 3 und 4", [1, 3, 4]),
        ("1,3", [1, 3]),
        ("2-4", [2, 3, 4]),
        ("Nr. 2 bis 3", [2, 3]),
        ("die zweite", [2]),
        ("2 kg Mehl", []),
        ("9" * 5000, []),
    ],
)
def test_numbers(text, numbers):
    assert read_selection(text) == numbers


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("die milch", ["1 l Milch"]),
        ("Mehl", []),
        ("Tomate", ["Tomaten"]),
        ("egg", ["eggs"]),
        ("Eis", []),
        ("🍌", ["🍌"]),
    ],
)
def test_matching(wanted, found):
    texts = ["Hafermilch", "1 l Milch", "Dinkelmehl", "Roggenmehl", "Tomaten", "Reis", "eggs", "🍌"]
    items = [Item(n, 1, "", "", text, key_of(text), None) for n, text in enumerate(texts)]
    assert [item.text for item in matching(wanted, items)] == found


@pytest.mark.parametrize(
    ("wanted", "found"),
    [("Mehl", ["Dinkelmehl", "Roggenmehl"]), ("4 Eier", ["6 Eier"]), ("Eis", []), ("Wein", [])],
)
def test_a_compound_or_another_amount_only_resembles(wanted, found):
    texts = ["Dinkelmehl", "Roggenmehl", "6 Eier", "Reis", "Hackfleisch vom Schwein"]
    items = [Item(n, 1, "", "", text, key_of(text), None) for n, text in enumerate(texts)]
    assert [item.text for item in resembling(wanted, items)] == found
