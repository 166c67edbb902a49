"""Writers who share a commit must not be able to tell, except that it is quicker."""

import asyncio
import contextlib
import random
import sqlite3

import pytest

from bot.storage import database as database_module
from bot.storage.database import StorageUnavailableError, open_database

ADD = "INSERT INTO counters VALUES (?, 1)"


@pytest.fixture
async def database(tmp_path):
    async with open_database(tmp_path / "db") as opened:
        yield opened


async def names(database):
    return {row["name"] for row in await database.rows("SELECT name FROM counters")}


async def add(database, name, then=None):
    async with database.transaction() as writer:
        await writer.insert("INSERT INTO moved_chats VALUES (?, '')", name)
        if then:
            await then(writer)
        await writer.execute(ADD, name)
    assert name in await names(database)


async def saved(database):
    """The names of those who were saved, each of them whole."""
    begun = {row["old"] for row in await database.rows("SELECT old FROM moved_chats")}
    assert begun == await names(database)
    return begun


async def together(*writes):
    return [type(outcome) for outcome in await asyncio.gather(*writes, return_exceptions=True)]


def replace_commit(monkeypatch, before):
    commit = database_module._commit

    def replacement(connection):
        before(connection)
        return commit(connection)

    monkeypatch.setattr(database_module, "_commit", replacement)


async def test_those_who_wait_together_share_one_commit(database, monkeypatch):
    commits = []
    replace_commit(monkeypatch, commits.append)
    await asyncio.gather(*(add(database, str(number)) for number in range(50)))
    assert len(commits) == 1
    assert len(await saved(database)) == 50


async def test_a_writer_sees_its_own_statements_and_those_before_it(database):
    async def count(writer):
        await writer.execute_many(ADD, [("x",), ("y",)])
        assert len(await writer.rows("SELECT * FROM counters")) == 3
        assert await names(database) == set()

    await asyncio.gather(add(database, "a"), add(database, "b", count))


async def raises(writer):
    raise LookupError


async def breaks_a_constraint(writer):
    await writer.execute(ADD, "a")


async def hides_a_failure(writer):
    await writer.execute(ADD, "a")
    with contextlib.suppress(sqlite3.IntegrityError):
        await writer.row("SELECT 1")


async def is_cancelled(writer):
    asyncio.current_task().cancel()
    await writer.row("SELECT 1")


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (raises, LookupError),
        (breaks_a_constraint, sqlite3.IntegrityError),
        (hides_a_failure, sqlite3.IntegrityError),
        (is_cancelled, asyncio.CancelledError),
    ],
)
async def test_one_writers_fault_does_not_touch_the_others(database, fault, error):
    outcomes = await together(add(database, "a"), add(database, "b", fault), add(database, "c"))
    assert outcomes == [type(None), error, type(None)]
    assert await saved(database) == {"a", "c"}


async def test_a_full_disk_fails_all_who_share_the_transaction(database):
    async def fill(writer):
        await writer.execute("PRAGMA max_page_count = 1")
        await writer.execute(ADD, "x" * 100_000)

    outcomes = await together(add(database, "a"), add(database, "b", fill), add(database, "c"))
    assert outcomes == [StorageUnavailableError] * 3
    assert await saved(database) == set()
    await add(database, "d")


async def test_a_failed_commit_fails_all_and_leaves_nothing_behind(database):
    async def dangle(writer):
        await writer.execute("PRAGMA defer_foreign_keys = ON")
        await writer.execute("INSERT INTO note_words VALUES ('chat', 'word', 1)")

    outcomes = await together(add(database, "a"), add(database, "b", dangle))
    assert outcomes == [sqlite3.IntegrityError] * 2
    await add(database, "c")
    assert await saved(database) == {"c"}


async def test_a_writer_cancelled_before_the_commit_still_waits_for_it(database):
    first = asyncio.create_task(add(database, "a"))

    async def cancel_the_first(writer):
        first.cancel()
        await writer.row("SELECT 1")
        assert not first.done()

    await asyncio.create_task(add(database, "b", cancel_the_first))
    await asyncio.wait([first])
    assert first.cancelled()
    assert await saved(database) == {"a", "b"}


@pytest.mark.parametrize("seed", range(5))
async def test_cancellations_at_any_moment_leave_no_half_and_lose_no_success(database, seed):
    dice, tasks = random.Random(seed), {}
    for number in range(300):
        tasks[str(number)] = asyncio.create_task(add(database, str(number)))
        await asyncio.sleep(dice.choice([0, 0, 0.001]))
        dice.choice(list(tasks.values())[-12:]).cancel()
    await asyncio.wait(tasks.values())
    succeeded = {name for name, task in tasks.items() if not (task.cancelled() or task.result())}
    assert succeeded <= await saved(database)
    await add(database, "last")


async def test_compacting_among_writers_leaves_no_trace_of_what_was_deleted(database, tmp_path):
    await add(database, "Geheimnis")
    async with database.transaction() as writer:
        await writer.execute("DELETE FROM counters")
        await writer.execute("DELETE FROM moved_chats")
    await asyncio.gather(add(database, "a"), database.compact(), add(database, "b"))
    assert await saved(database) == {"a", "b"}
    assert not any(b"Geheimnis" in file.read_bytes() for file in tmp_path.iterdir())


async def test_compacting_says_so_when_a_reader_stays_in_the_way(database, tmp_path):
    await add(database, "a", lambda writer: writer.execute("PRAGMA busy_timeout = 10"))
    with contextlib.closing(sqlite3.connect(tmp_path / "db", isolation_level=None)) as other:
        other.execute("BEGIN")
        other.execute("SELECT * FROM counters").fetchall()
        with pytest.raises(StorageUnavailableError, match="reader"):
            await database.compact()
    await database.compact()
