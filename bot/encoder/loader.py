"""Getting the configured encoder ready, without holding up the event loop."""

import asyncio
import logging
import shutil
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Protocol

from bot.encoder.source import EncoderError, Source
from learning.similarity.features import Encoder
from learning.similarity.learner import NO_ENCODER
from skills.language.words import shorten

log = logging.getLogger(__name__)
_LOGGED_STEP = 10
_LONGEST_WAIT = 10


async def load(setting: str, progress: Callable[[int], None]) -> Encoder:
    """Reports per cent only if the encoder has to be prepared first. Raises `EncoderError`."""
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


def _open(folder: Path) -> Encoder:
    try:
        # Imported here, off the event loop, and only by those who use an encoder.
        from bot.encoder.runtime import OnnxEncoder

        encoder = OnnxEncoder(folder)
        encoder.encode("Probe")
    except Exception as error:
        raise EncoderError(shorten(f"{type(error).__name__}: {error}", 300)) from error
    return encoder


async def _prepare(source: Source, folder: Path, progress: Callable[[int], None]) -> None:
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


class EncoderUser(Protocol):
    async def use(self, encoder: Encoder) -> None: ...


class EncoderListener(Protocol):
    def progress(self, percent: int) -> None: ...

    def ready(self) -> None: ...

    def failed(self, cause: str) -> None: ...


class _LoggingListener:
    def __init__(self) -> None:
        self._next = 0

    def progress(self, percent: int) -> None:
        if percent >= self._next:
            log.info("Fetching and preparing the encoder, once: %d %%", percent)
            self._next = percent - percent % _LOGGED_STEP + _LOGGED_STEP

    def ready(self) -> None:
        if self._next:
            log.info("The encoder is ready")

    def failed(self, cause: str) -> None:
        log.warning("No encoder, so going on with n-grams until the next start: %s", cause)


async def start(user: EncoderUser, setting: str, news: EncoderListener | None = None) -> bool:
    """Whether it now has an encoder."""
    if setting == NO_ENCODER:
        return False
    news = news or _LoggingListener()
    try:
        await user.use(await load(setting, news.progress))
    except Exception as error:
        if not isinstance(error, EncoderError):
            log.exception("Could not start the encoder")
        news.failed(str(error))
        return False
    news.ready()
    return True


@asynccontextmanager
async def in_background(
    user: EncoderUser, setting: str, news: EncoderListener | None = None
) -> AsyncIterator[None]:
    starting = asyncio.create_task(start(user, setting, news))
    try:
        # A second's wait spares the first messages after a restart from being judged on n-grams.
        if is_prepared(setting):
            await asyncio.wait([starting], timeout=_LONGEST_WAIT)
        yield
    finally:
        starting.cancel()
        await asyncio.wait([starting])
