import io
import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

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
