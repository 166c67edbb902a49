"""Logging is set up for a whole process, so each test has one of its own."""

import subprocess
import sys
from pathlib import Path

import pytest

from bot import logs
from bot.errors import SetupError

SECRET = "4711:sé cret/+\\x"
PRELUDE = f"""
import json, logging, pathlib, sys, urllib.parse, warnings
from bot.logs import configure
secret = {SECRET!a}
log = logging.getLogger("bot")
"""


def stderr_of(code):
    result = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", PRELUDE + code],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert result.stdout == ""
    return result.stderr


def test_a_secret_is_redacted_in_every_spelling():
    log = stderr_of("""
configure(["4711", secret, ""])
log.info("%s %r %r %s", secret, secret, secret.encode(), json.dumps(secret))
log.info(urllib.parse.quote(secret))
log.info(urllib.parse.quote(secret, safe="").lower())
log.info(urllib.parse.quote(secret, safe=":/+"))
log.info(urllib.parse.quote_plus(secret))
""")
    assert log.count("[redacted]") == 8
    assert "cret" not in log


def test_a_secret_is_redacted_in_tracebacks_warnings_and_malformed_calls():
    log = stderr_of("""
configure([secret], details=True)
try:
    raise RuntimeError("outer") from ValueError(secret)
except RuntimeError:
    log.exception("failed")
warnings.warn(secret)
log.info("%d", secret)
sys.excepthook(ValueError, ValueError(secret), None)
""")
    assert log.count("ValueError: [redacted]") == 2
    assert "UserWarning: [redacted]" in log
    assert "Malformed log call" in log
    assert "sé" not in log


QUOTING_ERRORS = """
import asyncio, sqlite3
text = "Kai" + "ser"
try:
    try:
        sqlite3.connect(":memory:").execute(f"SELECT {text}")
    except sqlite3.Error as error:
        error.add_note(text)
        raise ExceptionGroup(text, [ValueError(text), OSError(2, text)]) from error
except Exception as error:
    log.error("Dropped a reply: %s", error, exc_info=True)

async def handle():
    asyncio.get_running_loop().call_soon(int, text)
    await asyncio.sleep(0)
asyncio.run(handle())
sys.excepthook(KeyError, KeyError(text), None)
"""


def test_a_traceback_shows_frames_and_types_but_no_text():
    log = stderr_of("configure([])" + QUOTING_ERRORS)
    assert "Kaiser" not in log
    for kept in ('File "<string>"', "OperationalError (SQLITE_ERROR)", "ENOENT", "ValueError"):
        assert kept in log
    assert "Dropped a reply: ExceptionGroup" in log


def test_details_bring_the_messages_back():
    log = stderr_of("configure([], details=True)" + QUOTING_ERRORS)
    assert "no such column: Kaiser" in log


def test_libraries_log_no_texts_even_when_debugging():
    log = stderr_of("""
configure([], level=logging.DEBUG)
logging.getLogger("openai").setLevel(logging.DEBUG)
for name in ("httpx", "httpx2", "httpcore2.http11", "openai._base_client", "aiosqlite"):
    logging.getLogger(name).info("Und Kaiser?")
for name in ("nio.events.misc", "telegram.Bot"):
    logging.getLogger(name).critical("Und Kaiser?")
log.debug("our own")
""")
    assert log.endswith(" DEBUG bot: our own\n")
    assert "Kaiser" not in log


def test_a_file_replaces_stderr_and_stays_small(tmp_path):
    file = tmp_path / "new" / "bot.log"
    log = stderr_of(f"""
configure([])
configure([secret], file=pathlib.Path({str(file)!r}))
for _ in range(50):
    log.info("x" * 100_000)
log.info("last %s", secret)
""")
    assert log == ""
    assert file.read_text(encoding="utf-8").endswith("last [redacted]\n")
    assert sum(part.stat().st_size for part in file.parent.iterdir()) <= 3 * logs.MAX_FILE_BYTES


def test_a_file_that_cannot_be_written_is_a_setup_error(tmp_path):
    with pytest.raises(SetupError, match="cannot write the log"):
        logs.configure([], file=tmp_path)
