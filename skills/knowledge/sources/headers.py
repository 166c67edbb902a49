"""Finds a table's header, which may be missing or run over several lines."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from skills.documents.csv import Row
from skills.knowledge.sources.cells import is_money, is_unit_name, is_value, is_zero, shows_hours
from skills.language.calendar import short_weekdays, weekdays
from skills.language.vocabulary import word_list
from skills.language.words import words_of

_MOST_TITLE_ROWS = 12
_MOST_LINES = 3
_YEAR_OR_DATE = re.compile(r"(?:\d\d?\.\d\d?\.|\d\d?/(?:\d\d?/)?)?(?:19|20)\d\d(?:-\d\d-\d\d)?")
_KNOWN_COLUMNS = ("name_columns", "note_columns", "unit_columns", "number_columns", "price")


def filled(row: Row) -> list[str]:
    """Return the row's texts. A cell merged across the whole row counts once."""
    texts = [cell for cell in row.cells if cell]
    return texts[:1] if len(set(texts)) == 1 and not is_value(texts[0]) else texts


def first_header(rows: Sequence[Row], width: int) -> range | None:
    """Return the indexes of the header's rows, or None if the table has no header.

    It is built around the first row that names known columns, or else the first full one.
    """
    above = []
    for n, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if len(filled(row)) >= width and _is_data(rows, n):
            break
        above.append(n)
    named = (n for n in above if _known_columns(rows[n]) > 1 and not _is_data(rows, n))
    full = (n for n in above if len(filled(rows[n])) >= width)
    # A matrix leaves its corner empty.
    cornered = (n for n in above[-1:] if not rows[n].cells[0] and len(filled(rows[n])) > 1)
    at = next(named, next(full, next(cornered, None)))
    if at is None:
        return None
    start, name = at, _name_column(rows, at)
    while start and at - start < _MOST_LINES - 1 and _spans(rows[start - 1], rows[start], name):
        start -= 1
    return range(start, header_at(rows, at).stop)


def header_at(rows: Sequence[Row], at: int) -> range:
    """Return the indexes of the header that begins at this row."""
    stop, name = at + 1, _name_column(rows, at)
    while stop < min(len(rows) - 1, at + _MOST_LINES) and not _is_data(rows, stop):
        row = rows[stop]
        is_below = _cell(row, name) in ("", _cell(rows[at], name)) or not _cell(rows[at], name)
        if row.line > rows[stop - 1].line + 1 or not (is_below or _known_columns(row) > 1):
            break
        if len(filled(row)) == 1 and not is_unit_name(filled(row)[0]):
            break
        stop += 1
    return range(at, stop)


def starts_table(rows: Sequence[Row], at: int, header: Row) -> bool:
    """Whether the row is the header of a further table below the first."""
    row, previous = rows[at], rows[at - 1]
    if _is_data(rows, at):
        return False
    is_after_break = row.line > previous.line + 1 or len(filled(previous)) == 1
    over_prices = {cell for cell, below in _with_below(rows, at) if cell and is_money(below)}
    is_header = _known_columns(row) > 1 or len(over_prices) > 1 or _labels_prices(over_prices)
    return row.cells[1:] == header.cells[1:] or (is_after_break and is_header)


def joined(rows: Sequence[Row], lines: range) -> Row:
    """Return the header's lines as one row. An upper cell spans the figures to its right."""
    below = next((row for row in rows[lines.stop : lines.stop + 3] if len(filled(row)) > 1), None)
    figures = [is_value(cell) for cell in below.cells] if below else []
    layers = []
    for n in lines:
        cells = ["" if is_zero(cell) else cell for cell in rows[n].cells]
        for column in range(1, min(len(cells), len(figures)) if n != lines[-1] else 0):
            if figures[column - 1] and figures[column] and _cell(rows[n + 1], column):
                cells[column] = cells[column] or cells[column - 1]
        layers.append(cells)
    columns = (filter(None, dict.fromkeys(parts)) for parts in zip_longest(*layers))
    texts = (re.sub(r"(?<=\w)-\n(?=[a-zäöü])", "", "\n".join(parts)) for parts in columns)
    return Row(rows[lines[-1]].line, tuple(" ".join(text.split()) for text in texts))


def _labels_prices(over_prices: set[str]) -> bool:
    firsts = (word.folded for cell in over_prices for word in words_of(cell)[:1])
    return any(word in word_list("search_price_columns") for word in firsts)


def _spans(upper: Row, lower: Row, name: int) -> bool:
    """Whether the upper row is a line of the header, and no title."""
    if upper.line + 1 < lower.line or any(_YEAR_OR_DATE.search(one) for one in upper.cells[:2]):
        return False
    if len(filled(upper)) == 1:
        return not any(upper.cells[: name + 1])
    return _cell(upper, name) in ("", _cell(lower, name)) or not _cell(lower, name)


def _is_data(rows: Sequence[Row], at: int) -> bool:
    """Whether the row holds values. "3 Tage" and "0,5 l" above prices are labels instead."""
    first = [word.folded for word in words_of(rows[at].cells[0])[:1]]
    days = {*weekdays(), *short_weekdays()}
    second = [word.folded for word in words_of(_cell(rows[at], 1))[:1]]
    if days.intersection(first) and not days.intersection(second):
        return True
    return any(
        is_money(cell)
        or (
            not is_money(below)
            and (shows_hours(cell) or is_value(cell))
            and (cell.isdecimal() or not below.isdecimal())
        )
        for cell, below in _with_below(rows, at)
        if not (is_zero(cell) or _YEAR_OR_DATE.fullmatch(cell))
    )


def _with_below(rows: Sequence[Row], at: int) -> list[tuple[str, str]]:
    below = next((row for row in rows[at + 1 : at + 3] if len(filled(row)) > 1), Row(0, ()))
    return [(cell, _cell(below, n)) for n, cell in enumerate(rows[at].cells)]


def _name_column(rows: Sequence[Row], at: int) -> int:
    """Return the first column with a text, in the first row of values below the header."""
    later = range(at + 1, min(len(rows), at + _MOST_TITLE_ROWS))
    cells = next((rows[n].cells for n in later if _is_data(rows, n)), ())
    return next((n for n, cell in enumerate(cells) if cell and not cell.isdecimal()), 0)


def _known_columns(row: Row) -> int:
    firsts = (word.folded for cell in set(row.cells) for word in words_of(cell)[:1])
    return sum(any(word in word_list(f"search_{k}") for k in _KNOWN_COLUMNS) for word in firsts)


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""
