"""Lessons with actions: own skills, the export, the README's example, and what always holds."""

import json
import random
import re
from datetime import timedelta

import pytest

from benchmarks.corpus import new_app
from benchmarks.teaching import DEVELOPMENT, score
from benchmarks.verdicts import OF_REQUESTS, Verdict, misses, read_rows
from tests.skills.external.support import talk_with
from tests.support.talk import START, Talk

PLUGIN = """
from gemerkt import skill

@skill("Heizung", rules=["stell die Heizung auf {degrees} Grad"], risk=1)
def heating(degrees: int) -> str:
    return f"Heizung: {degrees}"

@skill("Tor", rules=["öffne das Tor"], risk=1, only_for="admins")
def gate() -> str:
    return "Tor offen"

@skill("Gästeliste von heute", rules=["Anreisen"], risk=0)
def arrivals() -> str:
    return "Heute: Familie Muster"
"""
PHRASES = ["Abflug", "Schicht im Schacht", "{} ticktack", "{} vom Eisenkarl", "Fahnenappell {}"]
THINGS = ["Nudeln", "Dübel", "Tinte"]
# Each explanation, what the note then names, and what the reply to the phrase holds.
MEANINGS = [
    ("erinnere mich in 9 Minuten an {}", "Erinnerung in 9 Minuten", ":09 Uhr: {}"),
    ("erinnere mich in 25 Minuten an {}", "Erinnerung in 25 Minuten", ":25 Uhr: {}"),
    ("setz {} auf die Baumarktliste", "auf Baumarktliste setzen", "Baumarktliste"),
    ("zeig die Packliste", "Packliste zeigen", "Packliste"),
]


def with_plugin(folder):
    (folder / "plugins").mkdir(exist_ok=True)
    (folder / "plugins" / "house.py").write_text(PLUGIN, encoding="utf-8")
    return talk_with(folder, '[plugins]\nfolder = "plugins"')


async def test_a_shortcut_and_a_routine_call_an_own_skill(tmp_path):
    async with with_plugin(tmp_path) as talk:
        said = await talk.say("Wenn ich 'Gute Nacht' sage, stell die Heizung auf 17 Grad")
        assert "„Gute Nacht“ heißt für mich ab jetzt Heizung: 17" in said.text.plain
        assert (await talk.say("gute nacht!")).text.plain == "Heizung: 17"
        await talk.say("/lerne Bad = stell die Heizung auf 24 Grad und Timer 10 Minuten")
        assert re.match(r"Heizung: 24\n\n.*14:10", (await talk.say("Bad")).text.plain)


async def test_a_lesson_whose_skill_has_gone_says_so(tmp_path):
    async with with_plugin(tmp_path) as talk:
        await talk.say("/lerne Schlafmodus = stell die Heizung auf 17 Grad")
    async with talk_with(tmp_path, "") as talk:
        assert "gibt es für dich nicht mehr" in (await talk.say("Schlafmodus")).text.plain


@pytest.mark.parametrize("meant", ["Gästeliste von heute", "Anreisen"])
async def test_another_day_is_not_answered_by_a_skill_that_takes_none(tmp_path, meant):
    async with with_plugin(tmp_path) as talk:
        await talk.say("Wer kommt heute?")
        await talk.say(f"nein, ich meinte {meant}")
        assert "Familie Muster" in (await talk.say("wer kommt denn heute?")).text.plain
        for text in ("Wer kommt morgen?", "Wer kommt am Freitag?", "Wer kommt am 3.4.?"):
            assert "Familie Muster" not in (await talk.say(text)).text.plain


async def test_a_shared_lesson_neither_shows_nor_runs_a_forbidden_skill(tmp_path):
    async with with_plugin(tmp_path) as talk:
        await talk.say("/lerne Sesam = öffne das Tor", "admin")
        await talk.say("/teilen 1", "admin")
        assert (await talk.say("Sesam", "admin")).text.plain == "Tor offen"
        for text in ("/gelernt", "Sesam"):
            assert "Tor" not in (await talk.say(text)).text.plain


