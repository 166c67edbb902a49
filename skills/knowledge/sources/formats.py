"""The file formats that the knowledge folder reads, and the reader for each suffix."""

from pathlib import Path
from tempfile import TemporaryDirectory

from skills.documents.csv import read_rows
from skills.documents.office import READERS, office_blocks
from skills.documents.text import DocumentError, read_text
from skills.knowledge.sources.documents import document_passages
from skills.knowledge.sources.sheets import sheet_passages
from skills.knowledge.types import Passage
from skills.language.locale import DEFAULT_LANGUAGE

MAX_MEGABYTES = 5
"""The limit for a file of text, and for the text in any other file."""

_SHEET_SUFFIXES = (".csv", ".tsv")
_TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".text")
_HTML_SUFFIXES = (".html", ".htm")
_SUFFIXES = (*READERS, *_SHEET_SUFFIXES, *_TEXT_SUFFIXES, *_HTML_SUFFIXES)


def read_passages(path: Path, source: str, language: str = DEFAULT_LANGUAGE) -> list[Passage]:
    """Return the passages of a file. `language` decides how a workbook's numbers are written.

    Raises `DocumentError`, which names the file as `source`, the line and the cause.
    """
    check_suffix(source)
    try:
        return _read(path, source, language)
    except DocumentError as error:
        raise DocumentError(f"{source}: {str(error).removeprefix(f'{path}: ')}") from None


def read_content(content: bytes, name: str, language: str) -> list[Passage]:
    """Like `read_passages`, for a file that is not in the folder yet. It must have some text."""
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, f"file{Path(name).suffix}")).write_bytes(content)
        if passages := read_passages(path, name, language):
            return passages
    raise DocumentError(f"{name}: has no text")


def check_suffix(source: str) -> None:
    """Raise `DocumentError` unless there is a reader for the file's format."""
    if Path(source).suffix.lower() not in _SUFFIXES:
        advice = "save it as .docx, .xlsx, .pdf, .html, .md, .txt or .csv"
        raise DocumentError(f"{source}: is not read; {advice}")


def _read(path: Path, source: str, language: str) -> list[Passage]:
    suffix = path.suffix.lower()
    if suffix in READERS:
        passages = document_passages(office_blocks(path, language), source)
        _check_size(sum(len(passage.text) for passage in passages))
        return passages
    try:
        _check_size(path.stat().st_size)
    except OSError as error:
        raise DocumentError(f"cannot be read: {error.strerror}") from None
    if suffix in _SHEET_SUFFIXES:
        return sheet_passages(read_rows(path), source)
    # Imported here, so that a start without changed files does not wait for the parsers.
    from skills.documents.html import html_blocks
    from skills.documents.markdown import markdown_blocks

    blocks_of = html_blocks if suffix in _HTML_SUFFIXES else markdown_blocks
    return document_passages(blocks_of(read_text(path)), source)


def _check_size(size: int) -> None:
    if size > MAX_MEGABYTES * 1_000_000:
        raise DocumentError(f"is larger than the limit of {MAX_MEGABYTES} MB of text; split it up")
