"""The data folder's file names and lock, and copying or checking a database in it.

A database can be copied and checked while the bot is running.
"""

import fcntl
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from bot.errors import SetupError
from bot.ops.scratch import delete_abandoned
from bot.storage.database import DAMAGE_CODES
from bot.storage.migrate import APPLICATION_ID, migrations

MATRIX_FOLDER = "matrix"
LOCK_FILE = "gemerkt.lock"
KEY_STORES = "keys-*.db"
"""The glob for the key stores in the Matrix folder. Each device has one."""


class UnusableError(Exception):
    """A file cannot be used. The message is worded to follow the file's name."""


class DamagedError(UnusableError):
    """A database file is corrupt."""


@contextmanager
def exclusive(folder: Path, advice: str = "stop it, or choose another --data") -> Iterator[None]:
    """Lock the data folder for this process. The kernel frees the lock however the process ends."""
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Never deleted: the next two programs could each lock a file of their own.
            descriptor = os.open(folder / LOCK_FILE, os.O_RDWR | os.O_CREAT, 0o600)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SetupError(
                f"{folder}: the data folder is in use by another Gemerkt that is already running;"
                f" {advice}"
            ) from None
        except OSError as error:
            raise SetupError(f"{folder}: cannot use the data folder: {error.strerror}") from None
        delete_abandoned(folder)
        yield


def snapshot(source: Path, target: Path) -> None:
    """Copy a database consistently, with all that was committed so far.

    Raises `sqlite3.Error` or `OSError`.
    """
    target.touch(mode=0o600)
    try:
        _copy_pages(source, target)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise
        # To read a database that nobody has open, SQLite must write files beside it.
        _copy_files(source, target)


def _copy_files(source: Path, target: Path) -> None:
    """Copy a database that is not in use, and apply to the copy any log that a crash has left."""

    def modified() -> dict[str, int]:
        files = {ending: Path(f"{source}{ending}") for ending in ("", "-wal", "-journal")}
        return {ending: file.stat().st_mtime_ns for ending, file in files.items() if file.exists()}

    for ending in (before := modified()):
        shutil.copyfile(f"{source}{ending}", f"{target}{ending}")
    if modified() != before:
        raise OSError("it changed while it was copied; try again")
    with closing(sqlite3.connect(target)) as copy:
        copy.execute("SELECT count(*) FROM sqlite_master").fetchall()


def _copy_pages(source: Path, target: Path) -> None:
    with closing(_connect(source, "mode=rw")) as live, closing(sqlite3.connect(target)) as copy:
        # `backup` would wait for ever on a locked file; a read gives up, and then holds its view.
        live.execute("BEGIN")
        live.execute("SELECT count(*) FROM sqlite_master").fetchall()
        live.backup(copy)


def examine(path: Path) -> int:
    """Check a database without changing it, and return its format version.

    Raises `UnusableError` if it is damaged, too new or another program's.
    """
    # A plain connection would write to the file on closing, or leave files beside it.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    try:
        with closing(_connect(path, mode)) as connection:
            [(version,)] = connection.execute("PRAGMA user_version")
            [(application,)] = connection.execute("PRAGMA application_id")
            [(tables,)] = connection.execute("SELECT count(*) FROM sqlite_master")
            if tables and application != APPLICATION_ID:
                raise UnusableError("is another program's database")
            refuse_newer(version)
            [(verdict,)] = connection.execute("PRAGMA integrity_check(1)")
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in DAMAGE_CODES:
            raise DamagedError(f"is damaged ({error})") from None
        raise UnusableError(f"cannot be read ({error})") from None
    if verdict != "ok":
        raise DamagedError(f"is damaged ({verdict.splitlines()[-1]})")
    return int(version)


def refuse_newer(version: int) -> None:
    if version > (newest := len(migrations())):
        raise UnusableError(
            f"was written by a newer Gemerkt (format {version}, this one reads up to {newest})"
        )


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True, isolation_level=None)
