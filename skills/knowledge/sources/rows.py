"""One row of a table as a passage, the same from CSV and from Markdown."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from skills.knowledge.findings import Passage

TITLE_SEPARATOR = " › "

_UNIT = (
    r"€|EUR|Euro|CHF|USD|GBP|\$|£|%|Min\.?|Minuten|minutes|Std\.?|Stunden|hours|h"
    r"|Tagen?|days|Wochen|weeks|Monaten?|months|km|cm|mm|m|kg|mg|g|ml|l|Liter|Uhr"
)
_UNIT_IN_HEADER = re.compile(
    rf"\s*[(\[](?:in )?({_UNIT})[)\]]|\s+in ({_UNIT})(?!\S)|[\s/]+(€|EUR|CHF)(?!\S)"
    rf"|(?<=[(\[])(?:in )?(€|EUR|CHF),? ",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(r"(?:[^\W\d]+\.? )?\d[\d.,:' ]*(?:(?:[-–]|bis|to) ?[\d.,:]*)?")
_VALUE = re.compile(
    rf"(?:(?:ab|ca\.|bis|from|about|{_UNIT}) ?)?[-+(]?\d[\d.,:'/()\s–-]*(?:(?:bis|to) [\d.,:]+ ?)?"
    rf"(?:{_UNIT})?",
    re.IGNORECASE,
)


def is_value(cell: str) -> bool:
    """A figure, perhaps with its unit, rather than a name."""
    return bool(_VALUE.fullmatch(cell))


def title_of(parts: Iterable[str]) -> str:
    return TITLE_SEPARATOR.join(filter(None, parts))


def row_passage(
    headers: Sequence[str], values: Sequence[str], *, source: str, line: int, title: str
) -> Passage:
    pairs = zip_longest(headers, values, fillvalue="")
    cells = tuple(_cell(header, value) for header, value in pairs if value)
    text = "; ".join(f"{header}: {value}" if header else value for header, value in cells)
    return Passage(source=source, line=line, text=text, title=title, cells=cells)


def _cell(header: str, value: str) -> tuple[str, str]:
    """`Preis (€)` over `89,00` becomes `Preis` over `89,00 €`."""
    header, value = " ".join(header.split()).removesuffix(":"), " ".join(value.split())
    if found := _UNIT_IN_HEADER.search(header):
        unit = next(filter(None, found.groups()))
        without = (header[: found.start()] + header[found.end() :]).strip()
        if _BARE_NUMBER.fullmatch(value):
            return without, f"{value} {unit}"
        if unit in value or not any(map(str.isdigit, value)):
            return without, value
    return header, value
