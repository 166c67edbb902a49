"""The loop beside the messages: it tells the admins, keeps to its budget, gives way and resumes."""

import asyncio

import pytest

from bot.repair.job import RepairPauses, repair_job
from bot.repair.round import RepairRounds
from learning.repair import loop
from tests.learning.repair.support import (
    OPTIONAL_LOOK_UP,
    WRONG_EDGE,
    correct,
    guessing,
    reply,
    states,
)
from tests.support.scripted_channel import ScriptedChannel, running
from tests.support.talk import Talk

QUICK = RepairPauses(lull=0.02, longest_wait=0.2)


async def test_the_admins_are_told_once_of_a_patch_that_goes_live(tmp_path, settings, flow):
    flow(WRONG_EDGE)
    channel = ScriptedChannel()
    async with running(tmp_path, channel, admins=["test:admin"], **settings) as dispatcher:
        async with repair_job(channel.app.assistant, dispatcher.announce, QUICK):
            await channel.say("preis Ölwechsel")
            while "Selbstreparatur" not in (told := await channel.reply()).reply.text.plain:
                assert "89" not in told.reply.text.plain
        async with repair_job(channel.app.assistant, dispatcher.announce, QUICK):
            await channel.say("preis Ölwechsel")
            assert "89,00 €" in await channel.text()
        assert await channel.app.database.rows("SELECT 1 FROM patches WHERE is_news") == []
    assert (told.chat, "Nr. 1 (aktiv)" in told.reply.text.plain) == ("test:admin", True)


async def test_a_message_takes_the_model_from_the_loop(tmp_path, settings, flow, llm, monkeypatch):
    monkeypatch.setattr("bot.repair.llm.RETRY_SECONDS", 0)
    llm.default = guessing()
    settings["llm"]["timeout"] = 600
    flow(OPTIONAL_LOOK_UP)
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Ölwechsel")
        llm.hang()
        work = asyncio.create_task(talk.repair())
        await asyncio.wait_for(llm.hanging.wait(), 20)
        assert "Notiert" in await reply(talk, "notiz: Milch", "ben")
        assert not work.done()
        assert (await reply(talk, "frage: Was kostet ein Ölwechsel?", "ben")).startswith("Das kos")
        [report] = await asyncio.wait_for(work, 20)
    assert report.ending == "patched"


async def test_a_repair_that_was_cut_off_is_taken_up_after_a_restart(tmp_path, settings, flow, llm):
    llm.default = guessing()
    flow(OPTIONAL_LOOK_UP)
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Ölwechsel")
        llm.answer("Das kostet 95 €.", times=9)
        llm.hang()
        async with repair_job(talk.app.assistant, None, QUICK):
            await asyncio.wait_for(llm.hanging.wait(), 20)
        await talk.restart()
        assert await states(talk) == []
        await RepairRounds(talk.app.assistant).run(patient=True)
        assert await states(talk) == [("live", "")]


async def test_an_incident_that_keeps_failing_blocks_no_other_and_is_given_up(
    tmp_path, settings, monkeypatch
):
    async def fragile(context, incident, repair=loop.repair):
        return 1 / 0 if incident.id == 1 else await repair(context, incident)

    monkeypatch.setattr(loop, "repair", fragile)
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "guest", "Was kostet ein Mietauto?")
        await correct(talk, "admin")
        assert [report.ending for report in await talk.repair()] == ["inconclusive", "patched"]
        assert await RepairRounds(talk.app.assistant).run(patient=True) == []
        for _ in range(loop.MOST_ATTEMPTS):
            await talk.repair()
        assert "0 offen, 1 ohne Reparatur" in await reply(talk, "/reparaturen", "admin")


async def test_the_days_incidents_stay_spent_after_a_restart(tmp_path, settings):
    async with Talk(tmp_path, repair={"daily_incidents": 1}, **settings) as talk:
        await correct(talk, "admin")
        await correct(talk, "admin", "Was kostet ein Mietauto?")
        assert len(await talk.repair()) == 1
        await talk.restart()
        assert await talk.repair() == []
        assert "1 offen" in await reply(talk, "/reparaturen", "admin")


@pytest.mark.parametrize("section", ["repair", "llm"])
async def test_spent_tokens_stop_only_what_needs_the_model(tmp_path, settings, flow, llm, section):
    llm.default = guessing()
    settings.setdefault(section, {})["daily_tokens"] = {"repair": 330, "llm": 660}[section]
    flow(OPTIONAL_LOOK_UP)
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Ölwechsel")
        await correct(talk, "admin")
        before = len(llm.requests)
        with_model, without = await talk.repair()
        await talk.repair()
        # Only a try that got to ask the model counts, towards giving up and towards the day.
        assert await talk.column("SELECT attempts FROM incidents") == [1, 1]
        assert await talk.column("SELECT value FROM repair_marks WHERE name = 'incidents'") == [2]
    assert len(llm.requests) - before == 3
    assert (with_model.why, without.ending) == ("budget", "patched")
