"""`gemerkt eval`: reads a file of labelled messages, replays it, and prints the summary."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from bot.cli.eval_replay import (
    PLOT_FORMATS,
    Scored,
    SimulatedSender,
    plot,
    replay,
    scratch_app,
    skills_for,
    summary,
)
from bot.config.schema import LearningSettings
from bot.encoder.loader import start
from bot.errors import SetupError
from learning.similarity.learner import NO_ENCODER
from skills.core.message import MAX_TEXT_LENGTH
from skills.documents.csv import read_rows
from skills.documents.text import DocumentError, read_text
from skills.language.words import fold, storable

MOST_LABELS = 1000
_FIELDS = ("text", "label")


@dataclass(frozen=True, slots=True)
class LabelledMessage:
    """A message, and the label of the skill that it should reach."""

    text: str
    label: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """The command-line options of `gemerkt eval`."""

    file: Path
    corrects: float
    skip: int
    limit: int | None
    seed: int
    trace: Path | None
    plot: Path | None


async def evaluate(learning: LearningSettings, options: Options) -> None:
    rows = _selected_rows(options)
    _check_outputs(options)
    skills = skills_for(row.label for row in rows)
    scored: list[Scored] = []
    async with scratch_app(learning, skills) as app:
        encoder = learning.encoder if await start(app.learner, learning.encoder) else NO_ENCODER
        pairs = ((row.text, row.label) for row in rows)
        sender = SimulatedSender(app, skills)
        with ExitStack() as stack:
            trace = stack.enter_context(_for_writing(options.trace)) if options.trace else None
            bar = stack.enter_context(tqdm(total=len(rows), unit="row", mininterval=1))
            async for attempt in replay(sender, pairs, options.corrects, options.seed):
                scored.append((attempt, rows[len(scored)].label))
                bar.update()
                if trace:
                    print(json.dumps(asdict(attempt)), file=trace)
    print(f"{len(rows):,} rows, {len(skills):,} labels, error budget {learning.error_budget:.1%}")
    print(f"encoder: {encoder}\n\n{summary(scored)}")
    if unteachable := sum(not sender.can_teach(row.text) for row in rows):
        print(f"\nCommands or small talk, which count as not handled: {unteachable:,} of the rows")
    if options.plot:
        plot(options.plot, {options.file.name: {"Gemerkt": [scored]}}, learning.error_budget)


def _selected_rows(options: Options) -> list[LabelledMessage]:
    try:
        rows = read_labelled(options.file)
    except DocumentError as error:
        raise SetupError(str(error)) from None
    if options.skip >= len(rows):
        raise SetupError(f"--skip {options.skip}: {options.file} has only {len(rows):,} rows")
    return rows[options.skip :][: options.limit]


def _check_outputs(options: Options) -> None:
    """Refuse unusable output paths now, since the replay may take minutes."""
    if options.plot and options.plot.suffix.lower() not in PLOT_FORMATS:
        raise SetupError(f"--plot {options.plot}: must end in {', '.join(PLOT_FORMATS)}")
    paths = [path for path in (options.file, options.trace, options.plot) if path]
    for number, path in enumerate(paths[1:], 1):
        if any(path.resolve() == earlier.resolve() for earlier in paths[:number]):
            raise SetupError(f"{path}: is the input or the other output, and would be overwritten")
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise SetupError(f"{path}: cannot be written")


def _for_writing(path: Path) -> TextIO:
    try:
        return path.open("w", encoding="utf-8")
    except OSError as error:
        raise SetupError(f"{path}: cannot be written: {error.strerror}") from None


def read_labelled(path: Path) -> list[LabelledMessage]:
    """Read a JSON Lines or CSV file. Raises `DocumentError` with the line and the cause."""
    content = read_text(path)
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json") or re.match(r"\s*\{", content)
    records = _json_records(path, content) if is_json else _csv_records(path)
    rows = [_labelled(f"{path}: line {line}", *values) for line, values in records]
    if not rows:
        raise DocumentError(f"{path}: holds no rows")
    # A label that is typed in two ways, such as "Büro" and "büro", is one label.
    spellings = {fold(row.label): row.label for row in reversed(rows)}
    if len(spellings) > MOST_LABELS:
        raise DocumentError(f"{path}: has over {MOST_LABELS:,} labels; are the columns swapped?")
    return [LabelledMessage(row.text, spellings[fold(row.label)]) for row in rows]


def _json_records(path: Path, content: str) -> Iterator[tuple[int, list[object]]]:
    for line, source in enumerate(content.split("\n"), 1):
        if not source.strip():
            continue
        try:
            record = json.loads(source)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large")
            raise DocumentError(
                f"{path}: line {line}: not JSON ({cause}); each line must hold one whole object"
            ) from None
        if not isinstance(record, dict):
            raise DocumentError(f'{path}: line {line}: must be an object with "text" and "label"')
        fields = {fold(key.strip()): value for key, value in record.items()}
        yield line, [fields.get(name) for name in _FIELDS]


def _csv_records(path: Path) -> Iterator[tuple[int, list[object]]]:
    header: list[str] = []
    for row in read_rows(path):
        names = [fold(cell) for cell in row.cells]
        if set(_FIELDS) <= set(names):
            # What stands above the header is a title. Joined files repeat the header.
            if any(names.count(name) > 1 for name in _FIELDS):
                raise DocumentError(f'{path}: line {row.line}: "text" or "label" heads two columns')
            header = names
        elif header:
            if any(row.cells[len(header) :]):
                raise DocumentError(
                    f"{path}: line {row.line}: has more cells than the header;"
                    " put a text that holds the delimiter in double quotes"
                )
            cells = dict(zip(header, row.cells, strict=False))
            yield row.line, [cells.get(name) for name in _FIELDS]
    if not header:
        raise DocumentError(f'{path}: no line is a header with the columns "text" and "label"')


def _labelled(place: str, text: object, label: object) -> LabelledMessage:
    values = []
    for name, value in zip(_FIELDS, (text, label), strict=True):
        if value is None or not str(value).strip():
            raise DocumentError(f'{place}: "{name}" is missing or empty')
        if type(value) not in (str, int):
            raise DocumentError(f'{place}: "{name}" must be text')
        values.append(storable(str(value).strip()))
    if len(values[0]) > MAX_TEXT_LENGTH:
        raise DocumentError(f'{place}: "text" is longer than {MAX_TEXT_LENGTH:,} characters')
    return LabelledMessage(*values)
