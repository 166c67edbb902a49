"""Handing the encoder to those who use it. Whatever goes wrong, the bot carries on with n-grams."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Protocol

from bot.encoder.loading import is_prepared, load
from bot.encoder.source import EncoderError
from learning.similarity.features import Encoder
from learning.similarity.learner import NO_ENCODER

log = logging.getLogger(__name__)

_LOGGED_STEP = 10
_LONGEST_WAIT = 10


class EncoderUser(Protocol):
    async def use(self, encoder: Encoder) -> None: ...


class News(Protocol):
    def progress(self, percent: int) -> None: ...

    def ready(self) -> None: ...

    def failed(self, cause: str) -> None: ...


class _LoggedNews:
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


async def start(user: EncoderUser, setting: str, news: News | None = None) -> bool:
    """Whether it now has an encoder."""
    if setting == NO_ENCODER:
        return False
    news = news or _LoggedNews()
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
    user: EncoderUser, setting: str, news: News | None = None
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
