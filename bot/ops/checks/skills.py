"""Checks the operator's skills, workflows and files by loading them on a scratch database."""

import tempfile
from dataclasses import replace
from pathlib import Path

from bot.app import open_app
from bot.config.loader import Config
from bot.ops.checks.result import CheckResult, fault, ok
from bot.people.access import Access


async def check_skills(config: Config) -> list[CheckResult]:
    settings = config.settings.model_copy(update={"llm": None})
    with tempfile.TemporaryDirectory(prefix="gemerkt-") as scratch:
        trial = replace(config, settings=settings, data=Path(scratch))
        async with open_app(trial, Access([], [])) as app:
            if app.folder:
                await app.folder.settled()
            problems = app.services.problems()
    faults = [fault(f"{problem}; mend or remove it") for problem in problems]
    return faults or [ok("all that the config names is loaded")]
