"""Reads CSV as spreadsheets save it."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

MAX_MEGABYTES = 50

_SAMPLE_CHARACTERS = 100_000
_NO_DELIMITER = "\0"  # `decode` lets no such character through
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# UTF-32 first: its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "UTF-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "UTF-16"),
)
_BINARY = re.compile(r"[\x00-\x08]")
_SEP_LINE = re.compile(r'"?sep=([^\n"])"?[,;\t ]*(?=\n|\Z)', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^,;\t\n ])"[^"]*(?:""[^"]*)*"')


class DocumentError(Exception):
    """A file that is no readable table. The message is one line that says where and why."""


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    """The line of the file on which the row starts, from 1."""
    cells: tuple[str, ...]
    """Without surrounding white space. Rows may differ in length."""


def read_rows(path: Path) -> list[Row]:
    """Titles and headers included; empty rows, and empty columns at the right, left out."""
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


def read_text(path: Path) -> str:
    """In whichever encoding `decode` knows, with plain line ends."""
    try:
        return re.sub(r"\r\n?", "\n", decode(_read_bytes(path)))
    except DocumentError as error:
        raise DocumentError(f"{path}: {error}") from None


def decode(data: bytes) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252, without its byte order mark."""
    if data.startswith(_WORKBOOK_SIGNATURES):
        raise DocumentError("is a workbook or an archive, not text; save it as CSV")
    if encoding := _wide_encoding(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            raise DocumentError(f"is cut off or not {encoding}; save it as CSV in UTF-8") from None
    else:
        # Line by line, for an export that someone added to with another program.
        lines = data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
        text = "".join(_decode_line(line, number) for number, line in enumerate(lines, 1))
    if found := _BINARY.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise DocumentError(f"line {line}: binary data, not text; save it as CSV in UTF-8")
    # DOS programs end a file with Ctrl-Z.
    return text.replace("\ufeff", "").removesuffix("\x1a")


def _read_bytes(path: Path) -> bytes:
    limit = MAX_MEGABYTES * 1_000_000
    try:
        if path.is_dir():
            raise DocumentError("is a folder, not a CSV file")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise DocumentError(f"cannot be read: {error.strerror}") from None
    if len(data) > limit:
        raise DocumentError(f"is larger than the limit of {MAX_MEGABYTES} MB")
    return data


def _wide_encoding(data: bytes) -> str | None:
    for marks, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(marks):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of most Latin letters.
    start = data[:200]
    for zeros, letters, encoding in ((1, 0, "UTF-16-LE"), (0, 1, "UTF-16-BE")):
        if start[zeros::2].count(0) > len(start) / 4 and 0 not in start[letters::2]:
            return encoding
    return None


def _decode_line(line: bytes, number: int) -> str:
    for encoding in ("utf-8", "cp1252"):
        try:
            return line.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise DocumentError(
        f"line {number}: binary data or an unknown encoding; save it as CSV in UTF-8"
    )


def _delimiter(text: str) -> str:
    """`csv.Sniffer` always finds one, even a letter in a plain list of names."""
    unquoted = _QUOTED_CELL.sub("_", text[:_SAMPLE_CHARACTERS])
    lines = [line for line in unquoted.split("\n") if line.strip(",;\t ")]
    # A tie goes to the earlier one, which is the less likely to be part of a cell.
    candidates = [mark for mark in "\t;," if _separates(mark, lines)]
    return max(candidates, key=lambda mark: _regularity(mark, lines), default=_NO_DELIMITER)


def _separates(mark: str, lines: Sequence[str]) -> bool:
    marked = [line for line in lines if mark in line]
    if not marked:
        return False
    if mark != "\t" and all(line.count(mark) == line.count(f"{mark} ") for line in marked):
        # Punctuation, as in "Kaiser, Anna", unless not even the first line does without it.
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
