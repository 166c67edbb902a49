import asyncio
import gc
import os
import shutil
import sys
from functools import cache
from unittest import mock

import pytest

from tests.support import program
from tests.support.synapse import running_synapse

MEMORY = "/dev/shm"
ROOM_NEEDED = 2**30
LONG = (
    "tests/conversations/",
    "tests/bot/channels/matrix/",
    "tests/learning/similarity/",
    "tests/bot/channels/telegram/",
    "tests/bot/cli/",
    "tests/bot/encoder/",
    "tests/test_packaging.py",
)

# The tests start the program dozens of times, and each start would compile every library anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# The workers fill the cores already, and a BLAS thread without work spins.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Most of what a worker allocates while it imports is there to stay.
gc.set_threshold(20_000)
program.FORKING = True


def pytest_configure():
    """Temporary files go to memory if there is room: every commit waits for an fsync."""
    if sys.platform == "linux" and os.access(MEMORY, os.W_OK):
        runs_programs = not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC
        if runs_programs and shutil.disk_usage(MEMORY).free > ROOM_NEEDED:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", MEMORY)


def pytest_collection_modifyitems(items):
    """The long files go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(LONG))


def pytest_collection_finish():
    # Each full collection would otherwise walk through every library and every test.
    gc.freeze()


@pytest.fixture
def cold_start(monkeypatch):
    """`serving` starts a new interpreter, with its own imports, hash seed and exit."""
    monkeypatch.setattr(program, "FORKING", False)


@pytest.fixture(scope="session")
def encoder():
    """The real default encoder. The first run fetches it."""
    # Not at the top: numpy must be imported after the settings above.
    from bot.encoder.loader import load
    from bot.encoder.source import DEFAULT

    # On one thread, since a second would spin while another worker has its core.
    with mock.patch("os.cpu_count", return_value=1):
        loaded = asyncio.run(load(DEFAULT, lambda percent: None))
    loaded.encode = cache(loaded.encode)
    return loaded


@pytest.fixture(scope="session")
def whisper():
    """The folder of the real Whisper `tiny`. The first run fetches and converts it."""
    pytest.importorskip("faster_whisper", reason="it has no wheels for this platform")
    from tests.support.whisper import whisper_model

    return whisper_model("tiny")


@pytest.fixture(scope="session")
def synapse(tmp_path_factory):
    with running_synapse(tmp_path_factory.mktemp("synapse")) as server:
        yield server
