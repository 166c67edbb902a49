"""The operator's skills, workflows and files, loaded as at a start, on a scratch database."""

import tempfile
from dataclasses import replace
from pathlib import Path

from bot.access import Access
from bot.app import open_app
from bot.config import Config
from bot.operating.checks.finding import Finding, fault, ok


async def check_skills(config: Config) -> list[Finding]:
    settings = config.settings.model_copy(update={"llm": None})
    with tempfile.TemporaryDirectory(prefix="gemerkt-") as scratch:
        trial = replace(config, settings=settings, data=Path(scratch))
        async with open_app(trial, Access([], [])) as app:
            if app.folder:
                await app.folder.settled()
            problems = app.services.problems()
    faults = [fault(f"{problem}; mend or remove it") for problem in problems]
    return faults or [ok("all that the config names is loaded")]
