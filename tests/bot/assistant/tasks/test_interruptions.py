import asyncio

from bot.assistant import run_skill
from skills.core.skill import Result, Risk
from skills.language.reply import Text
from tests.bot.assistant.tasks.support import TASK, notes, skill
from tests.support import scripted_channel
from tests.support.scripted_channel import ScriptedChannel, Slow
from tests.support.talk import Talk


async def crash(talk, text, once):
    saying = asyncio.create_task(talk.say(text, id="7"))
    await asyncio.wait_for(once.wait(), 20)
    saying.cancel()
    await asyncio.wait([saying])
    await talk.restart()


async def test_after_a_crash_the_message_resumes_and_repeats_no_write(talk, llm):
    llm.call("notes_add", text="eins")
    llm.hang()
    await crash(talk, TASK, llm.hanging)
    llm.calls(("notes_add", {"text": "eins"}), ("notes_add", {"text": "zwei"}))
    assert "Notiert: eins\n\nNotiert: zwei" in (await talk.say(TASK, id="7")).text.plain
    assert await notes(talk) == ["eins", "zwei"]
    assert await talk.column("SELECT job FROM checkpoints") == []


async def test_an_outside_effect_is_not_repeated_after_a_crash(tmp_path, llm, model):
    rung, begun = [], asyncio.Event()

    async def ring(call):
        rung.append(call.request)
        begun.set()
        await asyncio.Event().wait()

    bell = skill("bell", ring, Risk.DESTROYS, acts_outside=True)
    async with Talk(tmp_path, [bell], llm=model) as talk:
        llm.call("bell")
        await talk.say(TASK)
        await crash(talk, "ja", begun)
        llm.call("bell")
        assert "weiß nicht, ob es gewirkt hat" in (await talk.say("ja", id="7")).text.plain
    assert len(rung) == 1


async def test_an_apology_names_the_steps_that_stand(tmp_path, llm, model):
    async def spoil(_):
        return Result(Text.of("nie gespeichert"), lambda writer: writer.execute("no SQL"))

    async with Talk(tmp_path, [skill("spoil", spoil, Risk.WRITES)], llm=model) as talk:
        llm.calls(("notes_add", {"text": "eins"}), ("spoil", {}))
        said = (await talk.say(TASK)).text.plain
    assert said.startswith("Notiert: eins\n\nEntschuldige, das ist mittendrin")


async def test_the_time_limit_ends_a_task_with_its_report(tmp_path, llm, model, monkeypatch):
    slow = Slow()
    monkeypatch.setattr(run_skill, "WORKFLOW_SECONDS", 0)
    monkeypatch.setattr(run_skill, "_MODEL_CALLS", 0.001)
    async with Talk(tmp_path, [slow.skill], llm=model) as talk:
        llm.call("slow")
        assert "Das hat zu lange gedauert" in (await talk.say(TASK)).text.plain


async def test_stopp_jumps_the_queue_but_only_for_its_sender(tmp_path, llm, model):
    channel, family = ScriptedChannel(), {"chat": "test:family", "group": True}
    async with scripted_channel.running(tmp_path, channel, llm=model | {"timeout": 600}):
        llm.call("notes_add", text="eins")
        llm.hang()
        await channel.say(TASK, **family)
        await asyncio.wait_for(llm.hanging.wait(), 20)
        await channel.say("stopp", sender="test:ben", **family)
        await channel.say("Stopp!", **family)
        assert (await channel.text()).startswith("Notiert: eins\n\nGestoppt.")
        assert "keine Frage offen" in await channel.text()
        assert await channel.text() == "Gut, daran arbeite ich nicht weiter."


async def test_stopp_reaches_a_task_that_still_waits_and_no_later_one(tmp_path, llm, model):
    channel = ScriptedChannel()
    async with scripted_channel.running(tmp_path, channel, llm=model):
        await channel.say(TASK, "stopp", TASK)
        first, _, second = [await channel.text() for _ in range(3)]
    assert first.startswith("Gestoppt.")
    assert second == "Bitte sehr."
    assert len(llm.requests) == 1
