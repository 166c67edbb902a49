"""Tells what a table's cell or header is, and moves a header's unit to its values."""

import re
from functools import lru_cache

from skills.language.vocabulary import any_of, word_list
from skills.language.words import phrase_of, words_of

Cell = tuple[str, str]
"""A header and the value below it."""

_SHORTEST_COMPOUND_PART = 5
_UNIT = "|".join(
    (
        r"€|EUR|CHF|USD|GBP|\$|£|%|h|km|cm|mm|m|kg|mg|g|ml|l",
        *map(any_of, ("search_currencies", "search_units", "search_oclock")),
    )
)
_IN, _TO = any_of("search_in"), any_of("search_to")
_UNIT_IN_HEADER = re.compile(
    rf"\s*[(\[](?:{_IN} )?({_UNIT})[)\]]|\s+{_IN} ({_UNIT})(?!\S)|[\s/]+(€|EUR|CHF)(?!\S)"
    rf"|(?<=[(\[])(?:{_IN} )?(€|EUR|CHF),? ",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(rf"(?:[^\W\d]+\.? )?\d[\d.,:' ]*(?:(?:[-–]|{_TO}) ?[\d.,:]*)?")
_VALUE = re.compile(
    rf"(?:(?:{any_of('search_before_figure')}|{_UNIT}) ?)?"
    rf"[-+(]?\d[\d.,:'/()\s–-]*(?:{_TO} [\d.,:]+ ?)?(?:{_UNIT})?",
    re.IGNORECASE,
)
_AMOUNT = re.compile(rf"(?:{any_of('search_before_figure')} )?\d[\d.']*(?:[.,]\d\d|[.,][-–]+)")


def is_value(cell: str) -> bool:
    """Whether the cell is a figure, perhaps with its unit, rather than a name."""
    return bool(_VALUE.fullmatch(cell))


def is_amount(cell: str) -> bool:
    """Whether the cell is written like a price without its currency: `2,50` or `12,-`."""
    return bool(_AMOUNT.fullmatch(cell))


@lru_cache(maxsize=4096)
def is_column(header: str, key: str) -> bool:
    """Whether the header is an entry of the word list `key`."""
    return phrase_of(words_of(header)) in word_list(key)


@lru_cache(maxsize=4096)
def mentions(header: str, key: str) -> bool:
    """Whether the header has a word of the list `key`, also as the end of a compound."""
    ends = tuple(word for word in word_list(key) if len(word) >= _SHORTEST_COMPOUND_PART)
    return any(w.folded in word_list(key) or w.folded.endswith(ends) for w in words_of(header))


def cell_of(header: str, value: str) -> Cell:
    """Return header and value, with a unit moved from the header to the value.

    `Preis (€)` over `89,00` becomes `Preis` over `89,00 €`.
    """
    header, value = " ".join(header.split()).removesuffix(":"), " ".join(value.split())
    if found := _UNIT_IN_HEADER.search(header):
        unit = next(filter(None, found.groups()))
        without = (header[: found.start()] + header[found.end() :]).strip()
        if _BARE_NUMBER.fullmatch(value):
            return without, f"{value} {unit}"
        if unit in value or not any(map(str.isdigit, value)):
            return without, value
    return header, value
