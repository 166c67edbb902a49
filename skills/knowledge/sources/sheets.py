"""Turns a spreadsheet's rows into passages, after finding its title, header and sections."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from statistics import median_high

from skills.documents.csv import Row
from skills.documents.text import DocumentError
from skills.knowledge.sources.cells import cell_of, is_value
from skills.knowledge.types import Passage
from skills.language.vocabulary import word_list
from skills.language.words import words_of

_MOST_TITLE_ROWS = 12
_LONGEST_SECTION = 60
_YEAR_OR_DATE = re.compile(r"(?:\d\d?\.\d\d?\.|\d\d?/(?:\d\d?/)?)?(?:19|20)\d\d(?:-\d\d-\d\d)?")
TITLE_SEPARATOR = " › "


def sheet_passages(rows: Sequence[Row], source: str, header: Row | None = None) -> list[Passage]:
    """`header` is given if the file marks one, and is not among the `rows`."""
    if header:
        return list(_body(rows, header, "", source)) if rows else []
    widths = [width for row in rows if (width := len(_filled(row))) > 1]
    if not widths:
        return [Passage(source=source, line=row.line, text=_text(row)) for row in rows]
    at = _header_position(rows, median_high(widths))
    if at is None:
        return list(_body(rows, Row(0, ()), "", source))
    if at == len(rows) - 1:
        raise DocumentError(f"line {rows[at].line}: a header with no rows below it")
    return list(_body(rows[at + 1 :], rows[at], title_of(map(_text, rows[:at])), source))


def _header_position(rows: Sequence[Row], width: int) -> int | None:
    """Return the index of the header row, or None if there is none.

    It is the first row that names known columns, or else the first full one without figures.
    """
    above = []
    for row in rows[:_MOST_TITLE_ROWS]:
        if len(_filled(row)) >= width and _has_figures(row):
            break
        above.append(row)
    named = (n for n, row in enumerate(above) if _names_columns(row))
    full = (n for n, row in enumerate(above) if len(_filled(row)) >= width)
    return next(named, next(full, None))


def _body(rows: Sequence[Row], header: Row, title: str, source: str) -> Iterator[Passage]:
    section, previous, has_sections = "", header, False
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        is_set_apart = previous is header or row.line > previous.line + 1
        if len(_filled(row)) == 1:
            text = _text(row)
            is_marked = has_sections or is_set_apart or text.isupper() or text.endswith(":")
            # An unmarked line is a footnote or an item without a price, not a section heading.
            if is_marked and following and _may_be_section_heading(text, following):
                section, has_sections = text.removesuffix(":"), True
            else:
                yield Passage(source=source, line=row.line, text=text, title=title)
        elif row.cells == header.cells or _starts_table(row, previous):
            header = row
        else:
            _check_width(row, header)
            row = _with_merged_cell(row, previous, header)
            above = title_of((title, section))
            yield row_passage(header.cells, row.cells, source=source, line=row.line, title=above)
        previous = row


def _may_be_section_heading(text: str, following: Row) -> bool:
    is_name = len(text) <= _LONGEST_SECTION and not text.endswith((".", "!"))
    return is_name and len(_filled(following)) > 1


def _starts_table(row: Row, previous: Row) -> bool:
    is_after_break = row.line > previous.line + 1 or len(_filled(previous)) == 1
    return is_after_break and _names_columns(row)


def _check_width(row: Row, header: Row) -> None:
    """Refuse a row that is wider than its header. An unquoted `89,50` would be read as 89."""
    if header.cells and any(row.cells[len(header.cells) :]):
        raise DocumentError(
            f"line {row.line}: {len(row.cells)} cells, but the header in line {header.line} has "
            f"{len(header.cells)}; put quotes around a cell that holds the separator"
        )


def _with_merged_cell(row: Row, previous: Row, header: Row) -> Row:
    """Return the row with an empty first cell filled from the row above.

    Of cells merged downwards, only the first is saved with its text.
    """
    first = previous.cells[0] if previous is not header and len(_filled(previous)) > 1 else ""
    if row.cells[0] or is_value(first):
        return row
    return Row(row.line, (first, *row.cells[1:]))


def _names_columns(row: Row) -> bool:
    known = (
        word_list("search_name_columns")
        | word_list("search_note_columns")
        | word_list("search_unit_columns")
        | word_list("search_number_columns")
        | word_list("search_price")
    )
    named = [c for c in row.cells if any(word.folded in known for word in words_of(c)[:1])]
    return len(named) > 1 and not _has_figures(row)


def _has_figures(row: Row) -> bool:
    return any(is_value(cell) and not _YEAR_OR_DATE.fullmatch(cell) for cell in row.cells)


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell]


def _text(row: Row) -> str:
    return " ".join(" ".join(row.cells).split())


def title_of(parts: Iterable[str]) -> str:
    return TITLE_SEPARATOR.join(filter(None, parts))


def row_passage(
    headers: Sequence[str], values: Sequence[str], *, source: str, line: int, title: str
) -> Passage:
    pairs = zip_longest(headers, values, fillvalue="")
    cells = tuple(cell_of(header, value) for header, value in pairs if header or value)
    cells = cells[next((n for n, (_, value) in enumerate(cells) if value), 0) :]
    text = "; ".join(": ".join(filter(None, cell)) for cell in cells if cell[1])
    return Passage(source=source, line=line, text=text, title=title, cells=cells)
