"""`gemerkt eval`, from its flags to its summary."""

import json
import os
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from bot.encoder.starting import start
from bot.errors import SetupError
from bot.evaluation.labelled import Labelled, read_labelled
from bot.evaluation.results import PLOT_FORMATS, Scored, plot, summary
from bot.evaluation.simulation import Sender, replay, scratch_app, skills_for
from bot.settings import LearningSettings
from learning.similarity.learner import NO_ENCODER
from skills.core.tables import TableError


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    file: Path
    corrects: float
    skip: int
    limit: int | None
    seed: int
    trace: Path | None
    plot: Path | None


async def evaluate(learning: LearningSettings, options: Options) -> None:
    rows = _selected(options)
    _check_outputs(options)
    skills = skills_for(row.label for row in rows)
    scored: list[Scored] = []
    async with scratch_app(learning, skills) as app:
        encoder = learning.encoder if await start(app.learner, learning.encoder) else NO_ENCODER
        pairs = ((row.text, row.label) for row in rows)
        sender = Sender(app, skills)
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
    if talk := sum(not sender.can_teach(row.text) for row in rows):
        print(f"\nCommands or small talk, which count as not handled: {talk:,} of the rows")
    if options.plot:
        plot(options.plot, {options.file.name: {"Gemerkt": [scored]}}, learning.error_budget)


def _selected(options: Options) -> list[Labelled]:
    try:
        rows = read_labelled(options.file)
    except TableError as error:
        raise SetupError(str(error)) from None
    if options.skip >= len(rows):
        raise SetupError(f"--skip {options.skip}: {options.file} has only {len(rows):,} rows")
    return rows[options.skip :][: options.limit]


def _check_outputs(options: Options) -> None:
    """Before the replay, which may take minutes."""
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
