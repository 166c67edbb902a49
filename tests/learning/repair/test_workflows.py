"""Faults in a graph or an instruction: their root, their patch, and what is remembered."""

from dataclasses import asdict

import pytest

from tests.learning.repair.support import (
    OPTIONAL_LOOK_UP,
    RULE,
    SOUND,
    WORDED,
    WRONG_EDGE,
    dropping_ab,
    guessing,
    patches,
    reply,
    rulings,
    states,
)
from tests.support.talk import Talk

LAZY_ANSWER = '[nodes.find]\nrole = "answer"\ntools = ["knowledge.search"]\n'
NOTE_FIRST = SOUND.replace('found = "say", several', 'found = "note", several') + (
    '[nodes.note]\nrole = "act"\nrequired = ["notes.add"]\n'
)


@pytest.mark.parametrize(
    ("nodes", "said", "root", "operator"),
    [
        (WRONG_EDGE, ["preis Ölwechsel"], "find", "change_transition"),
        (LAZY_ANSWER, ["preis Ölwechsel"], "find", "add_tool_requirement"),
        (NOTE_FIRST, ["preis Ölwechsel"], "note", "change_transition"),
        (
            SOUND.replace(
                'several = "which", always', 'several = "which", conflict = "say", always'
            ).replace('{ found = "say", always', '{ found = "pass_on", always'),
            ["preis Bremsbeläge", "1"],
            "which",
            "change_transition",
        ),
    ],
)
async def test_without_a_model(tmp_path, settings, flow, nodes, said, root, operator):
    flow(nodes)
    file = settings["workflows"]["folder"] / "preis.toml"
    written = file.read_bytes()
    async with Talk(tmp_path, **settings) as talk:
        assert [await talk.say(text) for text in said][-1].sources == ()
        [report] = await talk.repair()
        assert (report.root, report.winner.operator) == (root, operator)
        assert [await talk.say(text, "ben") for text in said][-1].sources == ("public/preise.csv",)
    assert file.read_bytes() == written


async def test_a_conflict_that_nobody_hears_of_is_a_failure(tmp_path, settings, flow, folder):
    (folder / "alt.csv").write_text("Leistung;Preis\nÖlwechsel;79,00 €\n", encoding="utf-8")
    flow(SOUND.replace('several = "which", always', 'several = "which", nothing'))
    async with Talk(tmp_path, **settings) as talk:
        assert "/offen" not in await reply(talk, "preis Ölwechsel", "admin")
        await talk.repair()
        assert "weitergegeben" in await reply(talk, "preis Ölwechsel", "ben")


async def test_a_correction_does_not_make_a_workflow_write_twice(tmp_path, settings, flow):
    flow(NOTE_FIRST)
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Ölwechsel")
        assert (await talk.say("nein, ich meinte Inspektion")).status == "asked"
        assert len(await talk.column("SELECT id FROM notes")) == 1


async def test_a_sound_workflow_gives_no_incident(tmp_path, settings, flow, llm):
    llm.default = guessing()
    flow(WORDED)
    async with Talk(tmp_path, **settings) as talk:
        for text in ("preis Ölwechsel", "preis Bremsbeläge", "2", "preis Unfall", "preis Spoiler"):
            await talk.say(text)
        llm.fail(400)
        await talk.say("preis Inspektion", "ben")
        assert await talk.repair() == []


async def test_two_faults_in_a_row_have_no_root(tmp_path, settings, flow, llm):
    llm.default = guessing()
    flow(
        OPTIONAL_LOOK_UP.replace('found = "say", several', "several").replace(
            'always = "say"', 'always = "pass_on"'
        )
    )
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Ölwechsel")
        assert [report.ending for report in await talk.repair()] == ["root_unknown"]
        assert "1 ohne Reparatur" in await reply(talk, "/reparaturen", "admin")


