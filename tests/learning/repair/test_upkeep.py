"""Patches and cases after an edit, an erasure, and the expiry of history."""

from datetime import timedelta

import pytest

from tests.bot.privacy.test_personal_data import found_in_files
from tests.learning.repair.support import (
    RULE,
    SOUND,
    WORDED,
    WRONG_EDGE,
    correct,
    dropping_ab,
    guessing,
    patches,
    reply,
    states,
)
from tests.support.talk import Talk

LOANER = "frage: Was kostet ein Leihwagen?"


def edit(file, old, new):
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


async def test_an_alias_follows_its_row_and_rests_while_the_row_is_gone(tmp_path, settings, folder):
    prices = folder / "public" / "preise.csv"
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin")
        await talk.repair()
        edit(prices, "Ersatzwagen;35,00 €", "Politur;9,00 €;\nErsatzwagen;42,00 €")
        await talk.repair()
        assert "42,00 €" in await reply(talk, LOANER)
        edit(prices, "Ersatzwagen", "Lastenrad")
        await talk.repair()
        assert await states(talk) == [("retired", "source_gone")]
        edit(prices, "Lastenrad", "Ersatzwagen")
        await talk.repair()
        assert await states(talk) == [("live", "")]


@pytest.mark.parametrize(
    ("name", "state"), [("Ersatzwagen (klein)", "live"), ("Reinigung Ersatzwagen", "retired")]
)
async def test_an_alias_keeps_to_its_item(tmp_path, settings, folder, name, state):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin")
        await talk.repair()
        await talk.say(LOANER)
        edit(folder / "public" / "preise.csv", "Ersatzwagen", name)
        (folder / "public" / "preise.csv").rename(folder / "public" / "preise-neu.csv")
        await talk.repair()
        assert (await states(talk))[0][0] == state


async def test_an_alias_that_would_hide_a_new_row_is_retired(tmp_path, settings, folder):
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("frage: Plakette", "admin")
        await talk.say("nein, ich meinte Inspektion", "admin")
        await talk.repair()
        assert await states(talk) == [("live", "")]
        edit(folder / "public" / "preise.csv", "Ersatzwagen", "Plakette;12,00 €;\nErsatzwagen")
        await talk.repair()
        assert await states(talk) == [("retired", "fails_gate")]
        assert "12,00 €" in await reply(talk, "Was kostet die Plakette?")


async def test_a_waiting_alias_goes_once_the_file_has_the_word(tmp_path, settings, folder):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "guest")
        await talk.repair()
        edit(folder / "public" / "preise.csv", "Ölwechsel;89", "Leihwagen;30,00 €;\nÖlwechsel;89")
        await talk.repair()
        assert [state for state, _ in await states(talk)] == ["retired"]


async def test_a_claim_to_a_row_that_is_gone_is_outdated(tmp_path, settings, folder):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin")
        edit(folder / "public" / "preise.csv", "Ersatzwagen", "Lastenrad")
        assert [report.ending for report in await talk.repair()] == ["outdated"]


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        (SOUND, ("retired", "misfit")),
        (WRONG_EDGE.replace("say", "tell"), ("retired", "misfit")),
        (WRONG_EDGE.replace("nothing = ", 'done = "pass_on", nothing = '), ("live", "")),
        (f"version = 2\n{WRONG_EDGE}", ("live", "")),
        ("not TOML", ("live", "")),
    ],
)
async def test_an_edited_workflow_has_its_patches_checked_again(
    tmp_path, settings, flow, edited, expected
):
    flow(WRONG_EDGE)
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Ölwechsel")
        await talk.repair()
        flow(edited)
        await talk.restart()
        await talk.repair()
        assert await states(talk) == [expected]
        listed = await reply(talk, "/reparaturen", "admin")
        assert ("nicht geladen" in listed) == (edited == "not TOML")


async def test_the_operators_new_instruction_outranks_a_rewritten_one_at_once(
    tmp_path, settings, flow, llm
):
    llm.default = guessing(distort=dropping_ab, rule="Be nice.", rewrite=RULE)
    flow(WORDED)
    async with Talk(tmp_path, repair={"by_itself": "all"}, **settings) as talk:
        await talk.say("preis Inspektion")
        await talk.repair()
        await talk.say("preis Ölwechsel")
        assert RULE in llm.requests[-1].prompt
        flow(WORDED.replace("Give the price.", "Rhyme."))
        await talk.restart()
        await talk.say("preis Ölwechsel")
        assert llm.requests[-1].prompt.startswith("Rhyme.")


async def test_erasing_a_sender_erases_their_cases_and_their_word(tmp_path, settings):
    sought = ("Zwetschgenkutsche", "test:guest1")
    async with Talk(tmp_path / "data", **settings) as talk:
        await correct(talk, "guest1", "Was kostet eine Zwetschgenkutsche?")
        await correct(talk, "guest1")
        await correct(talk, "guest2")
        await talk.repair()
        assert len(await patches(talk)) == 2
        assert "rephrased" in (await talk.say("/export", "guest1")).file.content
        await talk.say("/datenloeschen", "guest1")
        await talk.say("ja", "guest1")
        assert found_in_files(tmp_path / "data", sought) == []
        await correct(talk, "guest3")
        await talk.repair()
        [patch] = await patches(talk)
    assert (patch.number, patch.state, patch.evidence.senders) == (2, "waiting", 2)


async def test_a_waiting_patch_returns_from_the_words_of_those_who_remain(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "guest1")
        await correct(talk, "guest2")
        await talk.repair()
        await talk.say("/datenloeschen", "guest2")
        await talk.say("ja", "guest2")
        await talk.repair()
        assert [(p.state, p.evidence.senders) for p in await patches(talk)] == [("waiting", 1)]


async def test_an_erasure_takes_the_words_from_a_refusal_but_not_its_force(tmp_path, settings):
    missed = "Was kostet eine Zwetschgenkutsche?"
    async with Talk(tmp_path / "data", **settings) as talk:
        await correct(talk, "guest", missed)
        await talk.repair()
        await talk.say("/ablehnen 1", "admin")
        await talk.say("/datenloeschen", "guest")
        await talk.say("ja", "guest")
        assert found_in_files(tmp_path / "data", ["Zwetschgenkutsche"]) == []
        assert "geht jetzt nicht" in await reply(talk, "/freigeben 1", "admin")
        for number in range(3):
            await correct(talk, f"guest{number}", missed)
        await talk.repair()
        assert await states(talk) == [("rejected", ""), ("waiting", "like_a_refused")]


async def test_a_live_patch_outlasts_its_incident(tmp_path, settings, folder):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin")
        await talk.repair()
        await talk.app.housekeeper.tidy_if_due(talk.now + timedelta(days=91))
        edit(folder / "public" / "preise.csv", "35,00", "36,00")
        await talk.repair()
        assert await talk.column("SELECT id FROM incidents") == []
        assert "nicht mehr gespeichert" in await reply(talk, "/reparatur 1", "admin")
        assert "36,00 €" in await reply(talk, LOANER)