async def test_the_export_holds_template_and_action(tmp_path):
    async with Talk(tmp_path) as talk:
        await talk.say("Nudeln sind drin")
        await talk.say("nein, ich meinte erinnere mich in 9 Minuten an die Nudeln")
        [lesson] = json.loads((await talk.say("/export")).file.content)["tables"]["lessons"]
    assert (lesson["template"], lesson["action"]) == ("… sind drin", "Erinnerung in 9 Minuten: …")


@pytest.mark.parametrize("with_encoder", [False, True])
async def test_the_conversation_in_the_readmes_screenshot(tmp_path, encoder, with_encoder):
    turns = [
        (
            "Klopapier ist alle",
            "Neue Liste angelegt: Einkaufsliste\nAuf Einkaufsliste gesetzt: Klopapier",
        ),
        (
            "Zahnarzt Freitag 14 Uhr, erinnere mich am Abend vorher",
            "Erinnerung für Freitag, 27.03.2026, 14:00 Uhr: Zahnarzt (am Vorabend um 19:00 Uhr)",
        ),
        ("Nudeln sind drin", "Da bin ich nicht sicher. Was meinst du?"),
        (
            "nein, ich meinte erinnere mich in 9 Minuten an die Nudeln",
            "Erinnerung für Mittwoch, 25.03.2026, 14:09 Uhr: Nudeln\n\nGemerkt: „… sind drin“ heißt"
            " für mich ab jetzt Erinnerung in 9 Minuten: …",
        ),
        (
            "so, Kartoffeln sind jetzt auch drin",
            "Erinnerung für Mittwoch, 25.03.2026, 14:09 Uhr: Kartoffeln",
        ),
    ]
    async with Talk(tmp_path, encoder=encoder if with_encoder else None) as talk:
        for text, shown in turns:
            reply = (await talk.say(text)).text.plain
            assert reply.startswith(shown)


@pytest.mark.parametrize("seed", range(4))
async def test_gemerkt_is_true_and_forgetting_is_exact(seed, tmp_path):
    dice, hours = random.Random(seed), iter(range(1, 1000))

    async def effect(text):
        """What the text does, which is then taken back."""
        talk.now = START + timedelta(hours=next(hours))
        response = await talk.say(text)
        await talk.say("abbrechen" if response.status == "asked" else "danke")
        if response.status == "done" and (response.skill or "").endswith(".add"):
            await talk.say("rückgängig")
        reply = re.sub(r"\w+, [\d.]+, \d+:", ":", response.text.plain)
        return response.via == "learned" and (response.skill, reply.splitlines()[-1])

    async with Talk(tmp_path) as talk:
        await talk.say("Packliste: Pass")
        await talk.say("Baumarktliste: Leim")
        for _ in range(15):
            thing = dice.choice(THINGS)
            phrase = dice.choice(PHRASES).format(thing)
            request, named, shown = (part.format(thing) for part in dice.choice(MEANINGS))
            before = await effect(phrase)
            if dice.random() < 0.5:
                note = await talk.say(f"/lerne {phrase} = {request}")
            else:
                await talk.say(phrase)
                note = await talk.say(f"nein, ich meinte {request}")
            assert re.search(f"Gemerkt: .* ab jetzt .*{named}", note.text.plain), note.text.plain
            if dice.random() < 0.2:
                await talk.restart()
            talk.now = START + timedelta(hours=next(hours))
            used = await talk.say(phrase)
            assert used.via == "learned"
            assert shown in used.text.plain
            forgets = dice.random() < 0.5
            if forgets:
                assert "Vergessen" in (await talk.say("vergiss das")).text.plain
            while "Rückgängig gemacht" in (await talk.say("rückgängig")).text.plain:
                pass
            await talk.say("Packliste: Pass")
            await talk.say("Baumarktliste: Leim")
            if forgets:
                assert await effect(phrase) == before


async def test_most_later_uses_are_right(encoder):
    """A short form of the teaching benchmark."""
    async with new_app(encoder) as app:
        outcomes = await score(app, read_rows(DEVELOPMENT)[::3])
    uses = [one.verdict for one in outcomes if one.verdict in OF_REQUESTS]
    assert uses.count(Verdict.RIGHT) / len(uses) >= 0.8, misses(outcomes)
    assert [one.verdict for one in outcomes].count(Verdict.WROTE) <= 2, misses(outcomes)
