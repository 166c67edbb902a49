"""Finds columns in a PDF's lines: tables without rules, and text that is set side by side."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import takewhile
from statistics import median
from typing import NamedTuple, Self, cast

from skills.documents.blocks import Location, Table, TableRow, section_row
from skills.language.vocabulary import word_list
from skills.language.words import fold

Span = tuple[float, float]

_FIGURE = re.compile(r"(?:\D{1,4} ?)?\d[\d.,:–\- ]*\D{0,6}")
PRICE = re.compile(r"\d[.,](?:\d\d(?![\d.])|[-–])|[€$£]")
_PROSE = 24
"""Columns whose lines typically have this many characters hold running text."""
_FEWEST_COLUMN_LINES = 3


class Chunk(NamedTuple):
    """Words with no wide gap between them."""

    text: str
    left: float
    right: float
    is_bold: bool


@dataclass(frozen=True, slots=True)
class PrintedLine:
    chunks: tuple[Chunk, ...]
    page: int
    top: float
    size: float
    is_in_margin: bool

    @property
    def text(self) -> str:
        return " ".join(chunk.text for chunk in self.chunks)

    @property
    def width(self) -> float:
        return self.chunks[-1].right - self.chunks[0].left

    @property
    def is_bold(self) -> bool:
        return all(chunk.is_bold for chunk in self.chunks)

    @property
    def is_figure(self) -> bool:
        return bool(_FIGURE.fullmatch(self.text))

    def is_right_below(self, above: Self, within: float = 1.55) -> bool:
        return self.page == above.page and 0 < self.top - above.top < above.size * within

    def heads(self, row: Self) -> bool:
        return len(self.chunks) > 1 and len(row.chunks) > 1 and row.is_right_below(self, 2.2)


@dataclass(frozen=True, slots=True)
class Grid:
    """A table with the places of its columns."""

    table: Table
    columns: Sequence[Span]
    first: PrintedLine

    @property
    def top(self) -> float:
        return self.first.top

    @property
    def size(self) -> float:
        return self.first.size

    @property
    def text(self) -> str:
        return "".join(cell for row in self.table.rows for cell in row.cells)

    @property
    def has_header(self) -> bool:
        cells = self.table.rows[0].cells
        if any(PRICE.search(cell) and _FIGURE.fullmatch(cell) for cell in cells):
            return False
        return self.first.is_bold or not any(map(str.isdigit, "".join(cells)))

    def is_continued_by(self, other: Self) -> bool:
        ours, theirs = self.table.rows[0].cells, other.table.rows[0].cells
        is_aligned = len(self.columns) == len(other.columns) and all(
            map(_overlap, self.columns, other.columns)
        )
        return ours == theirs or (is_aligned and len(ours) == len(theirs) and not other.has_header)

    def header_only(self) -> Self:
        return replace(self, table=Table(self.table.rows[:1]))

    def joined(self, other: Self, section: str = "") -> Self:
        ours, theirs = self.table.rows, other.table.rows
        pairs = zip(ours, theirs, strict=False)
        repeated = len(list(takewhile(lambda pair: pair[0].cells == pair[1].cells, pairs)))
        named = [section_row(section, theirs[0].location)] * bool(section)
        return replace(self, table=Table([*ours, *named, *theirs[repeated:]]))


def joined_lines(texts: Sequence[str]) -> str:
    """Join wrapped lines, and the halves of a word that was divided between two."""

    def join(text: str, more: str) -> str:
        if not re.search(r"[^\W\d][-\xad]$", text) or fold(more.split()[0]) in word_list(
            "function_words"
        ):
            return f"{text} {more}"
        return (text[:-1] if more[0].islower() else text) + more

    return reduce(join, texts) if texts else ""


def with_names_joined(page: Sequence[PrintedLine | Grid]) -> list[PrintedLine | Grid]:
    """Join the start of a wrapped name to its row, if the row's values stand lower than it."""
    joined: list[PrintedLine | Grid] = []
    for item in page:
        above, line = [None, None, *joined[-2:]][-2:]
        if (
            isinstance(line, PrintedLine)
            and isinstance(item, PrintedLine)
            and _starts_row(above, line, item)
        ):
            start = line.chunks[0]
            rest = [chunk.text for chunk in item.chunks if chunk.left < start.right]
            name = start._replace(text=joined_lines([start.text, *rest]))
            joined[-1] = replace(item, chunks=(name, *item.chunks[len(rest) :]))
        else:
            joined.append(item)
    return joined


def _starts_row(above: PrintedLine | Grid | None, line: PrintedLine, row: PrintedLine) -> bool:
    start, first, last = line.chunks[0], row.chunks[0], row.chunks[-1]
    is_alike = line.size == row.size and start.right < last.left and start.is_bold <= first.is_bold
    if (
        len(line.chunks) > 1
        or not is_alike
        or not row.is_right_below(line, 1.4)
        or start.text[-1] in ".:!?"
    ):
        return False
    if row.is_right_below(line, 0.9):
        return True
    is_apart = above is None or not 0 < line.top - above.top < (row.top - line.top) * 1.15
    return (
        is_apart
        and len(start.text) >= _PROSE
        and abs(start.left - first.left) < 1
        and len(row.chunks) > 1
        and not PRICE.search(start.text)
    )


