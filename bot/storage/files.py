"""Files and folders that only their owner can read, with files written atomically."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


@contextmanager
def private_file(
    path: Path, *, overwrite: bool = False, drafts: Path | None = None
) -> Iterator[IO[bytes]]:
    """A temporary file with mode 600, renamed to `path` if the block succeeds. Raises `OSError`.

    It is written beside `path`, or in the folder `drafts` on the same file system.
    """
    descriptor, name = tempfile.mkstemp(prefix=".gemerkt-", dir=drafts or path.parent)
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            # A hard link would claim the name in one step, but USB sticks and shares have none.
            path.touch(mode=0o600, exist_ok=False)
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    """Makes a rename survive a power cut, where the file system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def unused(path: Path) -> Path:
    """The path itself, or else the first of `name-2.suffix`, `name-3.suffix`, ... that is free."""
    candidate, number = path, 1
    while os.path.lexists(candidate):
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate


def make_private_folder(folder: Path) -> None:
    """Creates the folder if it is missing, and sets its mode to 700."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)


def write_private_json(path: Path, content: object) -> None:
    """Replaces the file atomically, with mode 600."""
    with private_file(path, overwrite=True) as file:
        file.write(json.dumps(content).encode())
