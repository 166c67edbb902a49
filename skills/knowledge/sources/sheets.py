"""Turns a table's rows into passages, under its title, headers and sections."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from statistics import median_high

from skills.documents.csv import Row
from skills.documents.text import DocumentError
from skills.knowledge.sources.cells import cells_of, is_fact, is_value
from skills.knowledge.sources.headers import filled, first_header, header_at, joined, starts_table
from skills.knowledge.types import Passage

_LONGEST_SECTION = 60
TITLE_SEPARATOR = " › "


def sheet_passages(rows: Sequence[Row], source: str, header: Row | None = None) -> list[Passage]:
    """`header` is given if the file marks one, and is not among the `rows`."""
    if header:
        return list(_body([header, *rows], 1, header, "", source))
    widths = [width for row in rows if (width := len(filled(row))) > 1]
    if not widths:
        return [Passage(source=source, line=row.line, text=_text(row)) for row in rows]
    lines = first_header(rows, median_high(widths))
    if lines is None:
        return list(_body(rows, 0, Row(0, ()), "", source))
    if lines.stop == len(rows):
        raise DocumentError(f"line {rows[-1].line}: a header with no rows below it")
    above = rows[: lines.start]
    notes = [Passage(source=source, line=r.line, text=_text(r)) for r in above if is_fact(_text(r))]
    title = title_of(map(_text, above))
    return [*notes, *_body(rows, lines.stop, joined(rows, lines), title, source)]


def _body(rows: Sequence[Row], at: int, header: Row, title: str, source: str) -> Iterator[Passage]:
    section, previous, has_sections = "", header, False
    while at < len(rows):
        row, at = rows[at], at + 1
        is_set_apart = previous is header or row.line > previous.line + 1
        if len(filled(row)) == 1:
            text = _text(row)
            is_merged = row.cells.count(text) > 1
            is_marked = is_set_apart or is_merged or text.isupper() or text.endswith(":")
            # An unmarked line is a footnote or an item without a price, not a section heading.
            if (is_marked or has_sections) and _may_be_section_heading(text, rows[at : at + 1]):
                section, has_sections = text.removesuffix(":"), True
            else:
                yield Passage(source=source, line=row.line, text=text, title=title)
        elif starts_table(rows, at - 1, header):
            lines = header_at(rows, at - 1)
            row = header = joined(rows, lines)
            at = lines.stop
        else:
            _check_width(row, header)
            row = _with_merged_cell(row, previous, header)
            above = title_of((title, section))
            passage = _row_passage(
                header.cells, row.cells, source=source, line=row.line, title=above
            )
            if passage.text:
                yield passage
        previous = row


def _may_be_section_heading(text: str, following: Sequence[Row]) -> bool:
    is_name = len(text) <= _LONGEST_SECTION and not text.endswith("!")
    is_sentence = text.endswith(".") and not text[-2:-1].isdecimal()
    return is_name and not is_sentence and any(len(filled(row)) > 1 for row in following)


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
    first = previous.cells[0] if previous is not header and len(filled(previous)) > 1 else ""
    if row.cells[0] or is_value(first):
        return row
    return Row(row.line, (first, *row.cells[1:]))


def _text(row: Row) -> str:
    return " ".join(" ".join(dict.fromkeys(row.cells)).split())


def title_of(parts: Iterable[str]) -> str:
    return TITLE_SEPARATOR.join(filter(None, parts))


def _row_passage(
    headers: Sequence[str], values: Sequence[str], *, source: str, line: int, title: str
) -> Passage:
    cells = cells_of(zip_longest(headers, values, fillvalue=""), title)
    text = "; ".join(": ".join(filter(None, cell)) for cell in cells if cell[1])
    return Passage(source=source, line=line, text=text, title=title, cells=cells)
