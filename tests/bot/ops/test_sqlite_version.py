import sqlite3
from pathlib import Path

import pytest

from tests.bot.ops.support import DATA, DATABASE, make_database

TOO_OLD = "SQLite 3.34.1, but 3.35 or later is needed"


@pytest.fixture
def pretend_sqlite(monkeypatch):
    def pretend(*version):
        monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
        monkeypatch.setattr(sqlite3, "sqlite_version", ".".join(map(str, version)))

    return pretend


async def test_an_old_sqlite_stops_the_start_before_a_database_is_made(gemerkt, pretend_sqlite):
    pretend_sqlite(3, 34, 1)
    assert TOO_OLD in (await gemerkt("chat", "--json")).mistake
    assert not DATABASE.exists()


async def test_the_doctor_names_an_old_sqlite_and_accepts_the_oldest_that_works(
    gemerkt, pretend_sqlite
):
    pretend_sqlite(3, 34, 1)
    status, line = (await gemerkt("doctor")).line("database")
    assert (status, TOO_OLD in line) == ("FAULT", True)
    pretend_sqlite(3, 35, 0)
    assert (await gemerkt("doctor")).line("database")[0] == "ok"


async def test_an_old_sqlite_restores_nothing(gemerkt, pretend_sqlite):
    make_database()
    await gemerkt("backup", "--data", DATA, "saved.tar.gz")
    pretend_sqlite(3, 34, 1)
    assert TOO_OLD in (await gemerkt("restore", "--data", "new", "saved.tar.gz")).mistake
    assert not Path("new").exists()
