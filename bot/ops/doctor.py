"""`gemerkt doctor`: one line for each part, and how to mend each fault."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path

from bot import logs
from bot.config import loader as config_loader
from bot.config.loader import Config
from bot.errors import SetupError
from bot.ops.checks.encoder import check_encoder
from bot.ops.checks.result import NETWORK_SECONDS, CheckResult, fault, off, warning
from bot.ops.checks.storage import check_config, check_database, check_folder
from bot.ops.data_folder import MATRIX_FOLDER

CHECK_SECONDS = 45.0

_Check = Callable[[], CheckResult | Sequence[CheckResult]]
_NOT_CONFIGURED = off("not configured")


def examine(config_flag: Path | None, data_flag: Path | None) -> bool:
    """Prints each finding as it comes. Returns whether all is well."""
    logs.configure([], level=logging.CRITICAL + 1)
    healthy = True
    for name, finding in _findings(config_flag, config_loader.data_folder(data_flag, os.environ)):
        print(f"{finding.verdict:<6}{name:<10}{' '.join(finding.text.splitlines())}", flush=True)
        healthy &= not finding.is_fault
    return healthy


def _findings(config_flag: Path | None, data: Path) -> Iterator[tuple[str, CheckResult]]:
    checks: dict[str, _Check] = {
        "data": partial(check_folder, data),
        "database": partial(check_database, data),
    }
    secrets = []
    try:
        loaded = config_loader.load(config_flag, data, os.environ)
    except SetupError as error:
        yield "config", fault(f"{error} (mend it, or run `gemerkt setup`, to get all checks)")
    else:
        file, secrets = (
            config_loader.config_file(config_flag, os.environ),
            loaded.settings.secrets(),
        )
        checks = {
            "config": partial(check_config, file, loaded.settings),
            **checks,
            "telegram": partial(_telegram, loaded),
            "matrix": partial(_matrix, loaded),
            "model": partial(_model, loaded),
            "encoder": partial(check_encoder, loaded.settings.learning.encoder),
            "skills": partial(_skills, loaded),
        }
    redact = logs.redactor(secrets)
    for name, check in checks.items():
        found = _within_time(check)
        for finding in [found] if isinstance(found, CheckResult) else found:
            yield name, replace(finding, text=redact(finding.text))


def _within_time(check: _Check) -> CheckResult | Sequence[CheckResult]:
    """In a thread that can be left behind: a plug-in's import or a dead mount may never return."""
    outcome: Future[CheckResult | Sequence[CheckResult]] = Future()

    def run() -> None:
        try:
            outcome.set_result(check())
        except SetupError as error:
            outcome.set_result(fault(str(error)))
        except Exception as error:
            outcome.set_result(fault(f"could not be checked ({type(error).__name__}: {error})"))

    threading.Thread(target=run, daemon=True).start()
    try:
        return outcome.result(CHECK_SECONDS)
    except TimeoutError:
        return fault(f"no result within {CHECK_SECONDS:g} s; find out what it is waiting for")


# Each library takes about a second to import, so only a configured part gets its own.


def _telegram(loaded: Config) -> CheckResult:
    if not loaded.settings.telegram:
        return _NOT_CONFIGURED
    from bot.ops.checks.telegram import check_telegram

    return asyncio.run(check_telegram(loaded.settings.telegram))


def _matrix(loaded: Config) -> CheckResult:
    settings, folder = loaded.settings.matrix, loaded.data / MATRIX_FOLDER
    if not settings:
        return _NOT_CONFIGURED
    from bot.channels.matrix.identity import identity_fault
    from bot.ops.checks.matrix import check_matrix

    finding = asyncio.run(check_matrix(settings, folder))
    if finding.is_fault:
        return finding
    try:
        cause = asyncio.run(asyncio.wait_for(identity_fault(settings, folder), NETWORK_SECONDS))
    except TimeoutError:
        return warning("the homeserver did not say whether the bot is cross-signed; check again")
    return fault(cause) if cause else finding


def _model(loaded: Config) -> CheckResult:
    if not loaded.settings.llm:
        return _NOT_CONFIGURED
    from bot.ops.checks.model import check_model

    return asyncio.run(check_model(loaded.settings.llm))


def _skills(loaded: Config) -> Sequence[CheckResult]:
    settings = loaded.settings
    plug_ins = settings.plugins.folder or settings.plugins.entry_points
    if not (plug_ins or settings.http or settings.mcp or settings.learning.names_file):
        return [off("none of your own")]
    from bot.ops.checks.skills import check_skills

    return asyncio.run(check_skills(loaded))
