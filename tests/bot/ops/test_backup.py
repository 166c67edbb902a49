import asyncio
import io
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from bot.ops.data_folder import exclusive
from bot.ops.scratch import scratch_folder
from tests.bot.ops.support import (
    ANNA,
    DATA,
    DATABASE,
    bot_running,
    files_in,
    make_database,
    mode_of,
    outbox_empty,
    write_config,
)
from tests.support.program import GEMERKT

BACKUP = Path("backup.tar.gz")


@pytest.fixture
async def backed_up(gemerkt):
    make_database()
    (DATA / "matrix/inner").mkdir(parents=True)
    (DATA / "matrix/inner/anything").write_text("kept")
    assert (await gemerkt("backup", BACKUP)).status == 0


def repack(change):
    with tarfile.open(BACKUP) as tar:
        files = {member.name: tar.extractfile(member).read() for member in tar}
    with tarfile.open(BACKUP, "w:gz") as tar:
        for name, content in change(files).items():
            member = tarfile.TarInfo(name)
            if isinstance(content, Path):
                member.type, member.linkname = tarfile.SYMTYPE, str(content)
                tar.addfile(member)
            elif content is not None:
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))


def with_manifest(**fields):
    def change(files):
        manifest = json.loads(files["manifest.json"]) | fields
        return files | {"manifest.json": json.dumps(manifest).encode()}

    return change


async def test_a_backup_of_a_running_bot_restores_its_notes(gemerkt, telegram):
    write_config(ANNA + telegram.config)
    anna = telegram.person(4711)
    async with bot_running():
        await anna.ask("notiz: Kaiser vorher")
        await outbox_empty()
        backup = (await gemerkt("backup")).out.strip()
        assert (await gemerkt("doctor")).status == 0
        assert "in use" in (await gemerkt("restore", backup, "--move-aside")).mistake
        assert "in use" in (await gemerkt("chat", "--json")).mistake
        await anna.ask("notiz: Kaiser nachher")
    assert (await gemerkt("restore", backup, "--data", "new")).status == 0
    assert (mode_of(backup), mode_of("new"), mode_of("new/gemerkt.db")) == (0o600, 0o700, 0o600)
    async with bot_running("new"):
        found = str(await anna.ask("suche: Kaiser"))
    assert "• Kaiser vorher" in found
    assert "nachher" not in found


async def test_a_backup_never_overwrites_and_leaves_nothing_half_done(gemerkt, backed_up):
    before = files_in(".")
    assert "exists already" in (await gemerkt("backup", BACKUP)).mistake
    assert "No such file" in (await gemerkt("backup", "absent/backup.tar.gz")).mistake
    assert "no database" in (await gemerkt("backup", "--data", "absent")).mistake
    assert files_in(".") == before
    DATABASE.write_bytes(before[DATABASE][:-8192] + b"\xff" * 8192)
    assert "damaged" in (await gemerkt("backup", "second.tar.gz")).mistake
    assert files_in(".").keys() == before.keys()


async def test_existing_data_is_refused_or_moved_aside(gemerkt, backed_up):
    write_config("broken")
    DATABASE.write_text("newer")
    (DATA / "gemerkt.db-wal").write_text("stale log")
    (DATA / "matrix/identity-later.json").write_text("{}")
    assert "--move-aside" in (await gemerkt("restore", BACKUP)).mistake
    assert (await gemerkt("restore", BACKUP, "--move-aside")).status == 0
    [aside] = DATA.glob("replaced-*")
    assert (aside / "gemerkt.db").read_text() == "newer"
    assert not (DATA / "gemerkt.db-wal").exists()
    assert (DATA / "matrix/inner/anything").read_text() == "kept"
    assert (DATA / "matrix/identity-later.json").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda files: files | {"matrix/../../outside": b""}, "unsafe path"),
        (lambda files: files | {str(Path("outside").absolute()): b""}, "unsafe path"),
        (lambda files: files | {"matrix/link": Path("../../outside")}, "unsafe path"),
        (lambda files: files | {"config.toml": b""}, "belongs in no backup"),
        (lambda files: files | {"gemerkt.db": b"other"}, "damaged"),
        (lambda files: files | {"matrix/inner/anything": None}, "damaged"),
        (lambda files: files | {"manifest.json": None}, "not an archive made by"),
        (lambda files: files | {"manifest.json": b"[]"}, "not an archive made by"),
        (with_manifest(format=2, sha256=None), "newer Gemerkt"),
        (with_manifest(database_format=999), "newer Gemerkt"),
    ],
)
async def test_a_faulty_archive_touches_nothing(gemerkt, backed_up, change, cause):
    repack(change)
    before = files_in(".")
    assert cause in (await gemerkt("restore", BACKUP, "--move-aside")).mistake
    assert files_in(".") == before


