import sqlite3
from contextlib import closing

import pytest

from bot.errors import SetupError
from bot.storage.database import StorageUnavailableError, open_database
from bot.storage.migrate import migrate, migrations
from bot.tables import TABLES


def query(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def snapshot(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_every_table_has_an_owner(tmp_path):
    migrate(tmp_path / "db", migrations())
    listed = query(
        tmp_path / "db", "SELECT name, type FROM pragma_table_list WHERE schema = 'main'"
    )
    names = {
        name
        for name, kind in listed
        if kind not in ("shadow", "view") and not name.startswith("sqlite_")
    }
    assert names == {table.name for table in TABLES}
    with_chat = {
        name
        for name in names
        if query(tmp_path / "db", f"SELECT 1 FROM pragma_table_info('{name}') WHERE name = 'chat'")
    }
    # A sent message's id means nothing in the new chat.
    assert with_chat - {"sent"} == {table.name for table in TABLES if table.moves_with_chat}


def test_migrations_run_once_in_order_and_a_broken_one_changes_nothing(tmp_path):
    path = tmp_path / "db"
    scripts = ["CREATE TABLE t (a); INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)"]
    migrate(path, scripts[:1])
    migrate(path, scripts)
    with pytest.raises(SetupError, match="syntax error"):
        migrate(path, [*scripts, "DELETE FROM t; NONSENSE"])
    assert query(path, "SELECT a FROM t") == [(1,), (2,)]
    assert query(path, "PRAGMA user_version") == [(2,)]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: migrate(path, [*migrations(), "CREATE TABLE future (a)"]), "newer Gemerkt"),
        (lambda path: query(path, "CREATE TABLE recipes (a)"), "another program"),
        (lambda path: path.write_text("not a database " * 100), "cannot open"),
    ],
)
def test_a_database_that_is_not_ours_is_refused_untouched(make, cause, tmp_path):
    make(tmp_path / "db")
    before = snapshot(tmp_path)
    with pytest.raises(SetupError, match=cause):
        migrate(tmp_path / "db", migrations())
    assert snapshot(tmp_path) == before


async def test_a_reader_sees_only_what_is_committed(tmp_path):
    async with open_database(tmp_path / "db") as database:
        async with database.transaction() as writer:
            assert (await writer.row("PRAGMA synchronous"))[0] == 2
            await writer.execute("INSERT INTO counters VALUES ('a', 1)")
            assert await database.row("SELECT * FROM counters") is None
        assert await database.row("SELECT * FROM counters")
    assert (tmp_path / "db").stat().st_mode & 0o077 == 0


async def test_a_full_database_is_a_fault_that_may_pass(tmp_path):
    async with open_database(tmp_path / "db") as database:

        async def store(pages):
            async with database.transaction() as writer:
                await writer.execute(f"PRAGMA max_page_count = {pages}")
                await writer.execute("INSERT INTO counters VALUES (?, 1)", "x" * 100_000)

        with pytest.raises(StorageUnavailableError, match="full"):
            await store(pages=1)
        await store(pages=10_000)
        assert len(await database.rows("SELECT * FROM counters")) == 1
