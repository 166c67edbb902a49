"""Everyday words, learned without a model."""

import pytest

from bot.assistant.handoff.store import HELD_FOR
from bot.repair.messages import take_notices
from skills.knowledge.aliases import Alias, reworded
from tests.learning.repair.support import SOUND, correct, patches, reply, states
from tests.support.talk import Talk

LIVE, WAITS = ("live", ""), ("waiting", "few_witnesses")


async def aliases(talk):
    return [(p.change.alias.words, p.change.alias.means) for p in await patches(talk)]


async def test_an_admins_correction_answers_everyone_in_new_sentences_after_a_restart(
    tmp_path, settings
):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin")
        await talk.repair()
        await talk.restart()
        assert await states(talk) == [LIVE]
        for sender in ("anna", "guest"):
            assert "35,00 €" in await reply(talk, "Wie teuer sind Leihwagen bei euch?", sender)
        assert (await talk.say("Was kostet ein Leihanhänger?", "guest")).sources == ()


async def test_one_senders_word_waits_however_often_they_give_it(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        for _ in range(3):
            await correct(talk, "guest")
            await talk.repair()
        assert await states(talk) == [WAITS]
        assert (await talk.say("Was kostet ein Leihwagen?", "guest2")).sources == ()
        assert "(aktiv)" in await reply(talk, "/freigeben 1", "admin")
        assert "35,00 €" in await reply(talk, "Was kostet ein Leihwagen?", "guest2")
        assert "(zurückgerollt)" in await reply(talk, "/zurueckrollen 1", "admin")
        assert (await talk.say("Was kostet ein Leihwagen?", "guest3")).sources == ()


@pytest.mark.parametrize(
    ("meanings", "repair", "expected"),
    [
        (["Ersatzwagen"] * 2, {}, WAITS),
        (["Ersatzwagen"] * 3, {}, LIVE),
        (["Ölwechsel", *["Ersatzwagen"] * 3], {}, WAITS),
        (["Ersatzwagen"], {"witnesses": 1}, LIVE),
        (["Ersatzwagen"] * 3, {"by_itself": "none"}, ("waiting", "setting")),
    ],
)
async def test_it_takes_three_senders_more_than_disagree(
    tmp_path, settings, meanings, repair, expected
):
    async with Talk(tmp_path, repair=repair, **settings) as talk:
        for number, meant in enumerate(meanings):
            await correct(talk, f"guest{number}", meant=meant)
            await talk.repair()
        assert (await states(talk))[-1] == expected


async def test_an_admins_next_question_is_only_a_guess(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("frage: Was kostet ein Leihwagen?", "admin")
        await talk.say("frage: Was kostet ein Ersatzwagen?", "admin")
        await talk.repair()
        assert await states(talk) == [WAITS]


@pytest.mark.parametrize(
    "then", ["Und was kostet ein Ölwechsel?", "Wie lange dauert ein Ölwechsel?"]
)
async def test_a_further_question_is_no_rephrasing(tmp_path, settings, then):
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("Was kostet ein Heckspoiler?", "guest")
        assert (await talk.say(then, "guest")).sources
        assert await talk.repair() == []


async def test_a_change_of_mind_is_no_incident(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("frage: Was kosten Bremsbeläge vorne?", "admin")
        assert "119,00 €" in await reply(talk, "nein, ich meinte hinten", "admin")
        assert await talk.repair() == []


async def test_a_rejected_alias_is_not_put_to_the_admin_again(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "guest")
        await talk.repair()
        await talk.say("/ablehnen 1", "admin")
        for number in range(3):
            await correct(talk, f"guest{number}", "was kosten leihwagen")
        reports = await talk.repair()
        assert await states(talk) == [("rejected", "")]
    assert [report.candidates[0].trial.ruling for report in reports] == ["refused_before"] * 3


async def test_a_choice_resolves_a_miss_but_is_not_made_for_the_next_sender(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("frage: Was kosten Bremsklötze?", "admin")
        await talk.say("nein, ich meinte Bremsbeläge", "admin")
        assert "139,00 €" in await reply(talk, "1", "admin")
        await talk.repair()
        assert (await talk.say("Was kosten Bremsklötze?", "guest")).status == "asked"
        assert "119,00 €" in await reply(talk, "Was kosten Bremsklötze hinten?", "guest2")


async def test_a_reply_to_a_question_back_resolves_a_miss(tmp_path, settings, flow):
    flow(SOUND.replace('several = "which", always = "pass_on"', 'always = "which"'))
    async with Talk(tmp_path, **settings) as talk:
        assert (await talk.say("preis Mietauto", "admin")).status == "asked"
        await talk.say("Was kostet ein Ersatzwagen?", "admin")
        await talk.repair()
        assert "35,00 €" in await reply(talk, "preis Mietauto")
        # An alias stays with its workflow.
        assert (await talk.say("frage: Was kostet ein Mietauto?", "ben")).sources == ()


async def test_an_alias_keeps_every_noun_since_one_sentence_cannot_tell(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin", "Was kostet der Termin für die Durchsicht?", "Inspektion")
        await talk.repair()
        assert await aliases(talk) == [("Termin Durchsicht", "Inspektion")]
        assert (await talk.say("Was kostet der Termin für die Wäsche?", "guest")).sources == ()


async def test_a_sentence_with_an_aliass_word_is_asked_about_and_not_answered(tmp_path, settings):
    chatty = "Braucht der Leihwagen Diesel oder Benzin?"
    async with Talk(tmp_path, **settings) as talk:
        assert (await talk.say(chatty, "guest")).status == "done"
        await correct(talk, "admin")
        await talk.repair()
        for number, answer in enumerate(("1", "ja", "2", "nein", "keins davon")):
            asked = await talk.say(chatty, f"guest{number}")
            assert (asked.status, asked.sources, len(asked.buttons)) == ("asked", (), 2)
            assert "1. Ersatzwagen\n2. Nein, etwas anderes" in asked.text.plain
            expected = "35,00 €" if number < 2 else "weitergegeben"
            assert expected in await reply(talk, answer, f"guest{number}")
        assert f"(4×): {chatty}\n" in await reply(talk, "/offen", "admin")


@pytest.mark.parametrize(
    ("then", "is_passed_on"),
    [(None, True), ("Was kostet ein Ölwechsel?", True), ("1", False), ("abbrechen", False)],
)
async def test_a_suggestion_that_is_left_goes_to_the_admins(tmp_path, settings, then, is_passed_on):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin")
        await talk.repair()
        assert (await talk.say("Im Leihwagen liegt meine Brieftasche", "guest")).status == "asked"
        if then:
            await talk.say(then, "guest")
        await talk.restart()
        soon, later, again = [
            "".join(n.text.plain for n in await take_notices(talk.app.services, "test:admin", at))
            for at in (talk.now, talk.now + HELD_FOR, talk.now + HELD_FOR)
        ]
    assert ("Brieftasche" in soon, "Brieftasche" in later, again) == (False, is_passed_on, "")


async def test_a_guest_is_suggested_no_word_from_a_private_file(tmp_path, settings, folder):
    (folder / "intern.md").write_text("Das Gehalt von Wichtel beträgt 3900 €.", "utf-8")
    (folder / "public" / "job.md").write_text("Wichtel sucht Leute. Das Gehalt ist gut.", "utf-8")
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin", "Was kriegt der Meister?", "Gehalt Wichtel beträgt")
        await talk.repair()
        assert "Wichtel" in await reply(talk, "frage: Ist der Meister heute da?")
        assert "Wichtel" not in await reply(talk, "Ist der Meister heute da?", "guest")


async def test_picked_suggestions_become_an_alias_once_their_words_recur(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin", "Was kostet die Wartung für meinen Golf?", "Inspektion")
        await talk.repair()
        for number, car in enumerate(("Corsa", "Polo")):
            await talk.say(f"Was kostet die Wartung beim {car}?", f"guest{number}")
            assert "149,00 €" in await reply(talk, "1", f"guest{number}")
        await talk.repair()
        assert await aliases(talk) == [("Wartung Golf", "Inspektion"), ("Wartung", "Inspektion")]
        await talk.say("/freigeben 2", "admin")
        assert "149,00 €" in await reply(talk, "Was kostet eine Wartung?", "guest9")


async def test_a_workflow_that_does_not_ask_back_suggests_nothing(tmp_path, settings, flow):
    flow(SOUND.replace('several = "which", always', 'several = "say", conflict = "which", always'))
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("preis Leihwagen", "admin")
        assert "35,00 €" in await reply(talk, "nein, ich meinte Ersatzwagen", "admin")
        await talk.repair()
        assert "35,00 €" in await reply(talk, "preis Leihwagen")
        assert (await talk.say("preis Leihwagen Anhänger", "ben")).sources == ()


async def test_a_word_of_another_row_is_no_alias_by_itself(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin", "Was kostet Reifen wechseln?", "Räderwechsel")
        await talk.repair()
        assert await aliases(talk) == [("Reifen wechseln", "Räderwechsel")]


async def test_an_alias_opens_no_file_to_a_guest_and_no_topic_that_goes_to_a_person(
    tmp_path, settings
):
    async with Talk(tmp_path, **settings) as talk:
        await correct(talk, "admin", "Was kostet ein Gummiband?", "Keilriemen")
        await talk.say("Was kostet ein Schadensbericht?", "guest")
        await talk.say("/quelle 2 Unfallgutachten", "admin")
        await talk.say("ja", "admin")
        escalated, _ = await talk.repair()
        assert "7,40 €" in await reply(talk, "Was kostet ein Gummiband?")
        assert "Keilriemen" not in await reply(talk, "Was kostet ein Gummiband?", "guest2")
        [news] = await take_notices(talk.app.services, "test:admin", talk.now)
        assert "Vorfall 1, knowledge.ask: Ursache find, aber kein Kandidat" in news.text.plain
        assert "immer an einen Menschen" in await reply(talk, "/vorfall 1", "admin")
    trial = escalated.candidates[0].trial
    assert (trial.ruling, trial.why, escalated.winner) == ("forbidden", "escalation", None)


async def test_an_admin_points_to_the_source(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        await talk.say("Was kostet ein Leihwagen?", "guest")
        await talk.say("nein", "guest")
        for words in ("Keilriemen", "Bremsbeläge", "Heckspoiler"):
            assert "nicht genau eine Stelle" in await reply(talk, f"/quelle 1 {words}", "admin")
        assert "nur" in (await reply(talk, "/quelle 1 Ersatzwagen")).lower()
        assert "35,00 €" in await reply(talk, "/quelle 1 Ersatzwagen", "admin")
        [notice] = (await talk.say("ja", "admin")).notices
        assert (notice.chat, "35,00 €" in notice.text.plain) == ("test:guest", True)
        assert "keine offenen" in await reply(talk, "/offen", "admin")
        await talk.repair()
        assert await states(talk) == [LIVE]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Was kosten LEIHWAGEN?", "Was kosten Ersatzwagen?"),
        ("Was kostet ein Leihwagn?", "Was kostet ein Ersatzwagen?"),
        ("was kostet der leihwagen", "was kostet der ersatzwagen"),
        ("Wechseln Sie Reifen?", "Sie Räderwechsel?"),
        ("Was kosten Reifen?", "Was kosten Reifenmontage?"),
        ("Was kostet ein Leihwagenschlüssel?", "Was kostet ein Leihwagenschlüssel?"),
    ],
)
def test_rewording(question, expected):
    known = {
        "Leihwagen": "Ersatzwagen",
        "Reifen": "Reifenmontage",
        "Reifen wechseln": "Räderwechsel",
    }
    assert reworded(question, [Alias(*pair) for pair in known.items()]).strip() == expected
