"""What a transcript cannot show: faults, limits, styles and skills of other kinds."""

import asyncio
from dataclasses import replace

import pytest

from bot.assistant import run_skill
from bot.errors import SetupError
from bot.people.access import Access
from skills.core.registry import SkillRegistry
from skills.core.skill import Argument, Result, Risk, Skill, Wording
from skills.language.reply import Text
from tests.support.scripted_llm import ScriptedLlm
from tests.support.talk import Talk


def skill(run, **fields):
    wordings = {"de": Wording(names=("Heizung stellen",), rules=("heizung auf …",))}
    return Skill(key="heating", wordings=wordings, run=run, **{"risk": Risk.WRITES} | fields)


async def raises(call):
    raise RuntimeError("boiler offline")


async def hangs(call):
    await asyncio.Event().wait()


async def raises_while_writing(call):
    async def write(writer):
        await writer.execute("INSERT INTO counters VALUES ('half done', 1)")
        raise RuntimeError("boiler offline")

    return Result(Text.of("Gestellt"), write)


async def echoes(call):
    return Result(Text.of(repr(call.args)))


@pytest.mark.parametrize("run", [raises, raises_while_writing, hangs])
async def test_a_failing_skill_apologises_and_changes_nothing(run, tmp_path, caplog, monkeypatch):
    async with Talk(tmp_path, [skill(run)]) as talk:
        await talk.say("Mir ist kalt")
        with monkeypatch.context() as patch:
            patch.setattr(run_skill, "SKILL_SECONDS", 0.05 if run is hangs else 60)
            response = await talk.say("nein, ich meinte Heizung stellen")

        assert response.status == "error"
        assert response.text.plain.startswith("Entschuldige")
        assert "Gemerkt" not in response.text.plain
        assert caplog.records[-1].exc_info
        assert await talk.column("SELECT id FROM lessons") == []
        assert "half done" not in await talk.column("SELECT name FROM counters")
        assert (await talk.say("nein, ich meinte Notiz merken")).args == {"text": "Mir ist kalt"}


@pytest.mark.parametrize(
    "text", ["Klopapier ist alle", "Zahnarzt Dienstag 14 Uhr", "Der Schlüssel liegt bei Frau Berg"]
)
async def test_without_an_error_budget_a_guess_is_only_offered(text, tmp_path, encoder):
    async with Talk(tmp_path, encoder=encoder, learning={"error_budget": 0}) as talk:
        assert (await talk.say(text)).status == "asked"
        assert await talk.column("SELECT id FROM changes") == []
        assert (await talk.say("1")).status == "done"
        assert (await talk.say("Setz Milch auf die Einkaufsliste")).status == "done"


async def test_only_a_guessed_write_has_buttons(tmp_path):
    async with Talk(tmp_path) as talk:
        guessed = await talk.say("Klopapier ist alle")
        assert [button.label for button in guessed.buttons] == ["Rückgängig", "Anders gemeint"]
        for text in ("notiz: Leiter bei Tom", "Einkaufsliste: Brot", "Wo ist die Leiter?"):
            response = await talk.say(text)
            assert (response.status, response.buttons) == ("done", ())


async def test_typed_arguments_are_asked_for_and_risk_2_shows_them_first(tmp_path):
    arguments = (Argument(name="degrees", kind=float), Argument(name="floor", kind=int))
    async with Talk(tmp_path, [skill(echoes, arguments=arguments, risk=Risk.DESTROYS)]) as talk:
        assert "floor" in (await talk.say("Heizung auf 21,5")).text.plain
        assert (await talk.say("oben")).status == "asked"
        question = await talk.say("2")
        assert question.status == "confirm"
        assert "• degrees: 21.5\n• floor: 2" in question.text.plain
        assert (await talk.say("ja")).text.plain == "{'degrees': 21.5, 'floor': 2}"


async def test_a_lesson_outlasts_its_skill(tmp_path):
    async with Talk(tmp_path, [skill(echoes)]) as talk:
        await talk.say("/lerne Mir ist kalt")
        await talk.say("Heizung stellen")
    async with Talk(tmp_path) as talk:
        assert (await talk.say("Mir ist kalt")).skill is None
        assert "heating (gibt es nicht mehr)" in (await talk.say("/gelernt")).text.plain
    async with Talk(tmp_path, [skill(echoes)]) as talk:
        assert (await talk.say("Mir ist kalt")).via == "learned"


async def test_the_note_is_in_italics_with_the_skill_in_bold(tmp_path):
    async with Talk(tmp_path) as talk:
        await talk.say("/lerne **Lage**")
        spans = (await talk.say("Notizen finden")).text.spans
    assert all(span.italic for span in spans)
    assert [span.text for span in spans if span.bold] == ["Notizen finden"]


