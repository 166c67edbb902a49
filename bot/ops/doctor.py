"""`gemerkt doctor`: checks each part, and prints one line for it with the fix for any fault."""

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
from bot.ops.checks.speech import check_speech
from bot.ops.checks.storage import check_config, check_database, check_folder
from bot.ops.data_folder import MATRIX_FOLDER

CHECK_SECONDS = 45.0

_Check = Callable[[], CheckResult | Sequence[CheckResult]]
_NOT_CONFIGURED = off("not configured")


def examine(config_flag: Path | None, data_flag: Path | None) -> bool:
    """Run the checks and print each result as it comes. Return whether none is a fault."""
    logs.configure([], level=logging.CRITICAL + 1)
    healthy = True
    for name, result in _results(config_flag, config_loader.data_folder(data_flag, os.environ)):
        print(f"{result.verdict:<6}{name:<10}{' '.join(result.text.splitlines())}", flush=True)
        healthy &= not result.is_fault
    return healthy


def _results(config_flag: Path | None, data: Path) -> Iterator[tuple[str, CheckResult]]:
    checks: dict[str, _Check] = {
        "data": partial(check_folder, data),
        "database": partial(check_database, data),
    }
    secrets = []
    try:
        config = config_loader.load(config_flag, data, os.environ)
    except SetupError as error:
        yield "config", fault(f"{error} (mend it, or run `gemerkt setup`, to get all checks)")
    else:
        file, secrets = (
            config_loader.config_file(config_flag, os.environ),
            config.settings.secrets(),
        )
        yield from (("config", warning(text)) for text in config.settings.warnings())
        checks = {
            "config": partial(check_config, file, config.settings),
            **checks,
            "telegram": partial(_telegram, config),
            "matrix": partial(_matrix, config),
            "model": partial(_model, config),
            "encoder": partial(check_encoder, config.settings.learning.encoder),
            "speech": partial(check_speech, config.settings.speech),
            "skills": partial(_skills, config),
            "calendar": partial(_calendars, config),
        }
    redact = logs.redactor(secrets)
    for name, check in checks.items():
        found = _within_time(check)
        for result in [found] if isinstance(found, CheckResult) else found:
            yield name, replace(result, text=redact(result.text))


def _within_time(check: _Check) -> CheckResult | Sequence[CheckResult]:
    """Run a check with a time limit.

    It runs in a thread that can be abandoned: a plug-in's import or a dead mount may never return.
    """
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


# Each library takes about a second to import, so it is imported only if its part is configured.


def _telegram(config: Config) -> CheckResult:
    if not config.settings.telegram:
        return _NOT_CONFIGURED
    from bot.ops.checks.telegram import check_telegram

    return asyncio.run(check_telegram(config.settings.telegram))


def _matrix(config: Config) -> CheckResult:
    settings, folder = config.settings.matrix, config.data / MATRIX_FOLDER
    if not settings:
        return _NOT_CONFIGURED
    from bot.channels.matrix.identity import identity_fault
    from bot.ops.checks.matrix import check_matrix

    result = asyncio.run(check_matrix(settings, folder))
    if result.is_fault:
        return result
    try:
        cause = asyncio.run(asyncio.wait_for(identity_fault(settings, folder), NETWORK_SECONDS))
    except TimeoutError:
        return warning("the homeserver did not say whether the bot is cross-signed; check again")
    return fault(cause) if cause else result


def _model(config: Config) -> CheckResult:
    if not config.settings.llm:
        return _NOT_CONFIGURED
    from bot.ops.checks.model import check_model

    return asyncio.run(check_model(config.settings.llm))


def _calendars(config: Config) -> Sequence[CheckResult]:
    if not config.settings.calendar.feeds:
        return []
    from bot.ops.checks.calendars import check_calendars

    return asyncio.run(check_calendars(config))


def _skills(config: Config) -> Sequence[CheckResult]:
    settings = config.settings
    plug_ins = settings.plugins.folder or settings.plugins.entry_points
    if not (plug_ins or settings.http or settings.mcp or settings.learning.names_file):
        return [off("none of your own")]
    from bot.ops.checks.skills import check_skills

    return asyncio.run(check_skills(config))
