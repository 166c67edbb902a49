"""Repair spoils no right answer, and puts no words into a sender's mouth."""

import pytest

from bot.repair.messages import take_notices
from learning.repair.changes import AddAlias
from skills.knowledge.aliases import Alias, reworded
from tests.learning.repair.support import correct, patches, reply, states, trials
from tests.support.talk import Talk

HOUSE = """# Haus

## Anreise

Der Check-in ist ab 15 Uhr möglich.

## Auszug

Die Wohnung ist bis 10 Uhr zu räumen.
"""
LOAN_CAR = "Was kostet ein Leihwagen?"
LIVE, SUSPENDED = ("live", ""), ("waiting", "suspended")


async def test_an_alias_for_a_hyphenated_word_leaves_its_opposite_alone(tmp_path, settings, folder):
    (folder / "public" / "haus.md").write_text(HOUSE, "utf-8")
    async with Talk(tmp_path, **settings) as talk:
        for text in ("Wann ist Check-out?", "das stimmt nicht"):
            await talk.say(text, "guest")
        for text in ("/quelle 1 Auszug", "ja"):
            await talk.say(text, "admin")
        await talk.repair()
        assert [patch.change.alias.words for patch in await patches(talk)] == ["Check-out"]
        assert "10 Uhr" in await reply(talk, "Wann ist der Check-Out?", "guest2")
        assert "15 Uhr" in await reply(talk, "Wann ist Check-in?", "guest3")


@pytest.mark.parametrize(
    ("words", "question", "expected"),
    [
        ("Check-out", "Wann ist Check-out?", "Wann ist X?"),
        ("Check-out", "Wann ist Check out?", "Wann ist X ?"),
        ("E Bike", "Ein E-Bike?", "Ein X?"),
        ("Check", "Wann ist Check-in?", None),
        ("Bike", "Ein E-Bike?", None),
        ("Check-in", "Ein Check auch in Köln?", None),
        ("Klasse-A", "Was kostet Klasse-B?", None),
    ],
)
def test_an_alias_replaces_only_whole_words(words, question, expected):
    assert reworded(question, [Alias(words, "X")]) == (expected or question)


async def test_the_gate_asks_about_every_place_with_the_aliass_word(tmp_path, settings, folder):
    fuel = "Willkommen. Der Leihwagen tankt Diesel.\n\nGute Fahrt. Der Ersatzwagen tankt Diesel."
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin")
        (folder / "tanken.md").write_text(fuel, "utf-8")
        [trial] = await trials(talk, AddAlias(alias=Alias("Leihwagen", "Ersatzwagen", True)))
    assert (trial.ruling, trial.evidence.broken) == ("breaks_cases", 1)


@pytest.mark.parametrize("has_encoder", [False, True])
async def test_only_a_next_question_that_is_near_in_meaning_is_a_rephrasing(
    tmp_path, settings, encoder, has_encoder
):
    async with Talk(tmp_path, encoder=encoder if has_encoder else None, **settings) as talk:
        for missed, then in (("Heckspoiler", "Ölwechsel"), ("Turbolader", "Ersatzwagen")):
            await talk.say(f"Was kostet ein {missed}?", "guest")
            await talk.say(f"Was kostet ein {then}?", "guest")
        assert await talk.repair() == []
        await talk.say(LOAN_CAR, "guest2")
        await talk.say("Was kostet ein Ersatzwagen?", "guest2")
        await talk.repair()
        assert await states(talk) == [("waiting", "few_witnesses")]


async def test_another_question_after_a_suggestion_is_no_rephrasing(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin")
        await talk.repair()
        assert (await talk.say("Braucht der Leihwagen Diesel?", "guest")).status == "asked"
        assert "89,00 €" in await reply(talk, "Was kostet ein Ölwechsel?", "guest")
        assert await talk.repair() == []


async def dispute(talk, question, sender):
    assert (await talk.say(question, sender)).sources
    await talk.say("das stimmt nicht", sender)


async def test_a_dispute_suspends_an_alias_of_senders_until_an_admin_approves(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        for number in range(3):
            await correct(talk, f"guest{number}")
        await talk.repair()
        await dispute(talk, "Was kostet ein Ersatzwagen?", "guest3")
        assert await states(talk) == [LIVE]
        await take_notices(talk.app.services, "test:admin", talk.now)
        await dispute(talk, LOAN_CAR, "guest4")
        [news] = await take_notices(talk.app.services, "test:admin", talk.now)
        assert "widersprochen" in news.text.plain
        await correct(talk, "guest5")
        await talk.repair()
        assert await states(talk) == [SUSPENDED]
        await talk.say("/freigeben 1", "admin")
        await dispute(talk, LOAN_CAR, "guest6")
        assert await states(talk) == [LIVE]


async def test_the_admins_read_the_guests_own_words(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin")
        await talk.repair()
        for guest, texts in enumerate(
            [
                (LOAN_CAR, "und ein Heckspoiler?"),
                ("Was kosten Bremsbeläge vorne?", "und hinten?", "und ein Dachzelt?"),
            ]
        ):
            for text in texts:
                response = await talk.say(text, f"guest{guest}")
            assert f"\n{' → '.join(texts)}\n" in response.notices[0].text.plain
        await talk.say("Was kostet ein Ölwechsel?", "guest2")
        await talk.say(LOAN_CAR, "guest2")
        [notice] = (await talk.say("das stimmt nicht", "guest2")).notices
        assert f"\n{LOAN_CAR}\n" in notice.text.plain
