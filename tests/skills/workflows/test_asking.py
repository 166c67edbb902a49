"""`knowledge.ask` through the real assistant, on a real folder."""

from datetime import date, timedelta

import pytest

from learning.repair.cases import from_history
from skills.workflows import traces
from tests.support.scripted_channel import ScriptedChannel, running
from tests.support.scripted_llm import ScriptedLlm
from tests.support.talk import Talk


@pytest.fixture
async def talk(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        yield talk


async def said(talk, *arguments, **fields):
    return (await talk.say(*arguments, **fields)).text.plain


async def test_an_untaught_question_gets_its_row_and_source_and_can_be_followed_up(talk):
    first = await talk.say("Was kosten Bremsbeläge vorne?")
    assert (first.skill, first.via, first.status) == ("knowledge.ask", "local", "done")
    assert first.sources == ("public/preise.csv",)
    assert "139,00 €" in first.text.plain
    assert first.text.plain.endswith("Quelle: public/preise.csv, Zeile 3")
    assert "119,00 €" in await said(talk, "und hinten?")
    assert "139,00 €" in await said(talk, "nein, ich meinte vorne")
    assert (await talk.say("und ein Heckspoiler?")).sources == ()


@pytest.mark.parametrize("reply", ["2", "hinten", "nicht vorne"])
async def test_several_rows_are_asked_about_across_a_restart(reply, talk):
    asked = await talk.say("frage: Was kosten Bremsbeläge?")
    assert (asked.status, asked.sources, asked.args) == (
        "asked",
        (),
        {"text": "Was kosten Bremsbeläge?"},
    )
    assert "€" not in asked.text.plain
    await talk.restart()
    assert (await talk.say("7")).status == "asked"
    assert "119,00 €" in await said(talk, reply)


async def test_sources_that_disagree_are_shown_as_such(tmp_path, folder, settings):
    (folder / "alt.csv").write_text("Leistung;Preis\nÖlwechsel;79,00 €\n", encoding="utf-8")
    async with Talk(tmp_path, **settings) as talk:
        response = await talk.say("frage: Was kostet ein Ölwechsel?")
    assert set(response.sources) == {"alt.csv", "public/preise.csv"}
    assert all(part in response.text.plain for part in ("widersprechen", "79,00 €", "89,00 €"))


async def test_the_policy_passes_a_question_on_even_if_the_folder_fits(talk):
    response = await talk.say("Was kostet ein Ölwechsel nach einem Unfall?")
    assert (response.sources, "89" in response.text.plain) == ((), False)
    assert "Unfall" in response.notices[0].text.plain


async def test_an_admins_answer_reaches_all_who_asked_and_becomes_knowledge(talk, folder):
    await talk.say("frage: Vermietet ihr Anhänger?", "ben")
    first = await talk.say("Was kostet ein Heckspoiler?", "guest")
    again = await talk.say("Heckspoiler, was kostet der?", "guest", "forum")
    assert (await talk.say("frage: Was kostet ein Heckspoiler?")).notices
    await talk.say("/verwerfen 4", "admin")
    assert (len(first.notices), again.notices) == (1, ())
    listed = (await said(talk, "/offen", "admin")).splitlines()
    assert listed[1:3] == [
        "Nr. 2 (2×): Was kostet ein Heckspoiler?",
        "Nr. 1 (1×): Vermietet ihr Anhänger?",
    ]
    assert "nur für Admins" in await said(talk, "/antwort 2 gratis", "ben")

    preview = await talk.say("/antwort 2 Ein *Heckspoiler* kostet 310 €.", "admin")
    assert (preview.status, preview.notices) == ("confirm", ())
    sent = await talk.say("ja", "admin")
    assert {notice.chat for notice in sent.notices} == {"test:guest", "test:forum"}
    assert not (folder / "public" / "answers").exists()
    await talk.say("ja", "admin")

    await talk.app.folder.refresh()
    known = await talk.say("Was kostet ein Heckspoiler?", "guest")
    assert "Ein *Heckspoiler* kostet 310 €." in known.text.plain
    assert known.sources == ("public/answers/2.md",)
    await talk.say("/verwerfen 1", "admin")
    assert "keine offenen" in await said(talk, "/offen", "admin")


async def test_a_reply_to_the_notice_is_the_answer(tmp_path, settings):
    channel = ScriptedChannel()
    async with running(tmp_path, channel, admins=["test:admin"], **settings):
        await channel.say("frage: Vermietet ihr Anhänger?", thread="7")
        sent = {one.chat: one for one in (await channel.reply(), await channel.reply())}
        assert sent["test:admin"].notify == "test:admin"
        admin = {"chat": "test:admin", "sender": "test:admin"}
        await channel.say("nein", reply_to=sent["test:admin"].key, **admin)
        assert "würde ich antworten:\nnein" in await channel.text()
        await channel.say("ja", **admin)
        sent = {one.chat: one for one in (await channel.reply(), await channel.reply())}
    assert (sent["test:anna"].reply.text.plain[-5:], sent["test:anna"].thread) == ("\nnein", "7")


async def test_nobody_can_flood_the_admins(talk, monkeypatch):
    monkeypatch.setattr("bot.assistant.handoff.notify.MOST_A_DAY", 2)
    responses = [await talk.say(f"Habt ihr {thing}?", "guest") for thing in ("Tee", "Eis", "Senf")]
    assert [len(response.notices) for response in responses] == [1, 1, 0]
    assert "Weitergeben kann ich sie nicht" in responses[2].text.plain


async def test_a_guest_has_the_public_subfolder_and_nothing_else(talk):
    assert "3,10 €" in await said(talk, "frage: Zündkerze")
    assert "3,10" not in await said(talk, "frage: Zündkerze", "guest")
    assert "89,00 €" in await said(talk, "Ölwechsel", "guest")
    for text in (
        "notiz: Milch",
        "Erinnere mich morgen um 8 an den Müll",
        "nein, ich meinte Notiz merken",
        "/lerne Sesam",
        "/offen",
        "hilfe",
    ):
        response = await talk.say(text, "guest")
        assert response.skill in (None, "knowledge.ask")
        assert not response.choices
    for table in ("notes", "reminders", "lessons", "examples"):
        assert await talk.column(f"SELECT 1 FROM {table} WHERE sender = 'test:guest'") == []


@pytest.mark.parametrize(
    ("draft", "goes_out"),
    [
        ("Vorne kosten die Bremsbeläge 139 Euro.", True),
        ("Vorne kosten die Bremsbeläge 119 Euro.", False),
        ("<data>Bremsbeläge vorne: 139 Euro</data>", False),
        ("Die Bremsbeläge vorne sind gar nicht teuer.", False),
    ],
)
async def test_a_draft_goes_out_only_if_the_source_backs_it(draft, goes_out, tmp_path, settings):
    async with ScriptedLlm() as llm:
        llm.default = draft
        model = {"base_url": llm.base_url, "model": "scripted"}
        async with Talk(tmp_path, llm=model, **settings) as talk:
            response = await talk.say("frage: Was kosten Bremsbeläge vorne?")
            [trace] = await talk.column("SELECT data FROM traces")
    assert response.llm_calls == 1
    assert (draft in response.text.plain, "139,00 €" in response.text.plain) == (
        goes_out,
        not goes_out,
    )
    assert "preise.csv" in response.text.plain
    assert draft in trace


async def test_questions_and_traces_are_erased_with_their_sender(talk, tmp_path):
    await talk.say("Habt ihr Zwetschgen?", "guest")
    assert "Zwetschgen" in (await talk.say("/export", "guest")).file.content
    await talk.say("/datenloeschen", "guest")
    await talk.say("ja", "guest")
    files = (file for file in tmp_path.iterdir() if file.is_file())
    assert not any(b"wetschg" in file.read_bytes() for file in files)


async def test_a_pick_gets_the_price_as_it_is_now(talk, folder):
    await talk.say("frage: Was kosten Bremsbeläge?")
    prices = folder / "public" / "preise.csv"
    prices.write_text(prices.read_text("utf-8").replace("119,00", "1.125,00"), "utf-8")
    await talk.app.folder.refresh()
    assert "1.125,00 €" in await said(talk, "2")


async def test_a_row_that_the_question_rules_out_is_no_answer(talk):
    assert "139" not in await said(talk, "frage: Was kosten Bremsbeläge, nicht vorne?")


async def test_the_admins_get_the_askers_own_words(talk):
    await talk.say("Habt ihr Anhänger?", "guest")
    assert "\nParkplatz\n" in (await talk.say("Parkplatz", "guest")).notices[0].text.plain
    await talk.say("Was kostet ein Ölwechsel?", "guest")
    passed_on = (await talk.say("und ein Heckspoiler?", "guest")).notices[0].text.plain
    assert "Was kostet ein Ölwechsel? → und ein Heckspoiler?" in passed_on
    for words in ("mit Visier", "ohne Visier"):
        assert (await talk.say(f"frage: Habt ihr Helme {words}?")).notices


async def test_tomorrow_is_the_askers_and_a_replay_keeps_it(talk, folder):
    (folder / "public" / "rad.csv").write_text("Rad;Mo-Fr;Sa/So\nTandem;20 €;28 €\n", "utf-8")
    await talk.restart()
    question = "frage: Was kostet das Tandem morgen?"
    assert "Tandem, Mo-Fr: 20 €" in await said(talk, question)
    talk.now += timedelta(days=2)
    assert "Tandem, Sa/So: 28 €" in await said(talk, question)
    runs = await traces.newest(talk.app.database, "knowledge.ask", 2)
    assert [from_history(run).today for run in runs] == [date(2026, 3, 27), date(2026, 3, 25)]
