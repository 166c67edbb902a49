"""Logging set-up: one destination, with secrets redacted and message texts left out.

Tracebacks show where an error happened and its type, but none of the data involved.
"""

import copy
import errno
import json
import logging
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType
from urllib.parse import quote_plus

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
    "matplotlib": logging.WARNING,
    "openai": logging.WARNING,
    "peewee": logging.WARNING,
    # These quote a whole event or response when they cannot parse it. "client" is the MCP SDK's.
    "client": logging.CRITICAL + 1,
    "mcp": logging.CRITICAL + 1,
    "nio": logging.CRITICAL + 1,
    "telegram": logging.CRITICAL + 1,
}


class _RedactingFormatter(logging.Formatter):
    """A formatter that redacts the finished text, so arguments and tracebacks are covered too."""

    def __init__(self, secrets: Sequence[str], *, details: bool) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self.redact = redactor(secrets)
        self.details = details

    def format(self, record: logging.LogRecord) -> str:
        record = _without_needless_traceback(record)
        try:
            text = super().format(record if self.details else _without_user_text(record))
        except (TypeError, ValueError, KeyError):
            # Left to itself, logging would print the arguments unredacted.
            text = f"Malformed log call at {record.pathname}:{record.lineno}"
        return self.redact(text)


def configure(
    secrets: Sequence[str],
    *,
    file: Path | None = None,
    level: int = logging.INFO,
    details: bool = False,
) -> None:
    """Send the log to standard error, or to `file`. A later call replaces an earlier one."""
    handler = _file_handler(file) if file else logging.StreamHandler()
    formatter = _RedactingFormatter(secrets, details=details)
    handler.setFormatter(formatter)
    # The levels below are not enough: OPENAI_LOG resets one when the SDK is imported.
    handler.addFilter(_reaches_library_level)
    logging.basicConfig(level=level, handlers=[handler], force=True)
    logging.captureWarnings(True)
    sys.excepthook = partial(_report_crash, formatter, file)
    for name, floor in _LIBRARY_LEVELS.items():
        logging.getLogger(name).setLevel(max(level, floor))


def _report_crash(
    formatter: _RedactingFormatter,
    file: Path | None,
    kind: type[BaseException],
    error: BaseException,
    traceback: TracebackType | None,
) -> None:
    """Log an uncaught exception. Python's own report would bypass the redaction."""
    logging.getLogger(__name__).critical("Crashed", exc_info=(kind, error, traceback))
    if file:
        cause = repr(error) if formatter.details else kind_of(error)
        print(formatter.redact(f"Crashed: {cause}. See {file}"), file=sys.stderr)


def _reaches_library_level(record: logging.LogRecord) -> bool:
    return record.levelno >= _LIBRARY_LEVELS.get(record.name.partition(".")[0], logging.NOTSET)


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


def _without_needless_traceback(original: logging.LogRecord) -> logging.LogRecord:
    """Return the record with a `SetupError` as its one line, which says all there is to do."""
    if not (original.exc_info and isinstance(error := original.exc_info[1], SetupError)):
        return original
    record = copy.copy(original)
    record.exc_info, record.exc_text = None, str(error)
    return record


def _without_user_text(original: logging.LogRecord) -> logging.LogRecord:
    """Return a copy with exception types in place of their messages, which may quote a user."""
    record = copy.copy(original)
    if record.name == "asyncio":
        # asyncio's message continues with the repr of a task, an exception or callback arguments.
        record.msg, record.args = re.split(r"[(<\n]", record.getMessage())[0], None
    if record.exc_info and (error := record.exc_info[1]):
        record.exc_info, record.exc_text = None, without_messages(error)
        if isinstance(record.args, tuple):
            record.args = tuple(kind_of(error) if a is error else a for a in record.args)
    return record


def redactor(secrets: Sequence[str]) -> Callable[[str], str]:
    """Return a function that replaces each secret, in any encoding, with "[redacted]"."""
    # Longest first: one secret may begin with another.
    ordered = sorted(filter(None, secrets), key=len, reverse=True)
    return partial(re.compile("|".join(map(_pattern, ordered)) or "(?!)").sub, "[redacted]")


def _pattern(secret: str) -> str:
    """Return a regex for the secret, built per character, as URL encoders escape differently."""
    return "".join(map(_spellings, secret))


def _spellings(character: str) -> str:
    raw = character.encode(errors="surrogateescape")
    percent = "".join(f"%{byte:02X}" for byte in raw)
    spellings = {character, percent, percent.lower(), quote_plus(raw)}
    spellings |= {json.dumps(character)[1:-1], repr(raw)[2:-1], character.replace("'", r"\'")}
    return f"(?:{'|'.join(map(re.escape, sorted(spellings, key=len, reverse=True)))})"


def kind_of(error: BaseException) -> str:
    """Return the error's type name, with the system's or SQLite's error code if it has one."""
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    code = getattr(error, "sqlite_errorname", None)
    if isinstance(error, OSError) and isinstance(error.errno, int):
        code = errno.errorcode.get(error.errno)
    return f"{name} ({code})" if code else name


def without_messages(error: BaseException) -> str:
    """Return the error's traceback, with its causes, but without any exception message."""
    return "".join(_traceback_lines(error, set())) + "(log.details = true adds the error's message)"


def _traceback_lines(error: BaseException, seen: set[int]) -> Iterator[str]:
    seen.add(id(error))
    earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for other in (earlier, *members):
        if other is not None and id(other) not in seen:
            yield from _traceback_lines(other, seen)
            yield "\nThat led to:\n\n"
    yield "Traceback (most recent call last):\n"
    yield from traceback.format_tb(error.__traceback__)
    yield f"{kind_of(error)}\n"
