"""A saved answer serves only its own question, and goes with the asker's data."""

from datetime import timedelta
from importlib.resources import files

import pytest

from skills.knowledge.aliases import Alias, AliasedKnowledge
from skills.knowledge.particulars import has_date, has_name
from tests.support.talk import Talk

FREE = "Ist die Ferienwohnung vom 3. bis 10. Juli frei?"
OFFER = "Ja, Herr Beispiel, vom 3. bis 10. ist noch frei, 700 €"
SPOILER = "Was kostet ein Heckspoiler?"


@pytest.fixture
async def talk(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        yield talk


async def answer(talk, question, text):
    await talk.say(question, "guest")
    await talk.say(f"/antwort 1 {text}", "admin")
    return await talk.say("ja", "admin")


async def save(talk, question=SPOILER, text="Aus Zirbenholz 310 €."):
    await answer(talk, question, text)
    assert "answers/1.md" in (await talk.say("ja", "admin")).text.plain
    await talk.app.folder.refresh()


async def erase(talk, sender):
    await talk.say("/datenloeschen", sender)
    await talk.say("ja", sender)


def holding(folder, word):
    return [p.name for p in folder.rglob("*") if p.is_file() and word in p.read_bytes().lower()]


@pytest.mark.parametrize("has_encoder", [False, True])
async def test_an_old_file_serves_only_the_same_question(
    tmp_path, settings, folder, encoder, has_encoder
):
    (folder / "public" / "answers").mkdir()
    (folder / "public" / "answers" / "7.md").write_text(f"# {FREE}\n\n{OFFER}\n", "utf-8")
    others = (
        "Ist die Ferienwohnung vom 12. bis 19. August frei?",
        "Ist die Ferienwohnung vom 10. bis 3. Juli frei?",
        "Ist die Ferienwohnung frei?",
        "Herr Beispiel",
    )
    async with Talk(tmp_path, encoder=encoder if has_encoder else None, **settings) as talk:
        for number, question in enumerate(others):
            text = (await talk.say(question, f"guest{number}")).text.plain
            assert [word for word in ("700", "Beispiel", "Juli") if word in text] == []
        assert OFFER in (await talk.say(f"Hallo, {FREE.lower()}", "guest9")).text.plain


async def test_no_alias_leads_to_a_saved_answer(talk):
    await save(talk, "Heckspoiler")
    aliases, folder = [Alias("Dachkante", "Heckspoiler")], talk.app.folder
    assert (await folder.look_up("Heckspoiler")).matches
    assert not (await AliasedKnowledge(folder, aliases).look_up("Dachkante")).matches


async def test_a_saved_price_does_not_hide_a_newer_one(talk, folder):
    await save(talk, text="Ein Heckspoiler kostet 310 €.")
    (folder / "public" / "neu.csv").write_text("Teil;Preis\nHeckspoiler;350 €\n", "utf-8")
    await talk.app.folder.refresh()
    text = (await talk.say(SPOILER, "guest2")).text.plain
    assert all(part in text for part in ("widersprechen", "310 €", "350 €"))


@pytest.mark.parametrize(("question", "text"), [(FREE, "Ja."), (SPOILER, "310 €, Frau Beispiel")])
async def test_one_with_a_name_or_a_date_must_be_worded_anew(talk, folder, question, text):
    for response in (await answer(talk, question, text), await talk.say("/wissen 1", "admin")):
        assert (response.status, "Namen oder ein Datum" in response.text.plain) == (
            "answered",
            True,
        )
    assert "Fragezeichen" in (await talk.say("/wissen 1 Nur Text", "admin")).text.plain
    await talk.say("/wissen 1 Wie buche ich? Am Telefon.", "admin")
    await talk.say("ja", "admin")
    saved = (folder / "public" / "answers" / "1.md").read_text("utf-8")
    assert saved == "# Wie buche ich?\n\nAm Telefon.\n"


@pytest.mark.parametrize(
    ("text", "name", "date"),
    [
        (OFFER, True, True),
        ("Hallo Anna, das geht.", True, False),
        ("Ja, Anna, das geht.", True, False),
        ("ich heiße anna beispiel", True, False),
        ("Dear Ms Example, from July 3rd to 10th", True, True),
        ("Geht es morgen?", False, True),
        ("Am Samstag ist noch frei", False, True),
        ("Im Juli nicht", False, True),
        ("Nächste Woche", False, True),
        ("Ja, Hunde sind erlaubt, im 2. Stock.", False, False),
        ("Guten Morgen, habt ihr Parkplätze?", False, False),
        ("Mo–Fr 8 bis 17 Uhr, samstags zu. Es dauert 3 Tage und kostet 12.10 €.", False, False),
    ],
)
def test_names_and_dates(text, name, date):
    assert (has_name(text), has_date(text)) == (name, date)


async def test_erasure_leaves_no_byte_even_after_the_history_has_expired(talk, tmp_path, folder):
    await save(talk)
    await talk.app.housekeeper.tidy_if_due(talk.now + timedelta(days=4000))
    assert await talk.column("SELECT id FROM hand_offs") == []
    assert (await talk.say(SPOILER, "guest2")).sources
    (folder / "public" / "answers" / "1-2.md").write_text("# Eigenes\n\nBleibt.\n", "utf-8")
    await erase(talk, "guest3")
    assert "1.md" in holding(tmp_path, b"zirbenholz")
    await erase(talk, "guest")
    assert holding(tmp_path, b"zirbenholz") == []
    assert [path.name for path in (folder / "public" / "answers").iterdir()] == ["1-2.md"]


async def test_an_interrupted_erasure_is_finished_after_a_restart(talk, folder, monkeypatch):
    await save(talk)
    with monkeypatch.context() as crash:
        crash.delattr("bot.privacy.personal_data.finish_erasures")
        await erase(talk, "guest")
    await talk.restart()
    assert holding(folder, b"zirbenholz") == ["1.md"]
    await talk.app.housekeeper.tidy_if_due(talk.now)
    assert holding(folder, b"zirbenholz") == []
    assert await talk.column("SELECT number FROM saved_answers") == []


async def test_an_answer_whose_file_is_gone_is_forgotten_with_the_history(talk, folder):
    await save(talk)
    (folder / "public" / "answers" / "1.md").unlink()
    await talk.app.housekeeper.tidy_if_due(talk.now + timedelta(days=4000))
    assert await talk.column("SELECT number FROM saved_answers") == []


async def test_an_answer_that_was_saved_before_the_upgrade_is_erased_too(talk, folder):
    await save(talk)
    [migration] = (files("bot.storage") / "migrations").glob("*_saved_answers.sql")
    async with talk.app.database.transaction() as writer:
        for statement in ("DROP TABLE saved_answers", *migration.read_text().split(";")):
            await writer.execute(statement)
    await erase(talk, "guest")
    assert holding(folder, b"zirbenholz") == []
