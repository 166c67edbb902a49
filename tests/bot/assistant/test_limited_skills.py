"""A skill for some senders only, and one that acts outside."""

import asyncio

import pytest

from skills.core.skill import Result, Risk, Skill, Wording
from skills.language.reply import Text
from tests.support.scripted_channel import ScriptedChannel, running
from tests.support.scripted_llm import ScriptedLlm
from tests.support.talk import Talk


class Gate:
    def __init__(self, **fields):
        self.calls, self.begun, self.hangs = 0, asyncio.Event(), False
        wording = Wording(names=("Tor öffnen",), examples=("Mach die Einfahrt auf",))
        fields = {"risk": Risk.WRITES, "acts_outside": True} | fields
        self.skill = Skill(key="gate", wordings={"de": wording}, run=self._run, **fields)

    async def _run(self, call):
        self.calls += 1
        self.begun.set()
        if self.hangs:
            await asyncio.Event().wait()
        return Result(Text.of("offen"))


@pytest.mark.parametrize(
    ("only_for", "permitted"),
    [(("admins",), "admin"), (("test:anna",), "anna"), (("test:an*",), "anna")],
)
async def test_for_anyone_else_it_does_not_exist(only_for, permitted, tmp_path):
    gate = Gate(only_for=only_for)
    async with Talk(tmp_path, [gate.skill]) as talk:
        texts = ("hilfe", "Tor öffnen", "Tor öffnen:", "Mach die Einfahrt auf", "andere")
        for text in (*texts, "nein, ich meinte Tor öffnen", "/lerne Sesam", "andere", "andere"):
            response = await talk.say(text, "ben")
            assert "gate" not in (response.skill, *response.choices)
        assert "Tor öffnen" not in (await talk.say("hilfe", "ben")).text.plain
        assert gate.calls == 0
        assert "Tor öffnen" in (await talk.say("hilfe", permitted)).text.plain
        assert (await talk.say("Mach die Einfahrt auf", permitted)).text.plain == "offen"


async def test_a_lesson_and_an_open_question_end_with_the_permission(tmp_path):
    async with Talk(tmp_path, [Gate(risk=Risk.DESTROYS).skill]) as talk:
        await talk.say("Sesam öffne dich")
        assert (await talk.say("nein, ich meinte Tor öffnen")).status == "confirm"
    gate = Gate(only_for=("admins",))
    async with ScriptedLlm() as llm:
        settings = {"llm": {"base_url": llm.base_url, "model": "scripted"}}
        async with Talk(tmp_path, [gate.skill], **settings) as talk:
            talk.now = talk.now.replace(minute=1)
            await talk.say("ja")
            llm.answer('{"skill": "gate", "confidence": 1}')
            assert "nicht mehr" in (await talk.say("Sesam öffne dich")).text.plain
            response = await talk.say("Sesam, mach schon auf")
        assert "gate" not in llm.requests[-1].prompt
    assert "gate" not in response.choices
    assert gate.calls == 0


async def test_an_outside_effect_that_was_cut_off_is_not_repeated(tmp_path):
    gate, channel = Gate(), ScriptedChannel()
    gate.hangs = True
    async with running(tmp_path, channel, [gate.skill], grace=0):
        await channel.say("Tor öffnen")
        await asyncio.wait_for(gate.begun.wait(), 20)
    gate.hangs = False
    async with running(tmp_path, channel, [gate.skill]):
        assert "weiß nicht, ob es gewirkt hat" in await channel.text()
        assert gate.calls == 1
        await channel.say("Tor öffnen; Tor öffnen")
        assert [await channel.text(), await channel.text()] == ["offen", "offen"]


async def test_undo_does_not_reach_past_an_outside_effect(tmp_path):
    async with Talk(tmp_path, [Gate().skill]) as talk:
        await talk.say("notiz: Milch")
        await talk.say("Tor öffnen")
        assert "lässt sich nicht rückgängig" in (await talk.say("rückgängig")).text.plain
        assert await talk.column("SELECT text FROM notes") == ["Milch"]
