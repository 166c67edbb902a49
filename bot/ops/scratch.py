"""Scratch folders for plain copies of the data. They go however their process ends."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bot.ops.signals import uninterrupted, unwinding

_PREFIX = ".gemerkt-unfinished-"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A private folder that is deleted after the block, on a signal too. Raises `OSError`.

    It is locked meanwhile, which tells it from one that a kill or a power cut has left.
    """
    delete_abandoned(parent)
    with unwinding(), ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
        try:
            # Some network shares cannot lock a folder. Then none counts as abandoned.
            with suppress(OSError):
                stack.enter_context(_locked(folder))
            yield folder
        finally:
            with uninterrupted():
                shutil.rmtree(folder)


def delete_abandoned(parent: Path) -> None:
    """Delete the scratch folders in `parent` whose process has ended."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError), _locked(folder):
            shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
