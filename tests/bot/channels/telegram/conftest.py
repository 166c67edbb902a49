import pytest

from tests.bot.channels.telegram.running import receiving
from tests.support.fake_telegram import FakeTelegram
from tests.support.intake import MemoryIntake


@pytest.fixture
async def telegram():
    async with FakeTelegram() as fake:
        yield fake


@pytest.fixture
def intake():
    return MemoryIntake()


@pytest.fixture
async def channel(telegram, intake):
    async with receiving(telegram, intake) as running:
        yield running


@pytest.fixture
def anna(telegram):
    return telegram.person(4711)


@pytest.fixture
def ben(telegram):
    return telegram.person(4712)


@pytest.fixture
def group(telegram):
    return telegram.group()