async def test_the_root_lies_upstream_and_another_workflow_tries_its_patch_first(
    tmp_path, settings, flow, llm
):
    llm.default = guessing()
    flow(OPTIONAL_LOOK_UP)
    flow(OPTIONAL_LOOK_UP.replace("say", "tell"), "tarif")
    async with Talk(tmp_path, **settings) as talk:
        assert "95" not in await reply(talk, "preis Ölwechsel")
        [first] = await talk.repair()
        calls = len(llm.requests)
        await talk.say("tarif Inspektion")
        [second] = await talk.repair()
        assert (await reply(talk, "tarif Ölwechsel", "ben")).startswith("Das kostet 89,00 €.")
        one, other = await patches(talk)
    assert (first.before.way, first.root) == (("find", "say", "pass_on"), "find")
    assert len({operator for operator, ruling in rulings(first) if ruling != "passed"}) == 3
    assert (second.candidates[0].learned_from, second.winner) == (("preis", 1), one.change)
    assert len(second.candidates) >= 3
    assert len(llm.requests) > calls
    assert (
        asdict(one.signature)
        == asdict(other.signature)
        == {
            "failure": "no_evidence",
            "role": "retrieve",
            "tools_available": True,
            "tool_called": False,
            "asserted_unverified": True,
            "evidence_found": False,
        }
    )


async def test_a_patch_that_was_rolled_back_is_neither_tried_again_nor_passed_on(
    tmp_path, settings, flow
):
    flow(WRONG_EDGE)
    flow(WRONG_EDGE, "tarif")
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Ölwechsel")
        await talk.repair()
        await talk.say("/zurueckrollen 1", "admin")
        await talk.say("preis Inspektion", "ben")
        await talk.say("tarif Inspektion")
        again, elsewhere = await talk.repair()
        assert (await talk.say("preis Ölwechsel", "ben")).sources == ()
    assert rulings(again)[0] == ("change_transition", "refused_before")
    assert [one.learned_from for one in elsewhere.candidates if one.learned_from] == []


@pytest.mark.parametrize(
    ("written", "operator"),
    [({}, "append_constraint"), ({"rule": "Be nice.", "rewrite": RULE}, "rewrite_instruction")],
)
async def test_free_text_waits_for_an_admin(tmp_path, settings, flow, llm, written, operator):
    llm.default = guessing(distort=dropping_ab, **written)
    flow(WORDED)
    async with Talk(tmp_path, **settings) as talk:
        for sender in ("anna", "admin"):
            assert "Das kostet" not in await reply(talk, "preis Inspektion", sender)
        first, second = await talk.repair()
        assert await states(talk) == [("waiting", "free_text")]
        assert RULE in await reply(talk, "/reparatur 1", "admin")
        await talk.say("/freigeben 1", "admin")
        assert (await reply(talk, "preis Inspektion")).startswith("Das kostet ab 149,00 €.")
    assert (first.root, first.winner.operator, second.winner) == ("say", operator, first.winner)


async def test_a_model_that_no_text_mends_is_kept_to_the_sources_words(
    tmp_path, settings, flow, llm
):
    llm.default = guessing(distort=lambda *_: "7 €")
    flow(WORDED)
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Ölwechsel")
        await talk.repair()
        after = await talk.say("preis Räderwechsel")
    assert (after.llm_calls, "39,90 €" in after.text.plain) == (0, True)


async def test_a_task_searches_only_where_the_folder_has_something(tmp_path, settings, llm):
    llm.default = lambda request: "Gern." if "Gruß" in request.prompt else guessing()(request)
    async with Talk(tmp_path, **settings) as talk:
        assert "89" not in await reply(talk, "aufgabe: Was kostet ein Ölwechsel?")
        await talk.repair()
        assert "35,00 €" in await reply(talk, "aufgabe: Was kostet ein Ersatzwagen?", "ben")
        assert await reply(talk, "aufgabe: Sag einen Gruß", "ben") == "Gern."
        details = await reply(talk, "/reparatur 1", "admin")
    assert "Knoten work (act)" in details
    assert "Ölwechsel" not in details, "a task is its sender's own"
