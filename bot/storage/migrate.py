"""Bringing a database file up to this version, or refusing it untouched."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from importlib.resources import files
from pathlib import Path

from bot.errors import SetupError

APPLICATION_ID = int.from_bytes(b"GMKT")


def migrations() -> list[str]:
    """The scripts in order. A database at version n has had the first n."""
    folder = files("bot.storage").joinpath("migrations")
    scripts = (file for file in folder.iterdir() if file.name.endswith(".sql"))
    return [file.read_text(encoding="utf-8") for file in sorted(scripts, key=lambda f: f.name)]


def migrate(path: Path, scripts: Sequence[str]) -> None:
    try:
        if not path.exists():
            path.touch(mode=0o600)
        version = _version(path, len(scripts))
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            for number, script in enumerate(scripts[version:], version + 1):
                connection.executescript(
                    f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number};"
                    f" PRAGMA application_id = {APPLICATION_ID}; COMMIT;"
                )
    except (sqlite3.Error, OSError) as error:
        raise SetupError(f"{path}: cannot open the database: {error}") from None


def _version(path: Path, newest: int) -> int:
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