def unruled_table(items: Sequence[PrintedLine | Grid], start: int) -> tuple[Grid, int]:
    """Return the table whose first row is at `start`, and the index of the item after it."""
    first = items[start]
    assert isinstance(first, PrintedLine)
    rows, last = [[first]], first
    columns = _columns(first.chunks)
    for line in items[start + 1 :]:
        if isinstance(line, Grid) or not line.is_right_below(last, 4):
            break
        merged = _columns([*(Chunk("", *span, False) for span in columns), *line.chunks])
        is_aligned = len(merged) >= max(len(columns), len(line.chunks))
        is_header = line.is_bold and not last.is_bold and not PRICE.search(line.text)
        if _wraps(line, last, rows[-1][0]):
            rows[-1].append(line)
        elif len(line.chunks) == 1 or (len(rows) > 1 and (is_header or not is_aligned)):
            break
        else:
            rows.append([line])
            columns = merged
        last = line
    # A header may be wider than its column, so the rows below it say where the columns are.
    below = _columns(chunk for row in rows[1:] for chunk in row[0].chunks)
    columns = max(columns, below, key=len)
    if len(columns) < max(len(row[0].chunks) for row in rows):
        columns = max((_columns(row[0].chunks) for row in rows), key=len)
    table = Table([_row(row, columns) for row in rows])
    return Grid(table, columns, first), start + sum(map(len, rows))


def _wraps(line: PrintedLine, last: PrintedLine, row: PrintedLine) -> bool:
    """Whether the line holds more of the cells of `row`, and is no row or section of its own."""
    if not line.is_right_below(last) or len(line.chunks) >= len(row.chunks):
        return False
    first, name = line.chunks[0], row.chunks[0]
    if any(PRICE.search(chunk.text) for chunk in line.chunks) and len(line.chunks) > 1:
        return False
    if first.left > name.right or line.is_right_below(last, 0.9):
        return True
    if line.size > row.size or first.is_bold > name.is_bold:
        return False
    if line.size < row.size or first.is_bold < name.is_bold:
        return True
    room = row.chunks[1].left - last.chunks[0].right
    is_full = room < (len(first.text.split()[0]) + 4) * line.size / 2
    is_open = first.text[0].islower() or first.text[0] == "(" or last.chunks[0].text[-1] in ",-/"
    return first.right < row.chunks[1].left and (is_full or is_open)


def _row(lines: Sequence[PrintedLine], columns: Sequence[Span]) -> TableRow:
    cells: list[list[str]] = [[] for _ in columns]
    for line in lines:
        for text, left, right, _ in line.chunks:
            shared = [min(right, end) - max(left, start) for start, end in columns]
            cells[shared.index(max(shared))].append(text)
    return TableRow(tuple(map(joined_lines, cells)), Location(page=lines[0].page))


def _overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def _columns(chunks: Iterable[Chunk]) -> list[Span]:
    columns: list[Span] = []
    for left, right in sorted((chunk.left, chunk.right) for chunk in chunks):
        if columns and left < columns[-1][1]:
            columns[-1] = (columns[-1][0], max(right, columns[-1][1]))
        else:
            columns.append((left, right))
    return columns


def by_columns(page: Sequence[PrintedLine | Grid]) -> Iterator[PrintedLine | Grid]:
    """Put a page into reading order. Of two texts or lists side by side, the left is first."""
    at = 0
    while at < len(page):
        sides = _sides(page[at:])
        if sides:
            left, right, count = sides
            yield from by_columns(left)
            yield from by_columns(right)
        else:
            count = 1
            yield page[at]
        at += count


def _sides(
    items: Sequence[PrintedLine | Grid],
) -> tuple[list[PrintedLine], list[PrintedLine], int] | None:
    """Split the leading lines at a gutter, if there is one. Also returns how many they are."""
    lines = cast(list[PrintedLine], list(takewhile(lambda i: isinstance(i, PrintedLine), items)))
    if not lines or len(lines[0].chunks) < 2:
        return None
    for chunk in lines[0].chunks[1:]:
        gutter = chunk.left - lines[0].size / 2
        run = list(takewhile(lambda line: not _crosses(line, gutter), lines))  # noqa: B023
        left, right = _side(run, 0, gutter), _side(run, gutter, float("inf"))
        if min(len(left), len(right)) >= _FEWEST_COLUMN_LINES and (
            (_is_price_list(left) and _is_price_list(right))
            or (_is_prose(left) and not _is_price_list(left) and _is_prose(right) and _flows(right))
        ):
            return left, right, len(run)
    return None


def _crosses(line: PrintedLine, x: float) -> bool:
    return any(chunk.left < x < chunk.right for chunk in line.chunks)


def _side(lines: Sequence[PrintedLine], start: float, end: float) -> list[PrintedLine]:
    parts = ((line, tuple(c for c in line.chunks if start <= c.left < end)) for line in lines)
    return [replace(line, chunks=chunks) for line, chunks in parts if chunks]


def _is_prose(lines: Sequence[PrintedLine]) -> bool:
    return median(len(line.chunks[0].text) for line in lines) >= _PROSE


def _flows(lines: Sequence[PrintedLine]) -> bool:
    """Whether sentences run on from line to line, as they do not in a column of remarks."""
    ends = sum(bool(re.search(r"[^\W\d]{3}[.!?](?: |$)", line.text)) for line in lines)
    is_priced = sum(len(line.chunks) > 1 and line.chunks[-1].text[0].isdigit() for line in lines)
    return 0 < ends < len(lines) and is_priced < len(lines) / 2


def _is_price_list(lines: Sequence[PrintedLine]) -> bool:
    """Whether most lines have a name, and a price at their end."""
    rows = [line.chunks for line in lines if len(line.chunks) > 1]
    priced = sum(
        bool(PRICE.search(row[-1].text))
        and not any(map(str.isdigit, row[0].text[:4]))
        and sum(map(str.isalpha, row[0].text)) > 2
        for row in rows
    )
    names = {row[0].text for row in rows}
    return priced >= max(2, len(lines) / 3) and len(names) > len(rows) * 0.8
