"""`gemerkt backup`. It takes no lock, so the bot may go on running."""

import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from bot.errors import SetupError
from bot.operating.archive import pack
from bot.operating.databases import UnusableError, examine, snapshot
from bot.operating.files import private_file
from bot.operating.folder import DATABASE_FILE, MATRIX_FOLDER

# What these hold is in the snapshot of their database.
_SQLITE_SIDE_FILES = (".db-journal", ".db-wal", ".db-shm")


def back_up(data: Path, wanted: Path | None) -> Path:
    """`wanted` is the archive, or a folder for it. Returns the archive."""
    target, database = wanted or Path(), data / DATABASE_FILE
    try:
        if not database.exists():
            raise SetupError(f"{data}: holds no database to back up; is --data right?")
        if not target.suffix:
            target.mkdir(mode=0o700, exist_ok=True)
        if target.is_dir():
            target /= time.strftime("gemerkt-%Y%m%d-%H%M%S.tar.gz")
        if os.path.lexists(target):
            raise FileExistsError
        # Beside the archive, as /tmp is often small.
        with tempfile.TemporaryDirectory(prefix=".gemerkt-", dir=target.parent) as name:
            copies = Path(name)
            _copy_all(data, copies)
            database_format = examine(copies / DATABASE_FILE)
            with private_file(target) as out:
                pack(copies, database_format, out)
    except FileExistsError:
        raise SetupError(f"{target}: exists already, and a backup never overwrites") from None
    except UnusableError as error:
        raise SetupError(f"{database}: {error}; no backup was made") from None
    except OSError as error:
        raise SetupError(f"{target}: cannot make the backup: {error.strerror}") from None
    return target


def _copy_all(data: Path, copies: Path) -> None:
    _copy(data / DATABASE_FILE, copies / DATABASE_FILE)
    for folder, _, names in os.walk(data / MATRIX_FOLDER, onerror=_unless_missing):
        for source in (Path(folder, name) for name in names):
            if source.is_file() and not source.name.endswith(_SQLITE_SIDE_FILES):
                target = copies / source.relative_to(data)
                target.parent.mkdir(parents=True, exist_ok=True)
                _copy(source, target)


def _unless_missing(error: OSError) -> None:
    """A folder that cannot be read must not pass for an empty one."""
    if not isinstance(error, FileNotFoundError):
        raise SetupError(f"{error.filename}: cannot back it up: {error.strerror}")


def _copy(source: Path, target: Path) -> None:
    try:
        if source.suffix == ".db":
            snapshot(source, target)
        else:
            # The running bot may have renamed a draft since the folder was listed.
            with suppress(FileNotFoundError):
                shutil.copyfile(source, target)
    except (sqlite3.Error, OSError) as error:
        raise SetupError(f"{source}: cannot back it up: {error}") from None
