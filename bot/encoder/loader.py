"""Loads the configured encoder off the event loop, and prepares it first if it is not cached."""

import asyncio
import logging
import shutil
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Protocol

from bot.encoder.source import EncoderError, Source, require_runtime
from learning.similarity.learner import NO_ENCODER
from skills.core.encoder import TokenEncoder
from skills.language.words import shorten

log = logging.getLogger(__name__)
_LOGGED_PERCENT_STEP = 10
_LONGEST_WAIT = 10


class EncoderUser(Protocol):
    """What is given the encoder once it is loaded, such as the learner."""

    async def use(self, encoder: TokenEncoder) -> None: ...


class EncoderListener(Protocol):
    """What is told how the loading goes, to show it or to log it."""

    def progress(self, percent: int) -> None: ...

    def ready(self) -> None: ...

    def failed(self, cause: str) -> None: ...


async def load(setting: str, progress: Callable[[int], None]) -> TokenEncoder:
    """The encoder that the setting names. Raises `EncoderError`.

    `progress` is called, in per cent, only if the encoder has to be prepared first.
    """
    require_runtime()
    source = Source(setting)
    folder = source.prepared_folder()
    if folder.exists():
        try:
            return await asyncio.to_thread(_open, folder)
        except EncoderError as error:
            log.warning("The prepared encoder is damaged, and is made anew: %s", error)
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
    progress(0)
    await _prepare(source, folder, progress)
    return await asyncio.to_thread(_open, folder)


def is_prepared(setting: str) -> bool:
    try:
        return Source(setting).prepared_folder().exists()
    except EncoderError:
        return False


async def start(user: EncoderUser, setting: str, listener: EncoderListener | None = None) -> bool:
    """Loads the encoder and gives it to `user`. Returns whether that worked; never raises."""
    if setting == NO_ENCODER:
        return False
    listener = listener or _LoggingListener()
    try:
        await user.use(await load(setting, listener.progress))
    except Exception as error:
        if not isinstance(error, EncoderError):
            log.exception("Could not start the encoder")
        listener.failed(str(error))
        return False
    listener.ready()
    return True


@asynccontextmanager
async def in_background(
    user: EncoderUser, setting: str, listener: EncoderListener | None = None
) -> AsyncIterator[None]:
    """Runs `start` beside the block, and cancels it when the block ends."""
    starting = asyncio.create_task(start(user, setting, listener))
    try:
        # A prepared encoder loads in about a second. Waiting gives it to the first messages too.
        if is_prepared(setting):
            await asyncio.wait([starting], timeout=_LONGEST_WAIT)
        yield
    finally:
        starting.cancel()
        await asyncio.wait([starting])


def _open(folder: Path) -> TokenEncoder:
    try:
        # Imported here, off the event loop, and only by those who use an encoder.
        from bot.encoder.runtime import OnnxEncoder

        encoder = OnnxEncoder(folder)
        encoder.encode("Probe")
    except Exception as error:
        raise EncoderError(shorten(f"{type(error).__name__}: {error}", 300)) from error
    return encoder


async def _prepare(source: Source, folder: Path, progress: Callable[[int], None]) -> None:
    """Runs `bot.encoder.prepare` as a child process, and passes on its progress."""
    # -P: a bot.py in the working folder must not be taken for this package.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "bot.encoder.prepare", source.setting, folder),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
    )
    cause = ""
    try:
        while process.stdout and (line := await process.stdout.readline()):
            if line.strip().isdigit():
                progress(int(line))
            else:
                cause = line.decode(errors="replace")
        await process.wait()
    finally:
        if process.returncode is None:
            process.terminate()
            await process.communicate()
    if process.returncode:
        raise EncoderError(shorten(cause, 300) or f"preparing it ended with {process.returncode}")


class _LoggingListener:
    """The default `EncoderListener`, which writes to the log."""

    def __init__(self) -> None:
        self._next_percent = 0

    def progress(self, percent: int) -> None:
        if percent >= self._next_percent:
            log.info("Fetching and preparing the encoder, once: %d %%", percent)
            self._next_percent = percent - percent % _LOGGED_PERCENT_STEP + _LOGGED_PERCENT_STEP

    def ready(self) -> None:
        if self._next_percent:
            log.info("The encoder is ready")

    def failed(self, cause: str) -> None:
        log.warning("No encoder, so going on with n-grams until the next start: %s", cause)