async def test_a_cut_off_or_missing_archive_is_named(gemerkt, backed_up):
    whole = BACKUP.read_bytes()
    for length in (0, 20, len(whole) // 2):
        BACKUP.write_bytes(whole[:length])
        assert "damaged" in (await gemerkt("restore", BACKUP, "--data", "new")).mistake
    assert "No such file" in (await gemerkt("restore", "absent", "--data", "new")).mistake
    assert not Path("new").exists()


async def test_a_restore_ends_codes_and_keeps_an_identity_that_the_backup_lacks(gemerkt):
    make_database()
    with closing(sqlite3.connect(DATABASE, isolation_level=None)) as connection:
        connection.execute("INSERT INTO codes VALUES ('digest', 'admin', '', 1, 1e12)")
    assert (await gemerkt("backup", "backups/")).status == 0
    [archive] = Path("backups").iterdir()
    (DATA / "matrix").mkdir()
    (DATA / "matrix/identity-later.json").write_text("{}")
    assert (await gemerkt("restore", str(archive), "--move-aside")).status == 0
    assert (DATA / "matrix/identity-later.json").exists()
    with closing(sqlite3.connect(DATABASE)) as connection:
        assert connection.execute("SELECT * FROM codes").fetchall() == []


def stopped_at(function, name, *arguments):
    """Run the command in a process that sends itself a signal when it calls the function."""
    script = (
        "import os, signal, sys\n"
        "from bot.cli.main import main\n"
        "from bot.ops import backup\n"
        f"real = backup.{function}\n"
        f"backup.{function} = lambda *a: (os.kill(os.getpid(), signal.{name}), real(*a))\n"
        "sys.exit(main())"
    )
    return subprocess.run([sys.executable, "-c", script, *arguments], check=False).returncode


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
async def test_a_stopped_backup_leaves_no_copy(backed_up, stop):
    before = files_in(".")
    assert stopped_at("_add_file", stop.name, "backup", "second.tar.gz") == 128 + stop
    assert files_in(".") == before


async def test_the_next_backup_deletes_what_a_killed_one_left(gemerkt, backed_up):
    before = files_in(".").keys()
    with scratch_folder(Path()) as in_use:
        stopped_at("_add_file", "SIGKILL", "backup", "second.tar.gz")
        assert files_in(".").keys() > before
        assert (await gemerkt("backup", "second.tar.gz")).status == 0
        assert in_use.exists()
    assert files_in(".").keys() == {*before, Path("second.tar.gz")}


async def test_a_stopped_restore_happens_whole_or_not_at_all(backed_up):
    restore = ("restore", str(BACKUP), "--move-aside")
    with exclusive(DATA):
        before = files_in(".")
    assert stopped_at("_delete_codes", "SIGTERM", *restore) == 143
    assert files_in(".") == before
    stopped_at("_delete_codes", "SIGKILL", *restore)
    with exclusive(DATA):
        assert files_in(".") == before
    assert stopped_at("_move", "SIGTERM", *restore) == 0
    assert DATABASE.exists()


@pytest.mark.parametrize("left", [(), ("-wal",), ("-wal", "-shm")])
async def test_a_read_only_data_folder_is_backed_up(gemerkt, left):
    make_database()
    (frozen := Path("frozen")).mkdir()
    with closing(sqlite3.connect(DATABASE, isolation_level=None)) as connection:
        connection.execute("INSERT INTO channel_state VALUES ('telegram', 'offset', '7')")
        if not left:
            connection.execute("PRAGMA wal_checkpoint")
        for ending in ("", *left):
            Path(shutil.copy(f"{DATABASE}{ending}", frozen)).chmod(0o400)
    frozen.chmod(0o500)
    # Root could write there all the same.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*as_user, *GEMERKT, "backup", BACKUP, "--data", frozen]
    await asyncio.to_thread(subprocess.run, command, check=True)
    assert (await gemerkt("restore", BACKUP, "--data", "new")).status == 0
    with closing(sqlite3.connect("new/gemerkt.db")) as connection:
        assert connection.execute("SELECT value FROM channel_state").fetchall() == [("7",)]
