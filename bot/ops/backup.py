"""`gemerkt backup` and `gemerkt restore`, and the archive format.

An archive is a gzipped tar of a manifest with checksums, the database and the Matrix files. A
backup takes no lock, so the bot may go on running. A restore deletes nothing that exists, and a
faulty archive changes nothing.
"""

import hashlib
import io
import os
import shutil
import sqlite3
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import IO

from pydantic import BaseModel, ValidationError

from bot.errors import SetupError
from bot.ops.data_folder import (
    KEY_STORES,
    MATRIX_FOLDER,
    UnusableError,
    examine,
    exclusive,
    refuse_newer,
    snapshot,
)
from bot.ops.scratch import scratch_folder
from bot.ops.signals import uninterrupted
from bot.storage.database import DATABASE_FILE
from bot.storage.files import private_file, sync_folder, unused
from bot.storage.migrate import require_sqlite

FORMAT = 1
MANIFEST = "manifest.json"
# Not copied: their content is in the snapshot of their database.
_SQLITE_SIDE_FILES = (".db-journal", ".db-wal", ".db-shm")
_LARGEST_MANIFEST = 1_000_000
_NO_BACKUP = "is not an archive made by `gemerkt backup`"
# What a restore moves aside. SQLite would apply a leftover -wal file to the restored database.
_DATA_FILES = (DATABASE_FILE, f"{DATABASE_FILE}-wal", f"{DATABASE_FILE}-shm", MATRIX_FOLDER)
_LOGIN_FILE = "login.json"
_NEW_DEVICE = (
    "On Matrix the bot will log in as a new device, as the old one's keys may be out of date."
    " That takes matrix.password, or a matrix.access_token from a fresh login."
)


class _Versioned(BaseModel):
    """The part of the manifest that every later format must keep."""

    format: int


class Manifest(_Versioned):
    """An archive's first file: its date, its database format and each file's checksum."""

    created: datetime
    database_format: int
    sha256: dict[str, str]


class Archive:
    """An open backup whose files match its manifest."""

    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar = tar
        self._members = _members(tar)
        self.manifest = self._read_manifest()
        refuse_newer(self.manifest.database_format)
        listed = self.manifest.sha256
        if DATABASE_FILE not in listed:
            raise UnusableError("holds no database")
        for name in sorted({*listed, *self._members} - {MANIFEST}):
            if name != DATABASE_FILE and not name.startswith(f"{MATRIX_FOLDER}/"):
                raise UnusableError(f"holds {name!r}, which belongs in no backup")
            if name not in self._members or _digest(self._open(name)) != listed.get(name):
                raise UnusableError(f"is damaged: {name!r} does not match the manifest")

    def unpack(self, folder: Path) -> None:
        """Write the files' contents into the folder.

        No owner, mode or link comes from the archive.
        """
        for name in self.manifest.sha256.keys() - {MANIFEST}:
            for parent in reversed(PurePosixPath(name).parents):
                (folder / parent).mkdir(mode=0o700, exist_ok=True)
            with private_file(folder / name) as file:
                shutil.copyfileobj(self._open(name), file)

    def _read_manifest(self) -> Manifest:
        if MANIFEST not in self._members:
            raise UnusableError(f"{_NO_BACKUP}: it has no {MANIFEST}")
        raw = self._open(MANIFEST).read(_LARGEST_MANIFEST)
        try:
            if _Versioned.model_validate_json(raw).format > FORMAT:
                raise UnusableError("was written by a newer Gemerkt; please upgrade")
            return Manifest.model_validate_json(raw)
        except ValidationError:
            raise UnusableError(f"{_NO_BACKUP}: its {MANIFEST} is unreadable") from None

    def _open(self, name: str) -> IO[bytes]:
        return self._tar.extractfile(self._members[name]) or io.BytesIO()