async def test_the_size_limit(tmp_path):
    async with Talk(tmp_path) as talk:
        longest = "notiz: " + "ü" * (16_000 - 7)
        refusal = await talk.say(longest + "x")
        assert "16.000" in refusal.text.plain
        assert (await talk.say(longest)).status == "done"
        assert await talk.column("SELECT length(text) FROM notes") == [16_000 - 7]


@pytest.mark.parametrize(("asker", "command"), [("anna", "/gelernt"), ("admin", "/gelernt alle")])
async def test_listings_come_in_pages_of_ten(asker, command, tmp_path):
    async with Talk(tmp_path) as talk:
        for letter in "abcdefghijkl":
            await talk.say(f"/lerne Bericht {letter}")
            await talk.say("Notizen finden")
        first, second, third = [
            (await talk.say(text, asker)).text.plain for text in (command, "mehr", "mehr")
        ]
    assert [page.count("→") for page in (first, second, third)] == [10, 2, 0]
    assert first.index("Nr. 12:") < first.index("Nr. 3:")
    assert ["„mehr“" in page for page in (first, second)] == [True, False]


async def test_the_prompt_holds_the_five_nearest_of_all_entries(tmp_path):
    async with ScriptedLlm() as llm:
        async with Talk(tmp_path, llm={"base_url": llm.base_url, "model": "m"}) as talk:
            for text in ["Was macht die Reifenlage", *(f"Bericht {c}" for c in "abcdefghijkl")]:
                await talk.say(f"/lerne {text}")
                await talk.say("Notizen finden")
            await talk.say("Wer kennt die Reifenlage vom alten Anhänger")
        [request] = llm.requests
    assert "Was macht die Reifenlage" in request.prompt
    assert request.prompt.count('"skill": "notes.search"}') == 5


async def test_an_admin_hears_once_of_a_refused_key(tmp_path):
    async with ScriptedLlm() as llm:
        llm.fail(401, times=2)
        async with Talk(tmp_path, llm={"base_url": llm.base_url, "model": "m"}) as talk:
            first, second = await talk.say("Reifen"), await talk.say("Felgen", "ben")
    [notice] = first.notices
    assert notice.chat == "test:admin"
    assert "401" in notice.text.plain
    assert second.notices == ()


async def test_names_come_from_the_operators_file_too(tmp_path):
    names = tmp_path / "kunden.csv"
    names.write_bytes("Kundenliste\nNachname;Ort\nKaiser;Ulm\nÖzdemir;Köln\n".encode("cp1252"))
    learning = {"names_file": names, "names_columns": ["nachname"]}
    async with Talk(tmp_path, learning=learning) as talk:
        await talk.say("Und Kaiser?")
        await talk.say("Notizen finden")
        listed, unlisted = await talk.say("Und Özdemir?"), await talk.say("Und Köln?")
        assert (listed.via, listed.args) == ("learned", {"query": "Özdemir"})
        assert unlisted.via != "learned"

    with pytest.raises(SetupError, match=r"learning\.names_file.*Firma"):
        await Talk(tmp_path, learning=learning | {"names_columns": ["Firma"]}).__aenter__()


@pytest.mark.parametrize(
    ("sender", "chat", "allowed"),
    [
        ("telegram:1", "telegram:1", True),
        ("telegram:12", "telegram:12", False),
        ("telegram:12", "telegram:-100", True),
        ("matrix:@ben:example.org", "matrix:!r:other.org", True),
        ("matrix:@ben:example.org.evil.test", "matrix:!r:example.org", False),
        ("matrix:@ben:exampleXorg", "matrix:!r:example.org", False),
    ],
)
def test_access(sender, chat, allowed):
    access = Access(["telegram:1"], ["telegram:-100", "matrix:@*:example.org"])
    assert access.allows(sender, chat) == allowed
    assert not Access([], []).allows(sender, chat)


def test_two_skills_cannot_share_a_key():
    with pytest.raises(ValueError, match="heating"):
        SkillRegistry([skill(echoes), replace(skill(echoes), risk=Risk.READS)])


async def test_a_deletion_shows_all_that_it_takes(tmp_path):
    async with Talk(tmp_path) as talk:
        for number in range(52):
            await talk.say(f"notiz: Kaiser {number} " + "lang " * 200)
        question = (await talk.say("Lösch die Notizen zu Kaiser")).text.plain
        await talk.say("ja")
        assert question.count("• Kaiser") == 50
        assert "die 2 älteren bleiben" in question
        assert await talk.column("SELECT id FROM notes") == [1, 2]


@pytest.mark.parametrize("text", ["ﷺ" * 15_000, "a" + "\u0301\u0316" * 7900], ids=["wide", "marks"])
async def test_a_word_of_any_length_is_stored_and_found(text, tmp_path):
    async with Talk(tmp_path) as talk:
        await talk.say(f"notiz: {text}")
        assert text in (await talk.say(f"suche: {text}")).text.plain
