"""Reads the visible cells of Excel and OpenDocument workbooks, as their owner sees them."""

import io
import re
from collections.abc import Iterator
from datetime import date, time, timedelta
from typing import Any

from skills.documents.blocks import Block, Cell, Heading, Location, table_of
from skills.documents.number_formats import format_number
from skills.language.locale import Locale

_DEFAULT_NAME = re.compile(r"[^\W\d]+\d\d?")  # such as "Sheet1"
_DAYS_1900_TO_1904 = 1462


def xlsx_blocks(data: bytes, language: Locale) -> Iterator[Block]:
    from openpyxl import load_workbook

    for sheet in load_workbook(io.BytesIO(data), data_only=True, keep_links=False).worksheets:
        if sheet.sheet_state != "visible":
            continue
        sizes = {
            (area.min_row, area.min_col): (area.size["rows"], area.size["columns"])
            for area in sheet.merged_cells.ranges
        }
        # Not `iter_rows`: one stray cell in a far corner would make it create millions.
        stored: dict[tuple[int, int], Any] = sheet._cells
        cells = [
            Cell(_shown(cell.value, cell.number_format, language), *at, *sizes.get(at, (1, 1)))
            for at, cell in stored.items()
            if cell.value is not None and cell.data_type != "e"
        ]
        rows = {n for n, row in sheet.row_dimensions.items() if row.hidden or row.height == 0}
        columns = {
            n
            for group in sheet.column_dimensions.values()
            if group.hidden or group.width == 0
            for n in range(group.min or 0, (group.max or 0) + 1)
        }
        yield from _sheet(sheet.title, cells, rows, columns)


def xls_blocks(data: bytes, language: Locale) -> Iterator[Block]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )

    def shown(cell: Any) -> str:
        code = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or ""
        value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
        if cell.ctype == xlrd.XL_CELL_DATE and book.datemode and re.search("[dy]", code, re.I):
            value += _DAYS_1900_TO_1904
        return "" if cell.ctype == xlrd.XL_CELL_ERROR else _shown(value, code, language)

    for sheet in book.sheets():
        if sheet.visibility:
            continue
        sizes = {(a, c): (b - a, d - c) for a, b, c, d in sheet.merged_cells}
        cells = [
            Cell(shown(cell), row + 1, column, *sizes.get((row, column), (1, 1)))
            for row in range(sheet.nrows)
            for column, cell in enumerate(sheet.row(row))
            if cell.value != ""
        ]
        rows = {n + 1 for n, row in sheet.rowinfo_map.items() if row.hidden}
        columns = {
            n for n, column in sheet.colinfo_map.items() if column.hidden or not column.width
        }
        yield from _sheet(sheet.name, cells, rows, columns)


def ods_blocks(data: bytes, language: Locale) -> Iterator[Block]:
    """The file holds each cell's text as it was shown, so no number is formatted here."""
    from odfdo import Document

    document: Any = Document(io.BytesIO(data))
    hidden = "//style:style[style:table-properties/@table:display='false']/@style:name"
    hidden_styles = set(map(str, document.body.xpath(hidden)))
    for sheet in document.body.get_elements("table:table"):
        if sheet.style in hidden_styles:
            continue
        cells, rows, columns = [], set[int](), set[int]()
        for numbers, column in _repeated(sheet, ".//table:table-column", "columns"):
            if _is_hidden(column):
                columns.update(numbers)
        for numbers, row in _repeated(sheet, ".//table:table-row", "rows"):
            if _is_hidden(row):
                rows.update(numbers)
            for places, cell in _repeated(
                row, "table:table-cell|table:covered-table-cell", "columns"
            ):
                if text := _ods_text(cell):
                    size = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                    cells += [Cell(text, n, place, *size) for n in numbers for place in places]
        yield from _sheet(sheet.name, cells, rows, columns)


def _ods_text(cell: Any) -> str:
    is_error = cell.xpath("@*[local-name()='value-type' and .='error']")
    if is_error or cell.tag != "table:table-cell":
        return ""
    return " ".join(
        "".join(map(str, line.xpath(".//text()"))) if line.xpath("text:a") else line.inner_text
        for line in cell.get_elements("text:p")
    )


def _repeated(parent: Any, path: str, unit: str) -> Iterator[tuple[range, Any]]:
    """Each element with the rows or columns, from 1, for which it stands."""
    numbers = range(1)
    for element in parent.get_elements(path):
        numbers = range(numbers.stop, numbers.stop + _count(element, f"{unit}-repeated"))
        yield numbers, element


def _count(element: Any, name: str) -> int:
    return int(element.get_attribute(f"table:number-{name}") or 1)


def _is_hidden(element: Any) -> bool:
    return element.get_attribute("table:visibility") in ("collapse", "filter")


def _shown(value: object, code: str, language: Locale) -> str:
    if isinstance(value, date | time | timedelta):
        from openpyxl.utils.datetime import to_excel

        value = to_excel(value)  # type: ignore[no-untyped-call]
    if isinstance(value, bool):
        return language.say("external.true" if value else "external.false").plain
    if isinstance(value, int | float):
        return format_number(value, code, language)
    # Owners hide a cell with this format.
    return "" if code == ";;;" else str(value).replace("_x000D_", "")


def _sheet(name: str, cells: list[Cell], rows: set[int], columns: set[int]) -> Iterator[Block]:
    """`rows` and `columns` are the hidden ones."""
    last = max((cell.row for cell in cells), default=0)
    visible = {n: Location(n, name) for n in range(1, last + 1) if n not in rows}
    yield Heading(1, "" if _DEFAULT_NAME.fullmatch(name) else name, Location(0, name))
    yield table_of(cells, visible, columns)
