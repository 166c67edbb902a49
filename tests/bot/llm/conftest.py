import contextlib

import pytest

from bot.config.schema import LlmSettings
from bot.llm.client import ModelClient
from tests.support.scripted_llm import ScriptedLlm


class ScriptedTime:
    def __init__(self):
        self.now = 0.0
        self.waits = []

    async def sleep(self, seconds):
        self.waits.append(seconds)


@pytest.fixture
def time():
    return ScriptedTime()


@pytest.fixture
async def llm():
    async with ScriptedLlm() as endpoint:
        yield endpoint


@pytest.fixture
async def connect(llm, time):
    """Makes a client with these settings, and gives a function that asks it once."""
    async with contextlib.AsyncExitStack() as clients:

        def connect(**settings):
            defaults = {"base_url": llm.base_url, "model": "scripted", "timeout": 60}
            client = ModelClient(
                LlmSettings(**defaults | settings), clock=lambda: time.now, sleep=time.sleep
            )
            clients.push_async_callback(client.close)
            schema = {"type": "object", "properties": {"skill": {"type": "string"}}}
            return lambda text="Und Kaiser?": client.complete_json("Pick a skill.", text, schema)

        yield connect


@pytest.fixture
def ask(connect):
    return connect()
