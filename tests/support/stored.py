"""Looking into the database of a bot that runs, or was killed."""

import sqlite3
from contextlib import closing

from bot.storage.database import DATABASE_FILE


def query(folder, sql, *parameters):
    """Read-only, so that the write-ahead log stays as a kill left it."""
    address = f"{(folder / DATABASE_FILE).resolve().as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True)) as connection:
        return connection.execute(sql, parameters).fetchall()
