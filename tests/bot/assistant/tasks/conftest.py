import pytest

from tests.support.scripted_llm import ScriptedLlm
from tests.support.talk import Talk


@pytest.fixture
async def llm():
    async with ScriptedLlm() as endpoint:
        endpoint.default = "Bitte sehr."
        yield endpoint


@pytest.fixture
def model(llm):
    return {"base_url": llm.base_url, "model": "scripted"}


@pytest.fixture
async def talk(tmp_path, model):
    async with Talk(tmp_path, llm=model) as talk:
        yield talk
