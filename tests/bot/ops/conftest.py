import asyncio
import io
import os
from dataclasses import dataclass

import platformdirs
import pytest

from bot import logs
from bot.cli.main import main
from tests.bot.ops.support import Telegram
from tests.support.scripted_llm import ScriptedLlm


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str

    @property
    def mistake(self):
        [line] = self.err.splitlines()
        assert self.status == 2
        return line

    def line(self, check):
        """The doctor's verdict on this check, and its text."""
        [found] = (line for line in self.out.splitlines() if line.split()[1] == check)
        return found.split()[0], found


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("GEMERKT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GEMERKT_DATA", "data")
    monkeypatch.setenv("GEMERKT_LEARNING__ENCODER", "none")
    monkeypatch.setattr(platformdirs, "user_config_path", lambda *_, **__: tmp_path / "usual")
    # It would take the log away from every later test.
    monkeypatch.setattr(logs, "configure", lambda *_, **__: None)


@pytest.fixture
def gemerkt(capsys, monkeypatch):
    """The command in this process, in a thread, so that the test's servers go on answering."""

    async def run(*arguments, typed=()):
        lines = b"".join((a if isinstance(a, bytes) else a.encode()) + b"\n" for a in typed)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines)))
        capsys.readouterr()
        status = await asyncio.to_thread(main, [str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture
async def telegram():
    async with Telegram() as fake:
        yield fake


@pytest.fixture
async def llm():
    async with ScriptedLlm() as endpoint:
        endpoint.default = {"ok": True}
        yield endpoint
