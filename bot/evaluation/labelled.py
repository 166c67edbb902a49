"""Reading labelled messages from JSON Lines or CSV."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from skills.core.message import MAX_TEXT_LENGTH
from skills.core.tables import TableError, read_rows, read_text
from skills.core.text import fold, storable

MOST_LABELS = 1000
_FIELDS = ("text", "label")


@dataclass(frozen=True, slots=True)
class Labelled:
    text: str
    label: str


def read_labelled(path: Path) -> list[Labelled]:
    """Raises `TableError` with the line and the cause."""
    content = read_text(path)
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json") or re.match(r"\s*\{", content)
    records = _json_records(path, content) if is_json else _csv_records(path)
    rows = [_labelled(f"{path}: line {line}", *values) for line, values in records]
    if not rows:
        raise TableError(f"{path}: holds no rows")
    # A label that is typed in two ways, such as "Büro" and "büro", is one label.
    spellings = {fold(row.label): row.label for row in reversed(rows)}
    if len(spellings) > MOST_LABELS:
        raise TableError(f"{path}: has over {MOST_LABELS:,} labels; are the columns swapped?")
    return [Labelled(row.text, spellings[fold(row.label)]) for row in rows]


def _json_records(path: Path, content: str) -> Iterator[tuple[int, list[object]]]:
    for line, source in enumerate(content.split("\n"), 1):
        if not source.strip():
            continue
        try:
            record = json.loads(source)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large")
            raise TableError(
                f"{path}: line {line}: not JSON ({cause}); each line must hold one whole object"
            ) from None
        if not isinstance(record, dict):
            raise TableError(f'{path}: line {line}: must be an object with "text" and "label"')
        fields = {fold(key.strip()): value for key, value in record.items()}
        yield line, [fields.get(name) for name in _FIELDS]


def _csv_records(path: Path) -> Iterator[tuple[int, list[object]]]:
    header: list[str] = []
    for row in read_rows(path):
        names = [fold(cell) for cell in row.cells]
        if set(_FIELDS) <= set(names):
            # What stands above the header is a title. Joined files repeat the header.
            if any(names.count(name) > 1 for name in _FIELDS):
                raise TableError(f'{path}: line {row.line}: "text" or "label" heads two columns')
            header = names
        elif header:
            if any(row.cells[len(header) :]):
                raise TableError(
                    f"{path}: line {row.line}: has more cells than the header;"
                    " put a text that holds the delimiter in double quotes"
                )
            cells = dict(zip(header, row.cells, strict=False))
            yield row.line, [cells.get(name) for name in _FIELDS]
    if not header:
        raise TableError(f'{path}: no line is a header with the columns "text" and "label"')


def _labelled(place: str, text: object, label: object) -> Labelled:
    values = []
    for name, value in zip(_FIELDS, (text, label), strict=True):
        if value is None or not str(value).strip():
            raise TableError(f'{place}: "{name}" is missing or empty')
        if type(value) not in (str, int):
            raise TableError(f'{place}: "{name}" must be text')
        values.append(storable(str(value).strip()))
    if len(values[0]) > MAX_TEXT_LENGTH:
        raise TableError(f'{place}: "text" is longer than {MAX_TEXT_LENGTH:,} characters')
    return Labelled(*values)
