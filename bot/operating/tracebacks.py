"""Tracebacks that show where and what went wrong, and none of the data involved."""

import errno
import traceback
from collections.abc import Iterator


def kind_of(error: BaseException) -> str:
    """The type, with the system's or SQLite's error code where there is one."""
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    code = getattr(error, "sqlite_errorname", None)
    if isinstance(error, OSError) and isinstance(error.errno, int):
        code = errno.errorcode.get(error.errno)
    return f"{name} ({code})" if code else name


def without_messages(error: BaseException) -> str:
    return "".join(_lines(error, set())) + "(log.details = true adds the error's message)"


def _lines(error: BaseException, seen: set[int]) -> Iterator[str]:
    seen.add(id(error))
    earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for other in (earlier, *members):
        if other is not None and id(other) not in seen:
            yield from _lines(other, seen)
            yield "\nThat led to:\n\n"
    yield "Traceback (most recent call last):\n"
    yield from traceback.format_tb(error.__traceback__)
    yield f"{kind_of(error)}\n"
