import asyncio
from functools import cache

import pytest

from bot.encoder.loading import load
from bot.encoder.source import DEFAULT


@pytest.fixture(scope="session")
def encoder():
    """The real default encoder. The first run fetches it."""
    loaded = asyncio.run(load(DEFAULT, lambda percent: None))
    loaded.encode = cache(loaded.encode)
    return loaded
