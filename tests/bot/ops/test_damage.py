import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from bot.ops.monitoring import monitored
from bot.storage.database import StorageDamagedError, open_database
from tests.bot.ops.support import DATA, DATABASE, free_port, make_database
from tests.bot.ops.test_serve import get
from tests.support.matrix_people import eventually
from tests.support.program import GEMERKT


def damage(table):
    """Make a database, and overwrite the first pages of the table and its indexes."""
    make_database()
    with closing(sqlite3.connect(DATABASE)) as connection:
        [(size,)] = connection.execute("PRAGMA page_size")
        pages = connection.execute(
            "SELECT rootpage FROM sqlite_master WHERE tbl_name = ? AND rootpage", [table]
        ).fetchall()
    with DATABASE.open("r+b") as file:
        for (page,) in pages:
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)


@pytest.mark.parametrize("table", ["notes", "reminders", "conversations"])
def test_a_script_gets_an_error_for_each_line_and_no_traceback(table):
    damage(table)
    lines = '{"text": "notiz: Tee"}\n' * 2
    ran = subprocess.run(
        [*GEMERKT, "chat", "--json"], input=lines, capture_output=True, text=True, check=True
    )
    assert [json.loads(line)["status"] for line in ran.stdout.splitlines()] == ["error"] * 2
    assert "gemerkt restore" in ran.stdout + ran.stderr
    assert "Traceback" not in ran.stderr


@pytest.mark.parametrize("is_met", [True, False])
async def test_health_reports_a_damaged_page(is_met):
    damage("notes")
    async with open_database(DATABASE) as database:
        if is_met:
            with pytest.raises(StorageDamagedError):
                await database.rows("SELECT * FROM notes")
            assert database.damage
        async with monitored(port := free_port(), DATA, database, []):
            await eventually(lambda: database.damage)
            status, body = await get(port, "/health")
    assert (status, "is damaged" in body) == (503, True)
