"""Tasks against mocks that refuse as the real services do."""

import pytest

from bot.assistant.response import Status
from skills.workflows.tool_loop.state import from_json
from tests.bot.assistant.tasks.support import TASK, notes
from tests.bot.assistant.tasks.test_interruptions import crash
from tests.support.providers import DeepSeek, Gemini, Groq, OpenAi, Provider
from tests.support.talk import Talk


@pytest.mark.parametrize("provider", [Gemini, DeepSeek])
async def test_an_answers_own_fields_go_back_after_a_crash_and_a_pause(talk, llm, provider):
    llm.provider = provider()
    llm.calls(("notes_add", {"text": "Kaiser zahlt"}), ("notes_add", {"text": "Meier zahlt"}))
    llm.hang()
    await crash(talk, TASK, llm.hanging)
    llm.call("notes_delete", query="Kaiser")
    assert "opaque" not in (await talk.say(TASK, id="7")).text.plain
    await talk.restart()
    assert (await talk.say("ja")).status is Status.DONE
    assert len(llm.requests) == 4
    assert all(value in str(llm.requests[-1].body) for value in llm.provider.issued[:2])


async def test_a_nudged_answer_keeps_its_reasoning(talk, llm):
    llm.provider = DeepSeek()
    llm.answer("Ich habe die Notiz gespeichert.")
    llm.call("notes_add", text="Kaiser zahlt")
    assert (await talk.say(TASK)).llm_calls == 3
    assert llm.requests[-1].body["messages"][2]["reasoning_content"] == llm.provider.issued[0]


@pytest.mark.parametrize("provider", [Gemini, DeepSeek, Groq, OpenAi])
async def test_a_task_goes_on_after_a_first_call_that_cannot_run(talk, llm, provider):
    llm.provider = provider()
    llm.calls(("invented", {}), ("notes_add", {"text": "eins"}))
    llm.call("notes_add", text="zwei")
    assert (await talk.say(TASK)).status is Status.DONE
    assert await notes(talk) == ["eins", "zwei"]
    assert len(llm.requests) == 4, "one request is refused, and the cure is kept"


@pytest.mark.parametrize("provider", [Gemini, DeepSeek])
async def test_a_task_that_was_paused_without_such_fields_resumes(talk, llm, provider):
    llm.provider = Provider()
    llm.call("notes_add", text="Kaiser zahlt")
    llm.call("notes_delete", query="Kaiser")
    await talk.say(TASK)
    llm.provider = provider()
    assert (await talk.say("ja")).status is Status.DONE


def test_a_checkpoint_of_the_first_release_keeps_its_form():
    call = {"name": "notes_add", "args": {"text": "eins"}, "id": "call_1"}
    stored = {"history": [{"role": "assistant", "text": "", "calls": [call]}], "rounds": 1}
    assert from_json(stored).as_json() == stored


async def test_fields_that_cannot_be_stored_do_not_cost_the_task(talk, llm):
    llm.provider = DeepSeek()
    llm.provider.issue = lambda: "half an emoji \ud83d"
    llm.call("notes_add", text="eins")
    assert (await talk.say(TASK)).status is Status.DONE


async def test_only_requests_with_tools_lose_the_configured_reasoning(tmp_path, llm, model):
    llm.provider = OpenAi()
    async with Talk(tmp_path, llm=model | {"reasoning_effort": "low"}) as talk:
        await talk.say(TASK)
        await talk.say("Wie steht es um Kaiser?")
    efforts = [(bool(r.tools), r.body["reasoning_effort"]) for r in llm.requests]
    assert efforts[:3] == [(True, "low"), (True, "none"), (False, "low")]


async def test_spent_credit_in_a_task_reaches_the_admin(talk, llm):
    await talk.say("hilfe", "admin")
    llm.fail(400, "Your credit balance is too low to access the Anthropic API.")
    assert "insufficient_quota" in str((await talk.say(TASK)).notices)
