"""What is sent, and what is made of the response."""

import logging

import pytest

from skills.core.llm import Completion, Usage
from tests.support.providers import Ollama

HELP = {"skill": "help"}


async def test_an_answer_comes_with_its_usage(llm, ask):
    llm.answer(HELP)
    assert await ask() == Completion(HELP, Usage(calls=1, prompt_tokens=100, completion_tokens=10))


async def test_the_schema_is_in_the_prompt_as_well_as_in_the_format(llm, ask):
    await ask()
    body = llm.requests[0].body
    system, user = body["messages"]
    assert body["model"] == "scripted"
    assert "skill" in body["response_format"]["json_schema"]["schema"]["properties"]
    assert system["content"].startswith("Pick a skill.")
    assert '"skill":{"type":"string"}' in system["content"]
    assert user == {"role": "user", "content": "Und Kaiser?"}


@pytest.mark.parametrize(("key", "header"), [("own-key", "Bearer own-key"), (None, None)])
async def test_openai_variables_are_not_picked_up(llm, connect, monkeypatch, key, header):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{llm.base_url}/ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
    await connect(api_key=key)()
    [request] = llm.requests
    assert request.headers.get("authorization") == header
    assert "ambient" not in repr(request)


async def test_content_in_parts_is_read_without_the_thinking(llm, ask):
    thinking = {"type": "thinking", "text": '{"skill": "notes.delete"}'}
    llm.answer([thinking, {"type": "text", "text": '{"skill": "help"}'}])
    assert (await ask()).data == HELP


@pytest.mark.parametrize("usage", [None, "many", {"prompt_tokens": None, "completion_tokens": -1}])
async def test_unusable_usage_counts_as_no_tokens(llm, ask, usage):
    llm.respond({"choices": [{"message": {"content": '{"skill": "help"}'}}], "usage": usage})
    assert await ask() == Completion(HELP, Usage(calls=1))


@pytest.mark.parametrize(
    ("content", "finish_reason"),
    [(HELP, "length"), (HELP, "content_filter"), ("", "stop"), (None, "stop"), ("Hm.", "stop")],
)
async def test_cut_off_or_empty_content_is_paid_for_but_not_used(llm, ask, content, finish_reason):
    llm.answer(content, finish_reason=finish_reason)
    assert await ask() == Completion(None, Usage(1, 100, 10))


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "Overloaded"}},
        {"error": "Overloaded", "choices": [{"message": {"content": '{"skill": "help"}'}}]},
        {"choices": []},
        {"choices": None},
        {"choices": [{"message": None}]},
        [],
        "<html>Please sign in</html>",
        "",
    ],
)
async def test_http_200_without_an_answer_is_a_failure(llm, ask, body):
    llm.respond(body)
    assert await ask() == Completion(None, Usage(calls=1))


@pytest.mark.parametrize("arguments", ['{"skill": "help"}', '{"skill": '])
async def test_no_tools_are_offered_and_a_tool_call_is_no_answer(llm, ask, arguments):
    call = {"type": "function", "function": {"name": "answer", "arguments": arguments}}
    message = {"content": None, "tool_calls": [call]}
    llm.respond({"choices": [{"message": message, "finish_reason": "stop"}]})
    assert (await ask()).data is None
    await ask()
    first, second = (request.body for request in llm.requests[:2])
    assert first == second
    assert not first.keys() & {"tools", "tool_choice"}


async def test_rejected_parameters_are_given_up_and_stay_so(llm, ask):
    llm.fail(400, "Only the default value is supported.", param="temperature")
    llm.fail(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    llm.fail(400, "This response_format type is unavailable")
    llm.answer(HELP, times=2)
    assert await ask() == Completion(HELP, Usage(4, 100, 10))
    assert await ask() == Completion(HELP, Usage(1, 100, 10))
    body = llm.requests[-1].body
    assert body.keys() == {"model", "messages", "max_completion_tokens", "response_format"}
    assert body["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize(
    ("named", "left"), [("response_format", "max_tokens"), ("max_tokens", "response_format")]
)
async def test_a_parameter_is_dropped_when_its_substitute_fails_too(llm, ask, named, left):
    llm.fail(400, param=named, times=2)
    llm.answer(HELP)
    assert (await ask()).data == HELP
    assert llm.requests[-1].body.keys() == {"model", "messages", "temperature", left}


async def test_the_settings_shape_the_request(llm, connect):
    extra = {"temperature": 0.6, "thinking": {"type": "disabled"}}
    await connect(max_tokens=4000, reasoning_effort="low", extra_body=extra)()
    wanted = {"max_tokens": 4000, "reasoning_effort": "low", **extra}
    assert {name: llm.requests[0].body[name] for name in wanted} == wanted


async def test_a_rejected_reasoning_effort_is_dropped(llm, connect):
    llm.fail(400, "Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
    llm.answer(HELP)
    assert (await connect(reasoning_effort="none")()).data == HELP
    assert "reasoning_effort" not in llm.requests[-1].body


async def test_thinking_that_uses_up_the_tokens_is_named_and_has_two_cures(llm, connect, caplog):
    llm.provider, llm.default = Ollama(thinks=2000), HELP
    assert (await connect()()).data is None
    assert "thinking used up" in caplog.text
    assert (await connect(reasoning_effort="none")()).data == HELP
    assert (await connect(max_tokens=4000)()).data == HELP


async def test_a_validators_copy_of_the_request_is_no_complaint(llm, ask):
    detail = {"input": {"temperature": 0}, "loc": ["body", "response_format"], "msg": "Forbidden"}
    llm.respond({"detail": [detail]}, status=422)
    await ask()
    assert llm.requests[1].body["temperature"] == 0
    assert llm.requests[1].body["response_format"] == {"type": "json_object"}


async def test_a_change_that_did_not_help_is_not_kept(llm, ask):
    llm.fail(400, "The messages and max_tokens exceed the context length", times=3)
    assert await ask() == Completion(None, Usage(calls=3))
    await ask()
    assert llm.requests[-1].body == llm.requests[0].body


async def test_text_that_cannot_be_encoded_does_not_raise(ask):
    assert (await ask("half an emoji \ud83d")).data is None


async def test_the_log_holds_neither_key_nor_text(llm, connect, caplog):
    caplog.set_level(logging.DEBUG, logger="bot")
    ask = connect(api_key="sk-invented")
    llm.answer("Kaiser, you say?")
    llm.fail(400, "Cannot process: Und Kaiser?")
    llm.fail(401, "Incorrect API key: sk-invented", code="sk-invented")
    for _ in range(3):
        await ask()
    assert "HTTP 401" in caplog.text
    assert "Kaiser" not in caplog.text
    assert "sk-invented" not in caplog.text
