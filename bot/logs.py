"""The log: one destination, no secrets, no message texts."""

import json
import logging
import re
from collections.abc import Sequence
from logging.handlers import RotatingFileHandler
from pathlib import Path
from urllib.parse import quote, quote_plus

from bot.errors import SetupError

MAX_FILE_BYTES = 1_000_000

# Below these levels the libraries log addresses, request bodies or SQL parameters.
_LIBRARY_LEVELS = {
    "aiohttp.access": logging.WARNING,
    "aiosqlite": logging.WARNING,
    "httpcore": logging.WARNING,
    "httpcore2": logging.WARNING,
    "httpx": logging.WARNING,
    "httpx2": logging.WARNING,
    "openai": logging.WARNING,
    "peewee": logging.WARNING,
    # These two quote a whole event when they warn that they cannot parse it.
    "nio": logging.CRITICAL + 1,
    "telegram": logging.CRITICAL + 1,
}


class _RedactingFormatter(logging.Formatter):
    """Works on the finished text, so that arguments and tracebacks are covered too."""

    def __init__(self, secrets: Sequence[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        spellings = {spelling for secret in secrets if secret for spelling in _spellings(secret)}
        # Longest first: one secret may begin with another.
        ordered = sorted(spellings, key=len, reverse=True)
        self._secrets = re.compile("|".join(map(re.escape, ordered)) or "(?!)", re.IGNORECASE)

    def format(self, record: logging.LogRecord) -> str:
        try:
            text = super().format(record)
        except (TypeError, ValueError, KeyError):
            # Left to itself, logging would print the arguments unredacted.
            text = f"Malformed log call at {record.pathname}:{record.lineno}"
        return self._secrets.sub("[redacted]", text)


def _spellings(secret: str) -> set[str]:
    return {
        secret,
        quote(secret),
        quote(secret, safe=""),
        quote_plus(secret),
        repr(secret)[1:-1],
        repr(secret.encode())[2:-1],
        json.dumps(secret)[1:-1],
    }


def configure(
    secrets: Sequence[str], *, file: Path | None = None, level: int = logging.INFO
) -> None:
    """Sends the log to standard error, or to `file`. A later call replaces an earlier one."""
    handler = _file_handler(file) if file else logging.StreamHandler()
    handler.setFormatter(_RedactingFormatter(secrets))
    logging.basicConfig(level=level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name, floor in _LIBRARY_LEVELS.items():
        logging.getLogger(name).setLevel(max(level, floor))


def _file_handler(file: Path) -> logging.Handler:
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return RotatingFileHandler(
            file,
            maxBytes=MAX_FILE_BYTES,
            backupCount=2,
            encoding="utf-8",
            errors="backslashreplace",
        )
    except OSError as error:
        raise SetupError(f"{file}: cannot write the log: {error.strerror}") from None
