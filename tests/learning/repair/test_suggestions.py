"""Everyday words on the first day: the ranking's answers, suggestions, and the model's choice."""

import re

import pytest

from skills.workflows.suggestions import CHOOSE
from tests.learning.repair.support import patches, reply
from tests.support.talk import Talk

HOUSE = """# Hausordnung

Fundsachen bewahren wir 4 Wochen auf.

Wertsachen versichern wir bis 500 €.
"""
MISSED = "Was kostet ein Leihwagen?"


def options(text):
    return re.findall(r"^\d\. (.*)", text, re.MULTILINE)[:-1]


def choosing(wanted):
    def choose(request):
        assert CHOOSE in request.prompt
        assert "Keilriemen" not in request.prompt
        return re.search(rf"(\d+)\. {wanted}", request.prompt)[1]

    return choose


@pytest.mark.parametrize(
    ("question", "status"),
    [
        ("Was kostet ein Lungentest?", "done"),
        ("Was kostet ein Nierenfunktionstest?", "asked"),
        ("Was kostet eine Impfung gegen Typ B?", "asked"),
    ],
)
async def test_a_clear_first_place_answers_unless_it_may_be_another_item(
    tmp_path, settings, folder, question, status
):
    rows = "Leistung;Preis\nLungenfunktionstest;32,50 €\nImpfung Typ A;76,00 €\n"
    (folder / "public" / "praxis.csv").write_text(rows, "utf-8")
    async with Talk(tmp_path, **settings) as talk:
        response = await talk.say(question, "guest")
    assert (response.status, "€" in response.text.plain) == (status, status == "done")


async def test_a_near_place_is_offered_without_its_value(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        offer = await reply(talk, MISSED, "guest")
        assert (options(offer)[0], "€" in offer) == ("Ersatzwagen", False)
        assert "35,00 €" in await reply(talk, "1", "guest")


async def test_paragraphs_under_one_heading_can_be_told_apart(tmp_path, settings, folder):
    (folder / "public" / "haus.md").write_text(HOUSE, "utf-8")
    async with Talk(tmp_path, **settings) as talk:
        for label, answer in (
            ("Hausordnung: Fundsachen bewahren wir … Wochen auf.", "4 Wochen"),
            ("Hausordnung: Wertsachen versichern wir bis … €.", "500 €"),
        ):
            offered = options(await reply(talk, "Wohin mit Spielsachen?", "guest"))
            assert answer in await reply(talk, str(offered.index(label) + 1), "guest")
            talk.now = talk.now.replace(day=talk.now.day + 1)


@pytest.mark.parametrize(
    ("row", "expected"),
    [("Ersatzwagen;42,00 €\nLeihwagen;9,00 €", "42,00 €"), ("", "weitergegeben")],
)
async def test_a_pick_gives_its_place_as_the_file_has_it_now(
    tmp_path, settings, folder, row, expected
):
    async with Talk(tmp_path, **settings) as talk:
        await talk.say(MISSED, "guest")
        prices = f"Leistung;Preis\nKombiwagen;70,00 €\n{row}\n"
        (folder / "public" / "preise.csv").write_text(prices, "utf-8")
        await talk.app.folder.settled()
        assert expected in await reply(talk, "1", "guest")


@pytest.mark.parametrize(
    "text", ["Wer wird Fußballmeister?", "Was kostet ein Bitcoin?", "Was kostet ein Zahnriemen?"]
)
async def test_unrelated_talk_and_private_files_yield_no_suggestion(tmp_path, settings, text):
    async with Talk(tmp_path, **settings) as talk:
        assert (await talk.say(text, "guest")).status == "done"
        offer = await reply(talk, f"frage: {text}")
        assert ("Keilriemen" in offer) == ("riemen" in text)


async def test_a_new_question_in_place_of_a_pick_gets_its_own_suggestions(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await talk.say(MISSED, "guest")
        offered = options(await reply(talk, "Was kosten Bremsklötze?", "guest"))
        assert "119,00 €" in await reply(
            talk, f"{offered.index('Bremsbeläge hinten') + 1}", "guest"
        )
        await talk.repair()
        assert await patches(talk) == []


async def test_a_bare_name_in_place_of_a_pick_is_a_rephrasing(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        assert options(await reply(talk, MISSED, "guest"))
        assert "149,00 €" in await reply(talk, "Inspektion", "guest")
        await talk.repair()
        assert await talk.column("SELECT cause FROM incidents") == ["followed"]


async def test_the_models_choice_is_quoted_and_becomes_an_alias(tmp_path, settings, llm):
    question = "Was kostet eine Durchsicht?"
    async with Talk(tmp_path, **settings) as talk:
        llm.default = choosing("Inspektion")
        assert "Inspektion: ab 149,00 €" in await reply(talk, question, "guest")
        await talk.repair()
        [patch] = await patches(talk)
        assert (patch.change.alias.words, patch.state) == ("Durchsicht", "waiting")
        await talk.say("/freigeben 1", "admin")
        assert "149,00 €" in await reply(talk, question, "guest2")
    assert len(llm.requests) == 1


@pytest.mark.parametrize(
    ("choice", "status"), [("0", "done"), ("99", "asked"), ("Das kostet 1 €.", "asked")]
)
async def test_the_model_may_choose_none_and_writes_no_value(
    tmp_path, settings, llm, choice, status
):
    async with Talk(tmp_path, **settings) as talk:
        llm.answer(choice)
        response = await talk.say(MISSED, "guest")
    assert (response.status, response.sources, "€" in response.text.plain) == (status, (), False)


async def test_a_run_is_stored_once_whether_or_not_its_suggestions_are_taken(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await talk.say(MISSED, "guest")
        await talk.say(MISSED, "guest2")
        await talk.say("1", "guest2")
        senders = await talk.column("SELECT sender FROM traces ORDER BY id")
        assert senders == ["test:guest", "test:guest2"]