def back_up(data: Path, wanted: Path | None) -> Path:
    """Write a backup and return its path. `wanted` is the archive's path, or a folder for it."""
    target, database = wanted or Path(), data / DATABASE_FILE
    try:
        if not database.exists():
            raise SetupError(f"{data}: holds no database to back up; is --data right?")
        if not target.suffix:
            target.mkdir(mode=0o700, exist_ok=True)
        if target.is_dir():
            target /= time.strftime("gemerkt-%Y%m%d-%H%M%S.tar.gz")
        if os.path.lexists(target):
            raise FileExistsError
        # Beside the archive, as /tmp is often small.
        with scratch_folder(target.parent) as scratch:
            (copies := scratch / "copies").mkdir()
            _copy_all(data, copies)
            database_format = examine(copies / DATABASE_FILE)
            with private_file(target, drafts=scratch) as out:
                _pack(copies, database_format, out)
    except FileExistsError:
        raise SetupError(f"{target}: exists already, and a backup never overwrites") from None
    except UnusableError as error:
        raise SetupError(f"{database}: {error}; no backup was made") from None
    except OSError as error:
        raise SetupError(f"{target}: cannot make the backup: {error.strerror}") from None
    return target


def _copy_all(data: Path, copies: Path) -> None:
    _copy(data / DATABASE_FILE, copies / DATABASE_FILE)
    for folder, _, names in os.walk(data / MATRIX_FOLDER, onerror=_raise_unless_missing):
        for source in (Path(folder, name) for name in names):
            if source.is_file() and not source.name.endswith(_SQLITE_SIDE_FILES):
                target = copies / source.relative_to(data)
                target.parent.mkdir(parents=True, exist_ok=True)
                _copy(source, target)


def _raise_unless_missing(error: OSError) -> None:
    """Raise unless the folder is missing: an unreadable one must not pass for an empty one."""
    if not isinstance(error, FileNotFoundError):
        raise SetupError(f"{error.filename}: cannot back it up: {error.strerror}")


def _copy(source: Path, target: Path) -> None:
    try:
        if source.suffix == ".db":
            snapshot(source, target)
        else:
            # The running bot may have renamed a draft since the folder was listed.
            with suppress(FileNotFoundError):
                shutil.copyfile(source, target)
    except (sqlite3.Error, OSError) as error:
        raise SetupError(f"{source}: cannot back it up: {error}") from None


def restore(file: Path, data: Path, *, move_aside: bool, keep_device: bool) -> list[str]:
    """Restore an archive into the data folder, and return the lines to show the operator."""
    require_sqlite()
    try:
        with _open_verified(file) as archive, exclusive(data, "stop it before you restore"):
            present = [name for name in _DATA_FILES if os.path.lexists(data / name)]
            if present and not move_aside:
                raise SetupError(
                    f"{data}: holds data already; add --move-aside to keep that in a subfolder,"
                    " or choose another --data"
                )
            return _replace_data(archive, data, present, keep_device=keep_device)
    except UnusableError as error:
        raise SetupError(f"{file}: {error}; nothing was restored") from None
    except OSError as error:
        raise SetupError(f"{error.filename or data}: cannot restore: {error.strerror}") from None
    except sqlite3.Error as error:
        raise SetupError(f"{data}: cannot restore: {error}") from None


def _replace_data(
    archive: Archive, data: Path, present: list[str], *, keep_device: bool
) -> list[str]:
    lines = [f"Restored the backup of {archive.manifest.created:%Y-%m-%d %H:%M %Z} to {data}."]
    # Inside the data folder, which may be a volume of its own: only there is a move a rename.
    with scratch_folder(data) as staged, ExitStack() as last_steps:
        archive.unpack(staged)
        examine(staged / DATABASE_FILE)
        _delete_codes(staged)
        if any((f / MATRIX_FOLDER).exists() for f in (staged, data)) and not keep_device:
            (staged / MATRIX_FOLDER).mkdir(mode=0o700, exist_ok=True)
            _retire_device(staged)
            _adopt_later_files(data / MATRIX_FOLDER, staged / MATRIX_FOLDER)
            lines.append(_NEW_DEVICE)
        last_steps.enter_context(uninterrupted())
        if present:
            aside = unused(data / time.strftime("replaced-%Y%m%d-%H%M%S"))
            aside.mkdir(mode=0o700)
            _move(present, data, aside)
            lines.append(f"What was there before is now in {aside}; no erasure reaches it there.")
            lines.append("Who was let in, blocked or erased since the backup is so no longer.")
        _move([name for name in reversed(_DATA_FILES) if (staged / name).exists()], staged, data)
    return lines


