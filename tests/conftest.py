import asyncio
import os
import sys
from functools import cache

import pytest

from bot.encoder.loading import load
from bot.encoder.source import DEFAULT

# The tests start the program dozens of times, and each start would compile every library anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


@pytest.fixture(scope="session")
def encoder():
    """The real default encoder. The first run fetches it."""
    loaded = asyncio.run(load(DEFAULT, lambda percent: None))
    loaded.encode = cache(loaded.encode)
    return loaded
