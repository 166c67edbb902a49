"""Reads labelled messages from JSON Lines."""

import json
from dataclasses import dataclass
from itertools import islice
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    label: str


def read_rows(path: Path, skip: int, limit: int | None) -> list[Row]:
    with path.open(encoding="utf-8-sig") as file:
        lines = ((number, line) for number, line in enumerate(file, start=1) if line.strip())
        selected = islice(lines, skip, None if limit is None else skip + limit)
        return [_row(number, line) for number, line in selected]


def _row(number: int, line: str) -> Row:
    try:
        fields = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {number} is not JSON: {error.msg}") from error
    match fields:
        case {"text": str(text), "label": str(label)}:
            return Row(text, label)
    raise ValueError(f'line {number} needs "text" and "label", both as strings')
