"""Reads the rows of a CSV file, whether commas, semicolons or tabs separate its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from skills.documents.text import DocumentError, read_text

_SAMPLE_CHARACTERS = 100_000
_NO_DELIMITER = "\0"  # `read_text` rejects a file that holds it
_SEP_LINE = re.compile(r'"?sep=([^\n"])"?[,;\t ]*(?=\n|\Z)', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^,;\t\n ])"[^"]*(?:""[^"]*)*"')


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a table."""

    line: int
    """The line of the file on which the row starts, from 1."""
    cells: tuple[str, ...]
    """Without surrounding white space. Rows may differ in length."""


def read_rows(path: Path) -> list[Row]:
    """All rows, titles and headers included, without empty rows and trailing empty columns."""
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    try:
        if declared := _SEP_LINE.match(text):
            rows = list(_rows(text[declared.end() :], declared[1]))
        else:
            rows = list(_rows(text, _delimiter(text)))
    except DocumentError as error:
        raise DocumentError(f"{path}: {error}") from None
    width = max((n for row in rows for n, cell in enumerate(row.cells, 1) if cell), default=0)
    return [Row(row.line, row.cells[:width]) for row in rows]


def _delimiter(text: str) -> str:
    """The character between cells, or `_NO_DELIMITER` for a file of one column."""
    # Not `csv.Sniffer`: it always finds one, even a letter in a plain list of names.
    unquoted = _QUOTED_CELL.sub("_", text[:_SAMPLE_CHARACTERS])
    lines = [line for line in unquoted.split("\n") if line.strip(",;\t ")]
    # A tie goes to the earlier one, which is the less likely to be part of a cell.
    candidates = [mark for mark in "\t;," if _separates(mark, lines)]
    return max(candidates, key=lambda mark: _regularity(mark, lines), default=_NO_DELIMITER)


def _separates(mark: str, lines: Sequence[str]) -> bool:
    """Whether the character separates cells in these lines, rather than being punctuation."""
    marked = [line for line in lines if mark in line]
    if not marked:
        return False
    if mark != "\t" and all(line.count(mark) == line.count(f"{mark} ") for line in marked):
        # Punctuation, as in "Kaiser, Anna", unless every line has it.
        return len(marked) == len(lines)
    return mark in lines[0] or len(marked) > len(lines) / 2


def _regularity(mark: str, lines: Sequence[str]) -> tuple[int, int]:
    """How many lines it splits, and how many of them into the same number of cells."""
    widths = Counter(line.count(mark) for line in lines if mark in line)
    return widths.total(), max(widths.values())


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    # Strict, or a quote left open would swallow the rows after it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            row = Row(line, tuple(cell.strip() for cell in cells))
            if any(row.cells):
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"an open quote, or a cell of over {csv.field_size_limit():,} characters"
        else:
            cause = 'a quote is not closed at the end of its cell; inside a cell, write it as ""'
        raise DocumentError(f"line {line}: {cause}") from None
