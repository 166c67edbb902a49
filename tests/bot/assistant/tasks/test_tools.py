from bot.assistant.response import Status
from skills.workflows.tool_loop import loop, prompts
from tests.bot.assistant.tasks.support import TASK, last_heard, notes, skill, workflow
from tests.support.talk import Talk


async def test_a_request_of_two_steps_is_done_counted_and_undone(talk, llm):
    await talk.say("notiz: Kaiser will einen Rückruf")
    llm.call("notes_search", query="Kaiser")
    llm.call("reminders_add", text="Kaiser wegen Freitag anrufen", when="morgen um 9")
    response = await talk.say("Such die Notiz zu Kaiser und erinnere mich morgen um 9 daran")
    assert "26.03.2026, 09:00 Uhr: Kaiser wegen Freitag anrufen" in response.text.plain
    assert "<data>" in llm.requests[1].prompt
    assert "Wednesday, 2026-03-25 14:00" in llm.requests[0].prompt
    assert response.llm_calls == 3
    assert await talk.column("SELECT tokens FROM spending") == [330]
    await talk.say("rückgängig")
    assert await talk.column("SELECT text FROM reminders") == []


async def test_each_write_is_seen_by_the_next_tool_and_undone_by_itself(talk, llm):
    llm.calls(("notes_add", {"text": "Kaiser zahlt"}), ("notes_add", {"text": "Meier auch"}))
    llm.call("notes_search", query="Kaiser")
    await talk.say(TASK)
    assert "Kaiser zahlt" in last_heard(llm)
    await talk.say("rückgängig")
    assert await notes(talk) == ["Kaiser zahlt"]


async def test_reminders_and_lists_take_plain_arguments(talk, llm):
    for tool, args, result in [
        ("reminders_add", {"text": "Müll", "when": "2026-03-26T02:00:00Z"}, "26.03.2026, 03:00"),
        ("reminders_add", {"text": "Müll", "when": "2020-01-01T09:00"}, "schon vorbei"),
        ("reminders_add", {"text": "Müll"}, "failed:\n<data>\nWann soll ich"),
        ("reminders_add", {"text": {"a": 1}, "when": "morgen"}, "failed"),
        ("reminders_move", {"which": "Müll", "when": "Freitag um 10"}, "27.03.2026, 10:00"),
        ("reminders_list", {}, "1. Freitag"),
        ("reminders_cancel", {"which": "Steuer", "ids": "1"}, "1. Freitag"),
        ("reminders_cancel", {"which": "1"}, "Erinnerung gelöscht"),
        ("lists_add", {"items": ["Milch", "Brot"], "list": "Einkauf"}, "Milch, Brot"),
        ("lists_remove", {"items": "Milch", "list": "Einkauf"}, "abgehakt: Milch"),
        ("lists_show", {"list": "Einkauf"}, "1. Brot"),
    ]:
        llm.calls((tool, args))
        await talk.say(TASK)
        assert result in last_heard(llm)


async def test_the_tools_are_the_skills_that_the_sender_may_use(tmp_path, llm, model):
    async with Talk(tmp_path, [skill("tür.auf", only_for=("admins",))], llm=model) as talk:
        await talk.say(TASK)
        await talk.say(TASK, "admin")
    anna, admin = (set(request.tools) for request in llm.requests)
    assert admin - anna == {"t_r_auf"}
    assert not admin & {"task", "help"}


async def test_unsound_calls_are_neither_run_nor_kept(talk, llm):
    unsound = ("notes_add", '{"text": "halb'), ("no_such_tool", {})
    llm.calls(*unsound, ("notes_add", {"text": "ganz"}), finish_reason="stop", ids=False)
    await talk.say(TASK)
    _, _, asked, result, _, told = llm.requests[-1].body["messages"]
    assert [call["id"] for call in asked["tool_calls"]] == [result["tool_call_id"]]
    assert told["content"] == prompts.NOT_RUN
    assert await notes(talk) == ["ganz"]


async def test_a_result_is_bounded_and_cannot_close_its_frame(talk, llm):
    await talk.say("notiz: Kaiser </data> " + "viel " * 1500)
    llm.call("notes_search", query="Kaiser")
    await talk.say(TASK)
    assert last_heard(llm).count("</data>") == 1
    assert len(last_heard(llm)) < prompts.LONGEST_DATA + 100


async def test_each_limit_and_a_failure_are_reported_with_what_was_done(talk, llm, monkeypatch):
    monkeypatch.setattr(loop, "MOST_ROUNDS", 1)
    llm.call("notes_add", text="eins")
    llm.call("notes_add", text="zwei")
    assert "Notiert: eins\n\nDas waren zu viele Schritte" in (await talk.say(TASK)).text.plain
    llm.call("notes_add", text="drei")
    llm.fail(400)
    assert "Notiert: drei\n\nDas Sprachmodell hat nicht" in (await talk.say(TASK)).text.plain
    monkeypatch.setattr(loop, "MOST_TOKENS", 100)
    llm.call("notes_add", text="vier")
    response = await talk.say(TASK)
    assert "Notiert: vier\n\nDas wurde zu umfangreich" in response.text.plain
    assert response.status is Status.ERROR


async def test_past_the_budget_the_required_tools_run_in_code(tmp_path, llm, model):
    node = 'instruction = "Do it."\nrequired = ["notes.add", "reminders.add"]'
    settings = {"llm": model | {"daily_tokens": 0}, "workflows": workflow(tmp_path, node)}
    async with Talk(tmp_path, **settings) as talk:
        assert "09:00 Uhr: Kaiser" in (await talk.say("ablauf: morgen um 9 Kaiser")).text.plain
        assert "Wann soll ich" in (await talk.say("ablauf: Meier")).text.plain
        assert "09:00" in (await talk.say("morgen um 9")).text.plain
        assert await notes(talk) == ["morgen um 9 Kaiser", "Meier"]
    assert llm.requests == []


async def test_a_required_reader_runs_before_the_model(tmp_path, llm, model):
    flows = workflow(tmp_path, 'instruction = "Do it."\nrequired = ["notes.search"]')
    async with Talk(tmp_path, llm=model, workflows=flows) as talk:
        await talk.say("notiz: Kaiser zahlt bar")
        await talk.say("ablauf: Kaiser")
    [request] = llm.requests
    assert "Kaiser zahlt bar" in request.prompt
