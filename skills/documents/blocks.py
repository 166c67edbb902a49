"""What every reader makes of a document: headings, paragraphs and tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Location(NamedTuple):
    """Where a person finds something in a file. A Word file or a web page has none of these."""

    line: int = 0
    """The line of a text, or the row of a sheet."""
    sheet: str = ""
    page: int = 0


class Line(NamedTuple):
    text: str
    location: Location
    is_wrapped: bool = False
    """Whether it goes on from the line before, which was only too long."""


class TableRow(NamedTuple):
    cells: tuple[str, ...]
    """All empty in a row that sets two parts of a table apart."""
    location: Location


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    text: str
    location: Location


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A paragraph, or a whole list."""

    lines: Sequence[Line]
    is_bold: bool = False
    is_list: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    rows: Sequence[TableRow]
    has_header: bool = False
    """Whether the file marks the first row, and no other, as the header."""


Block = Heading | Paragraph | Table


class Cell(NamedTuple):
    """A cell with its position, from 0, and the rows and columns that are merged into it."""

    text: str
    row: int
    column: int
    height: int = 1
    width: int = 1


def section_row(name: str, location: Location) -> TableRow:
    """A row that names the rows below it. The colon tells it from an item without values."""
    return TableRow((f"{name.removesuffix(':')}:",), location)


def table_of(
    cells: Iterable[Cell], rows: dict[int, Location], hidden_columns: Iterable[int] = ()
) -> Table:
    """Lay out the cells in the given rows, and repeat a merged cell wherever it holds."""
    hidden = set(hidden_columns)
    filled = [cell for cell in cells if cell.text.strip()]
    columns = sorted({cell.column for cell in filled} - hidden)
    places = {column: n for n, column in enumerate(columns)}
    grid: dict[int, dict[int, Cell]] = {row: {} for row in rows}
    end = max(rows, default=0) + 1
    for cell in filled:
        for row in range(cell.row, min(cell.row + cell.height, end)):
            if row in grid and cell.column in places:
                grid[row][places[cell.column]] = cell
    laid_out, shown = [], set[Cell]()
    for row, own in grid.items():
        if own and shown.issuperset(own.values()):
            continue
        shown.update(own.values())
        texts = [""] * len(columns) if own else []
        for place, cell in own.items():
            # A wide title or name is said once; a wide header or price holds for each column.
            width = cell.width if place and len(own) > 1 else 1
            for n, column in enumerate(columns[place : place + width], place):
                if column < cell.column + width:
                    texts[n] = " ".join(cell.text.split())
        laid_out.append(TableRow(tuple(texts), rows[row]))
    return Table(laid_out)
