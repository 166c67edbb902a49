"""Reads a text file in any of the encodings in which editors and spreadsheets save it."""

import codecs
import re
from contextlib import suppress
from itertools import starmap
from pathlib import Path

MAX_MEGABYTES = 50

_NARROW = ["utf_8", "cp1252"]
# Almost any bytes are valid UTF-16, so it is tried only with a zero byte or its mark.
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BINARY = re.compile(r"[\x00-\x08]")


class DocumentError(Exception):
    """A file that cannot be read. The message is one line that says where and why."""


def read_text(path: Path) -> str:
    """The file's text, with LF line ends. Raises `DocumentError`."""
    try:
        return re.sub(r"\r\n?", "\n", decode(read_bytes(path)))
    except DocumentError as error:
        raise DocumentError(f"{path}: {error}") from None


def decode(data: bytes) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252, without its byte order mark."""
    # Imported here, so that a start without files to read does not wait for it.
    from charset_normalizer import from_bytes

    if data.startswith(_WORKBOOK_SIGNATURES):
        raise DocumentError("is a workbook or an archive, not text; save it as CSV")
    # The default threshold rejects short German files, and 1 those with a few control characters.
    is_wide = b"\0" in data or data.startswith(_UTF16_MARKS)
    matches = from_bytes(data, cp_isolation=_NARROW + _WIDE * is_wide, threshold=2)
    # Not `best()`: it takes UTF-8 price lists for Windows-1252, and short name lists for UTF-16.
    match = min(
        matches, key=lambda m: (m.encoding != "utf_8", m.encoding != "cp1252"), default=None
    )
    if match is None and data.startswith(_UTF16_MARKS):
        raise DocumentError("is cut off or not UTF-16; save it as CSV in UTF-8")
    if match is None or match.encoding == "cp1252":
        text = "".join(starmap(_line, enumerate(data.splitlines(keepends=True), 1)))
    else:
        text = str(match)
    if found := _BINARY.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise DocumentError(f"line {line}: binary data, not text; save it as CSV in UTF-8")
    # DOS programs end a file with Ctrl-Z.
    return text.replace("\ufeff", "").removesuffix("\x1a")


def _line(number: int, line: bytes) -> str:
    """A line that a Windows program appends to a UTF-8 file must not garble the others."""
    for encoding in _NARROW:
        with suppress(UnicodeDecodeError):
            return line.decode(encoding)
    raise DocumentError(
        f"line {number}: binary data or an unknown encoding; save it as CSV in UTF-8"
    )


def read_bytes(path: Path) -> bytes:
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
