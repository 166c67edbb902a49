"""`gemerkt restore`. Nothing that exists is deleted, and a faulty archive changes nothing."""

import os
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from bot.errors import SetupError
from bot.operating.archive import Archive, verified
from bot.operating.databases import UnusableError, examine
from bot.operating.files import private_file, sync_folder, unused
from bot.operating.folder import DATABASE_FILE, KEY_STORES, MATRIX_FOLDER, exclusive

# A log left beside the restored database would be played into it.
_STATE = (DATABASE_FILE, f"{DATABASE_FILE}-wal", f"{DATABASE_FILE}-shm", MATRIX_FOLDER)
_LOGIN_FILE = "login.json"

_NEW_DEVICE = (
    "On Matrix the bot will log in as a new device, as the old one's keys may be out of date."
    " That takes matrix.password, or a matrix.access_token from a fresh login."
)


def restore(file: Path, data: Path, *, move_aside: bool, keep_device: bool) -> list[str]:
    """Returns what to tell the operator."""
    try:
        with verified(file) as archive, exclusive(data, "stop it before you restore"):
            present = [name for name in _STATE if os.path.lexists(data / name)]
            if present and not move_aside:
                raise SetupError(
                    f"{data}: holds data already; add --move-aside to keep that in a subfolder,"
                    " or choose another --data"
                )
            return _replace(archive, data, present, keep_device=keep_device)
    except UnusableError as error:
        raise SetupError(f"{file}: {error}; nothing was restored") from None
    except OSError as error:
        raise SetupError(f"{error.filename or data}: cannot restore: {error.strerror}") from None
    except sqlite3.Error as error:
        raise SetupError(f"{data}: cannot restore: {error}") from None


def _replace(archive: Archive, data: Path, present: list[str], *, keep_device: bool) -> list[str]:
    lines = [f"Restored the backup of {archive.manifest.created:%Y-%m-%d %H:%M %Z} to {data}."]
    # Inside the data folder, which may be a volume of its own: only there is a move a rename.
    with tempfile.TemporaryDirectory(prefix=".gemerkt-", dir=data) as name:
        staged = Path(name)
        archive.unpack(staged)
        examine(staged / DATABASE_FILE)
        _end_codes(staged)
        if any((f / MATRIX_FOLDER).exists() for f in (staged, data)) and not keep_device:
            (staged / MATRIX_FOLDER).mkdir(mode=0o700, exist_ok=True)
            _retire_device(staged)
            _adopt_later_files(data / MATRIX_FOLDER, staged / MATRIX_FOLDER)
            lines.append(_NEW_DEVICE)
        if present:
            aside = unused(data / time.strftime("replaced-%Y%m%d-%H%M%S"))
            aside.mkdir(mode=0o700)
            _move(present, data, aside)
            lines.append(f"What was there before is now in {aside}; no erasure reaches it there.")
            lines.append("Who was let in, blocked or erased since the backup is so no longer.")
        _move([name for name in reversed(_STATE) if (staged / name).exists()], staged, data)
    return lines


def _end_codes(staged: Path) -> None:
    """They may have been used since."""
    with closing(sqlite3.connect(staged / DATABASE_FILE, isolation_level=None)) as connection:
        if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'codes'").fetchone():
            connection.execute("DELETE FROM codes")


def _retire_device(staged: Path) -> None:
    """A Matrix device cannot go back in time.

    It would reuse ratchet steps, so that nobody could read it, and would lack the room keys that
    others have sent it since and will not send again. Without its key store the bot logs that
    device out and makes a new one, which the restored cross-signing keys vouch for.
    """
    for store in (staged / MATRIX_FOLDER).glob(KEY_STORES):
        store.unlink()
    # From the old sync token it would fetch, and act on, all that it has answered since.
    with closing(sqlite3.connect(staged / DATABASE_FILE, isolation_level=None)) as connection:
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("DELETE FROM channel_state WHERE channel = 'matrix'")


def _adopt_later_files(present: Path, restored: Path) -> None:
    """The device to log out is the latest, and an identity may be newer than the backup."""
    for file in present.glob("*.json"):
        if file.name == _LOGIN_FILE or not (restored / file.name).exists():
            with private_file(restored / file.name, overwrite=True) as copy:
                copy.write(file.read_bytes())


def _move(names: list[str], source: Path, target: Path) -> None:
    for name in names:
        (source / name).rename(target / name)
    sync_folder(target)
