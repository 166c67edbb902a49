"""Tells what a table's cell or header is, and moves a header's unit to its values."""

import re
from collections.abc import Iterable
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
_CURRENCY = re.compile(rf"[€$£]|\b(?:EUR|CHF|{any_of('search_currencies')})\b")
_IN, _TO = any_of("search_in"), any_of("search_to")
_UNIT_IN_HEADER = re.compile(
    rf"\s*[(\[](?:{_IN} )?({_UNIT})[)\]]|\s+{_IN} ({_UNIT})(?!\S)"
    rf"|(?:^|[\s/]+)(€|EUR|CHF|{any_of('search_currencies')})(?!\S)"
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
_ZERO = re.compile(rf"(?:{_CURRENCY.pattern})? ?(?:0(?:[.,]0+)?|-) ?(?:{_CURRENCY.pattern})?")
_NOTHING = frozenset({"-", "–", "—", "--", "---", "/", "./."})
HOURS = re.compile(
    rf"\d:\d\d ?(?:[-–]|{_TO}) ?\d|\d ?(?:[-–]|{_TO}) ?[\d:.]{{1,5}} {any_of('search_oclock')}"
)
PHONE = re.compile(r"(?<![\d.,])(?:\+\d\d|0\d\d)(?:[ /()-]{0,3}\d){5}")


def is_money(cell: str) -> bool:
    return is_amount(cell) or bool(_CURRENCY.search(cell) and re.search(r"\d", cell))


def is_zero(cell: str) -> bool:
    return bool(_ZERO.fullmatch(cell))


def is_unit_name(cell: str) -> bool:
    """Whether the cell is only a unit, as in the second line of a header: `in €`, `pro Nacht`."""
    is_rate = any(word.folded in word_list("search_per") for word in words_of(cell)[:1])
    return is_rate or bool(re.fullmatch(rf"\(?(?:{_IN} )?(?:{_UNIT})\)?", cell))


def shows_hours(text: str) -> bool:
    return bool(HOURS.search(text))


def is_fact(heading: str) -> bool:
    """Whether a heading or title also answers a question, by a phone number, address or hours."""
    return bool(PHONE.search(heading) or re.search(r"\w@\w", heading)) or shows_hours(heading)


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


def cells_of(pairs: Iterable[Cell], title: str) -> tuple[Cell, ...]:
    """Return a row's cells from its first value on, with units, and "von" and "bis" as one."""
    currency = _CURRENCY.search(title)
    cells: list[Cell] = []
    for pair in pairs:
        header, value = _cell(*pair)
        if value in _NOTHING or (is_zero(value) and is_column(header, "search_sum_columns")):
            value = ""
        if currency and is_amount(value) and "," in value and not mentions(header, "search_units"):
            value = f"{value} {currency[0]}"
        start, _, last = header.rpartition(" ")
        if cells and cells[-1][1] and value and is_column(last, "search_to"):
            before, _, word = cells[-1][0].rpartition(" ")
            if is_column(word, "search_from") and start in ("", before):
                cells[-1] = (before, f"{cells[-1][1]}–{value}")
                continue
        if (value or (header and cells)) and not (header and (header, value) in cells):
            cells.append((header, value))
    return tuple(cells)


def _cell(header: str, value: str) -> Cell:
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