def _delete_codes(staged: Path) -> None:
    """Delete the backup's one-time codes, which may have been used since."""
    with closing(sqlite3.connect(staged / DATABASE_FILE, isolation_level=None)) as connection:
        if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'codes'").fetchone():
            connection.execute("DELETE FROM codes")


def _retire_device(staged: Path) -> None:
    """Delete the restored Matrix key stores and sync state, so that the bot uses a new device.

    With old keys the device would reuse ratchet steps, so that nobody could read it, and would lack
    the room keys that others have sent it since and will not send again. Without its key store the
    bot logs that device out and makes a new one, which the restored cross-signing keys vouch for.
    """
    for store in (staged / MATRIX_FOLDER).glob(KEY_STORES):
        store.unlink()
    # From the old sync token it would fetch, and act on, all that it has answered since.
    with closing(sqlite3.connect(staged / DATABASE_FILE, isolation_level=None)) as connection:
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("DELETE FROM channel_state WHERE channel = 'matrix'")


def _adopt_later_files(present: Path, restored: Path) -> None:
    """Copy the current login, and any identity that the backup lacks, into the restored folder.

    The device to log out is the latest one, and an identity may be newer than the backup.
    """
    for file in present.glob("*.json"):
        if file.name == _LOGIN_FILE or not (restored / file.name).exists():
            with private_file(restored / file.name, overwrite=True) as copy:
                copy.write(file.read_bytes())


def _move(names: list[str], source: Path, target: Path) -> None:
    for name in names:
        (source / name).rename(target / name)
    sync_folder(target)


def _pack(folder: Path, database_format: int, out: IO[bytes]) -> None:
    files = {p.relative_to(folder).as_posix(): p for p in sorted(folder.rglob("*")) if p.is_file()}
    sums = {}
    for name, path in files.items():
        with path.open("rb") as file:
            sums[name] = _digest(file)
    now = datetime.now(UTC).replace(microsecond=0)
    manifest = Manifest(format=FORMAT, created=now, database_format=database_format, sha256=sums)
    with tarfile.open(fileobj=out, mode="w:gz", compresslevel=6) as tar:
        _add_file(tar, MANIFEST, io.BytesIO(manifest.model_dump_json(indent=2).encode()), now)
        for name, path in files.items():
            with path.open("rb") as file:
                _add_file(tar, name, file, now)


@contextmanager
def _open_verified(path: Path) -> Iterator["Archive"]:
    """Open the archive and check all of it, writing nothing.

    Raises `UnusableError` or `OSError`.
    """
    with path.open("rb") as file:
        try:
            tar = tarfile.open(fileobj=file)  # noqa: SIM115
        except (tarfile.TarError, EOFError, zlib.error):
            raise UnusableError(f"{_NO_BACKUP}, or is damaged") from None
        with tar:
            try:
                archive = Archive(tar)
            except (tarfile.TarError, EOFError, zlib.error, OSError) as error:
                raise UnusableError(f"is damaged or cut off ({error})") from None
            yield archive


def _members(tar: tarfile.TarFile) -> dict[str, tarfile.TarInfo]:
    members = {}
    for member in tar:
        path = PurePosixPath(member.name)
        if path.is_absolute() or ".." in path.parts or not (member.isfile() or member.isdir()):
            raise UnusableError(f"holds the unsafe path {member.name!r}")
        if member.isfile():
            members[str(path)] = member
    return members


def _add_file(tar: tarfile.TarFile, name: str, file: IO[bytes], moment: datetime) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime = file.seek(0, io.SEEK_END), 0o600, moment.timestamp()
    file.seek(0)
    tar.addfile(member, file)


def _digest(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while block := file.read(1 << 20):
        digest.update(block)
    return digest.hexdigest()
