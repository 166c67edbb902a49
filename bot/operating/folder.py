"""The data folder: what lies where, and that only one program changes it at a time."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bot.errors import SetupError

DATABASE_FILE = "gemerkt.db"
MATRIX_FOLDER = "matrix"
LOCK_FILE = "gemerkt.lock"
KEY_STORES = "keys-*.db"
"""In the Matrix folder, one for each device."""


@contextmanager
def exclusive(folder: Path, advice: str = "stop it, or choose another --data") -> Iterator[None]:
    """The kernel holds the lock, so it ends with the process, however that ends."""
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Never deleted: the next two programs could each lock a file of their own.
            descriptor = os.open(folder / LOCK_FILE, os.O_RDWR | os.O_CREAT, 0o600)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SetupError(
                f"{folder}: the data folder is in use by another Gemerkt that is already running;"
                f" {advice}"
            ) from None
        except OSError as error:
            raise SetupError(f"{folder}: cannot use the data folder: {error.strerror}") from None
        yield
