import pytest

from tests.support.matrix_bot import ChannelUnderTest
from tests.support.matrix_people import Person, register
from tests.support.matrix_program import Program
from tests.support.matrix_proxy import faulty_proxy


@pytest.fixture
async def proxy(synapse):
    async with faulty_proxy(synapse.url) as running:
        yield running


@pytest.fixture
async def account(synapse):
    return await register(synapse.url, "gemerkt")


@pytest.fixture
async def stopped_bot(proxy, account, tmp_path):
    bot = ChannelUnderTest(proxy.url, account, tmp_path / "matrix")
    yield bot
    await bot.stop()


@pytest.fixture
async def bot(stopped_bot):
    await stopped_bot.start()
    return stopped_bot


@pytest.fixture
async def anna(synapse):
    person = await Person(synapse.url, await register(synapse.url, "anna")).log_in()
    yield person
    await person.close()


@pytest.fixture
async def ben(synapse):
    person = await Person(synapse.url, await register(synapse.url, "ben")).log_in()
    yield person
    await person.close()


@pytest.fixture
async def program(proxy, account, tmp_path):
    program = Program(tmp_path, proxy.url, account)
    yield program
    await program.stop()
    assert "Traceback" not in program.log
