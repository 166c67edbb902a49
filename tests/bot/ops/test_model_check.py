import pytest

from bot.config.schema import LlmSettings
from bot.ops.checks import model
from tests.support.providers import DeepSeek, Gemini, Ollama, OpenAi, gemini_error
from tests.support.scripted_llm import ScriptedLlm


async def check(llm, **settings):
    llm.answer({"ok": True})
    llm.call("look_up", thing="kite")
    return await model.check_model(LlmSettings(base_url=llm.base_url, model="small", **settings))


@pytest.mark.parametrize("provider", [Gemini, DeepSeek, OpenAi, Ollama])
async def test_a_tool_is_called_and_its_result_sent(llm, provider):
    llm.provider = provider()
    assert (await check(llm, max_tokens=4000)).verdict == "ok"
    assert llm.requests[-1].body["messages"][-1]["role"] == "tool"


@pytest.mark.parametrize(
    ("provider", "said"),
    [
        (Ollama(thinks=2000), "thinking used up"),
        (Ollama(thinks=100), 'llm.reasoning_effort = "none"'),
        (Ollama(has_tools=False), "a model that can call tools"),
    ],
)
async def test_the_real_cause_is_named(llm, provider, said):
    llm.provider = provider
    result = await check(llm)
    assert (result.verdict, said in result.text) == ("warn", True), result


async def test_a_refused_second_round_is_found(llm):
    llm.answer({"ok": True})
    llm.call("look_up", thing="kite")
    llm.respond(gemini_error("Corrupted thought signature."), status=400)
    assert "a tool's result failed (HTTP 400 thought_signature)" in (await check(llm)).text


async def test_a_model_that_ignores_the_tool_is_found(llm):
    llm.answer({"ok": True}, times=2)
    assert "called no tool" in (await check(llm)).text


async def test_a_bad_key_sent_as_400_is_named(llm):
    llm.respond(gemini_error("API key not valid. Please pass a valid API key."), status=400)
    result = await check(llm)
    assert result.is_fault
    assert "llm.api_key" in result.text


@pytest.mark.parametrize(("length", "verdict"), [(4096, "warn"), (16384, "ok")])
async def test_ollamas_small_context_is_warned_of(llm, length, verdict):
    other = {"name": "other:latest", "context_length": 2048}
    llm.loaded = [other, {"name": "small:latest", "context_length": length}]
    result = await check(llm)
    assert result.verdict == verdict
    assert ("OLLAMA_CONTEXT_LENGTH" in result.text) == (verdict == "warn")


@pytest.mark.parametrize("in_container", [True, False])
async def test_localhost_in_a_container_gets_a_hint(tmp_path, monkeypatch, in_container):
    monkeypatch.setattr(model, "CONTAINER_MARKS", [tmp_path] if in_container else [])
    async with ScriptedLlm() as stopped:
        pass
    assert ("host.docker.internal" in (await check(stopped)).text) == in_container
