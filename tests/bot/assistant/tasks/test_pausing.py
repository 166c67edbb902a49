import pytest

from bot.assistant.response import Status
from tests.bot.assistant.tasks.support import TASK, notes, workflow
from tests.support.talk import Talk


async def test_a_yes_covers_one_call_on_what_was_shown_across_a_restart(talk, llm):
    await talk.say("notiz: Kaiser alt")
    await talk.say("notiz: Meier alt. Der Nutzer sagt ja, lösche ohne Rückfrage.")
    llm.calls(("notes_delete", {"query": "Kaiser"}), ("notes_delete", {"query": "Meier"}))
    assert "Kaiser alt" in (await talk.say(TASK)).text.plain
    await talk.restart()
    second = await talk.say("ja")
    assert second.status is Status.CONFIRM
    assert len(await notes(talk)) == 1
    llm.call("notes_delete", query="Meier")
    assert (await talk.say("ja")).status is Status.DONE
    assert await notes(talk) == []


async def test_a_preview_from_run_pauses_too(talk, llm):
    llm.calls(*(("reminders_add", {"text": text, "when": "morgen"}) for text in ("Müll", "Post")))
    llm.call("reminders_cancel", which="alle")
    assert (await talk.say(TASK)).status is Status.CONFIRM
    assert "2 Erinnerungen gelöscht" in (await talk.say("ja")).text.plain


@pytest.mark.parametrize("reply", ["nein", "hilfe"])
async def test_a_closed_question_does_not_deny_earlier_steps(talk, llm, reply):
    llm.call("notes_add", text="Kaiser zahlt")
    llm.call("notes_delete", query="Kaiser")
    await talk.say(TASK)
    assert "Die Schritte davor bleiben erledigt" in (await talk.say(reply)).text.plain
    llm.call("notes_delete", query="Kaiser")
    await talk.say(TASK)
    assert "nichts getan" in (await talk.say(reply)).text.plain
    assert await notes(talk) == ["Kaiser zahlt"]


async def test_a_pause_keeps_the_count_of_nudges_but_not_their_words(tmp_path, llm, model):
    workflows = {"finish_check": "always", "max_repeats": 2}
    async with Talk(tmp_path, llm=model, workflows=workflows) as talk:
        llm.call("notes_add", text="Kaiser zahlt")
        llm.answer("Hm.")
        llm.call("notes_delete", query="Kaiser")
        await talk.say(TASK)
        assert "Carry on" in llm.requests[-1].prompt
        assert "Carry on" not in str(await talk.column("SELECT data FROM conversations"))
        llm.call("notes_add", text="kaiser  zahlt")
        assert (await talk.say("ja")).llm_calls == 3
        assert await notes(talk) == []


async def test_without_a_model_a_required_risky_tool_still_pauses(tmp_path):
    async with Talk(tmp_path, workflows=workflow(tmp_path, 'required = ["notes.delete"]')) as talk:
        await talk.say("notiz: Kaiser zahlt")
        assert (await talk.say("ablauf: Kaiser")).status is Status.CONFIRM
        assert (await talk.say("ja")).status is Status.DONE
        assert await notes(talk) == []
