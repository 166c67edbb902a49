import asyncio
import contextlib
import os
import socket
import sqlite3
from pathlib import Path

from bot.config import loader as config_loader
from bot.serve import serve
from bot.storage.migrate import migrate, migrations
from tests.support.fake_telegram import FakeTelegram
from tests.support.matrix_people import eventually

DATA = Path("data")
DATABASE = DATA / "gemerkt.db"
ANNA = '[access]\nadmins = ["telegram:4711"]\n'


class Telegram(FakeTelegram):
    webhook = ""

    async def _call(self, method, parameters):
        if method == "getWebhookInfo":
            return {"url": self.webhook, "has_custom_certificate": False, "pending_update_count": 0}
        return await super()._call(method, parameters)


def write_config(text):
    file = Path("config.toml")
    file.write_text(text, encoding="utf-8")
    file.chmod(0o600)
    return file


def make_database(*statements):
    DATA.mkdir(exist_ok=True)
    migrate(DATABASE, migrations())
    with contextlib.closing(sqlite3.connect(DATABASE, isolation_level=None)) as connection:
        for statement in statements:
            connection.execute(statement)


async def outbox_empty():
    """A reply arrives just before it is marked as sent, and a restore would send it again."""
    with contextlib.closing(sqlite3.connect(DATABASE)) as connection:
        await eventually(lambda: not connection.execute("SELECT * FROM outbox").fetchall())


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def mode_of(path):
    return Path(path).stat().st_mode & 0o777


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.asynccontextmanager
async def bot_running(data=DATA):
    """`gemerkt run` in this process, on ./config.toml."""
    task = asyncio.create_task(serve(config_loader.load(None, Path(data), os.environ)))
    try:
        yield task
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task
