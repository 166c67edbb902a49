"""Migrates a database file to the current format. One that cannot be used is left untouched."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from importlib.resources import files
from pathlib import Path

from bot.errors import SetupError

APPLICATION_ID = int.from_bytes(b"GMKT")
# The first version with RETURNING.
_OLDEST_SQLITE = (3, 35)


def require_sqlite() -> None:
    """Raises `SetupError` if this Python's SQLite is too old."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        needed = ".".join(map(str, _OLDEST_SQLITE))
        raise SetupError(
            f"this Python has SQLite {sqlite3.sqlite_version}, but {needed} or later is needed;"
            " use a newer Python, such as the one that `uv run --managed-python` installs"
        )


def migrations() -> list[str]:
    """The scripts in order. A database at version n has had the first n."""
    folder = files("bot.storage").joinpath("migrations")
    scripts = (file for file in folder.iterdir() if file.name.endswith(".sql"))
    return [file.read_text(encoding="utf-8") for file in sorted(scripts, key=lambda f: f.name)]


def migrate(path: Path, scripts: Sequence[str]) -> None:
    """Creates the file if it is missing, and runs the scripts that it has not had yet."""
    require_sqlite()
    try:
        if not path.exists():
            path.touch(mode=0o600)
        version = _checked_version(path, len(scripts))
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            for number, script in enumerate(scripts[version:], version + 1):
                connection.executescript(
                    f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number};"
                    f" PRAGMA application_id = {APPLICATION_ID}; COMMIT;"
                )
    except (sqlite3.Error, OSError) as error:
        raise SetupError(f"{path}: cannot open the database: {error}") from None


def _checked_version(path: Path, newest: int) -> int:
    """The file's format. Raises `SetupError` for a newer one or another program's database."""
    # A plain connection would write to the file on closing, or leave files beside it.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as connection:
        [(version,)] = connection.execute("PRAGMA user_version")
        [(application,)] = connection.execute("PRAGMA application_id")
        [(tables,)] = connection.execute("SELECT count(*) FROM sqlite_master")
    if version > newest:
        raise SetupError(
            f"{path}: written by a newer Gemerkt (format {version}, this one reads up to"
            f" {newest}); it was left untouched, please upgrade"
        )
    if tables and application != APPLICATION_ID:
        raise SetupError(f"{path}: another program's database; choose another --data folder")
    return int(version)
