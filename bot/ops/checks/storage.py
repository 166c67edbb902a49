"""Checks the config file, the data folder and the database, without changing any of them."""

import os
import shlex
import shutil
import stat
from pathlib import Path

from bot.config.schema import Settings
from bot.errors import SetupError
from bot.ops.checks.result import CheckResult, fault, ok, warning
from bot.ops.data_folder import MATRIX_FOLDER, DamagedError, UnusableError, examine
from bot.storage.database import DAMAGE_ADVICE, DATABASE_FILE
from bot.storage.migrate import migrations, require_sqlite

_MEGABYTE = 1_000_000
_FAULT_BELOW_MEGABYTES = 20
_WARNING_BELOW_MEGABYTES = 500


def check_config(file: Path | None, settings: Settings) -> CheckResult:
    if not (settings.telegram or settings.matrix):
        where = file or "there is no config file"
        return warning(f"{where}: no messenger, so only `gemerkt chat` works; run `gemerkt setup`")
    if file is None:
        return ok("from the environment")
    text = file.read_text(encoding="utf-8")
    if file.stat().st_mode & stat.S_IRWXO and any(key in text for key in settings.secrets()):
        return warning(
            f"{file} holds secrets that other users can read; run `chmod 600 {_quoted(file)}`"
        )
    return ok(str(file))


def check_folder(data: Path) -> CheckResult:
    existing = next(filter(os.path.exists, (data, *data.parents)))
    for path in filter(os.path.exists, (existing, data / DATABASE_FILE, data / MATRIX_FOLDER)):
        if not os.access(path, os.R_OK | os.W_OK):
            return fault(
                f"{path} is not writable; run as the bot's user, chown it, or choose another --data"
            )
    free = shutil.disk_usage(existing).free // _MEGABYTE
    if free < _WARNING_BELOW_MEGABYTES:
        severity = fault if free < _FAULT_BELOW_MEGABYTES else warning
        return severity(f"{data} has only {free} MB free; make room on its disk")
    if existing != data:
        return ok(f"{data} is made at the first start, {free:,} MB free")
    database = data / DATABASE_FILE
    if database.exists() and data.stat().st_mode & database.stat().st_mode & stat.S_IROTH:
        return warning(f"other users can read {database}; run `chmod 700 {_quoted(data)}`")
    return ok(f"{data}, {free:,} MB free")


def check_database(data: Path) -> CheckResult:
    try:
        require_sqlite()
    except SetupError as error:
        return fault(str(error))
    path = data / DATABASE_FILE
    if not path.exists():
        return ok("none yet; it is made at the first start")
    try:
        version = examine(path)
    except DamagedError as error:
        return fault(f"{path} {error}; {DAMAGE_ADVICE}")
    except UnusableError as error:
        return fault(f"{path} {error}; check --data and the file's owner, or upgrade Gemerkt")
    remark = ", migrated at the next start" if version < len(migrations()) else ""
    return ok(f"intact, {path.stat().st_size / _MEGABYTE:.1f} MB, format {version}{remark}")


def _quoted(path: Path) -> str:
    return shlex.quote(str(path))
