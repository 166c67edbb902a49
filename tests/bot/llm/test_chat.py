import pytest

from bot.config.schema import LlmSettings
from bot.llm.client import ModelClient
from bot.llm.parser import without_thoughts
from skills.core.llm import ChatMessage, ToolSpec

TOOL = ToolSpec("notes_search", "Finds notes.", {"type": "object", "properties": {}})


@pytest.fixture
async def chat(llm, time):
    client = ModelClient(LlmSettings(base_url=llm.base_url, model="scripted"), sleep=time.sleep)
    yield lambda *tools: client.chat([ChatMessage("user", "Und Kaiser?")], tools)
    await client.close()


async def test_a_chat_names_tools_only_if_it_has_some_and_forces_none(chat, llm):
    await chat()
    await chat(TOOL)
    plain, with_tool = (set(request.body) for request in llm.requests)
    assert plain == {"model", "messages", "temperature", "max_tokens"}
    assert with_tool - plain == {"tools"}


async def test_a_chat_is_retried_in_the_endpoints_dialect(chat, llm):
    llm.fail(503)
    llm.fail(400, "Unsupported parameter: temperature")
    llm.answer("Gut.")
    completion = await chat()
    assert (completion.message.text, completion.usage.calls) == ("Gut.", 3)


async def test_arguments_are_one_json_object_or_none(chat, llm):
    texts = '{"a": 1}', "", '{"a": ', "[1]", "{}{}", '{"a": NaN}', '{"a": "\\ud83d"}'
    llm.calls(*(("notes_search", text) for text in texts), finish_reason="stop")
    calls = (await chat(TOOL)).message.calls
    assert [call.args for call in calls] == [{"a": 1}, {}, *[None] * 5]


async def test_a_cut_off_answer_is_a_failure_that_still_costs(chat, llm):
    llm.calls(("notes_search", {}), finish_reason="length")
    completion = await chat(TOOL)
    assert (completion.message, completion.usage.charged) == (None, 110)


@pytest.mark.parametrize("text", ["<think>hm</think> Gut.", "hm</think>Gut.", "Gut.<think>hm"])
def test_thoughts_are_stripped(text):
    assert without_thoughts(text) == "Gut."
