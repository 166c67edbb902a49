"""Getting the configured encoder ready, without holding up the event loop."""

import asyncio
import logging
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from bot.encoder.source import EncoderError, Source
from learning.similarity.features import Encoder
from skills.core.text import shorten

log = logging.getLogger(__name__)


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
