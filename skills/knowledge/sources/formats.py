"""The file formats that the knowledge folder reads, and the reader for each suffix."""

from pathlib import Path

from skills.documents.csv import read_rows
from skills.documents.text import DocumentError, read_text
from skills.knowledge.sources.markdown import markdown_passages
from skills.knowledge.sources.sheets import sheet_passages
from skills.knowledge.types import Passage

MAX_MEGABYTES = 5

_SHEET_SUFFIXES = (".csv", ".tsv")
_TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".text")


def read_passages(path: Path, source: str) -> list[Passage]:
    """Return the passages of a file.

    Raises `DocumentError`, which names the file as `source`, the line and the cause.
    """
    try:
        return _read(path, source)
    except DocumentError as error:
        raise DocumentError(f"{source}: {str(error).removeprefix(f'{path}: ')}") from None


def _read(path: Path, source: str) -> list[Passage]:
    suffix = path.suffix.lower()
    if suffix not in _SHEET_SUFFIXES + _TEXT_SUFFIXES:
        raise DocumentError("is not read; save it as Markdown (.md), text (.txt) or CSV (.csv)")
    try:
        size = path.stat().st_size
    except OSError as error:
        raise DocumentError(f"cannot be read: {error.strerror}") from None
    if size > MAX_MEGABYTES * 1_000_000:
        raise DocumentError(f"is larger than the limit of {MAX_MEGABYTES} MB; split it up")
    if suffix in _SHEET_SUFFIXES:
        return sheet_passages(read_rows(path), source)
    return markdown_passages(read_text(path), source)
