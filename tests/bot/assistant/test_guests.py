"""A business's guests and staff, through the real assistant."""

import re
from datetime import timedelta

import pytest

from bot.people.access import Access
from skills.language.locale import guest_locale, load_locale
from tests.support.talk import Talk

SPOILER = "Was kostet ein Heckspoiler?"
OIL = "Was kostet ein Ölwechsel?"
PERSON = "Ich möchte mit einem Menschen sprechen"


@pytest.fixture
def settings(tmp_path):
    (public := tmp_path / "files" / "public").mkdir(parents=True)
    (public / "preise.csv").write_text("Leistung;Preis\nÖlwechsel;89,00 €\n", encoding="utf-8")
    return {"knowledge": {"folder": public.parent, "public": "public"}, "staff": ["test:staff"]}


@pytest.fixture
async def talk(tmp_path, settings):
    async with Talk(tmp_path, **settings) as talk:
        yield talk


def told(response):
    return {notice.chat.removeprefix("test:"): notice.text.plain for notice in response.notices}


async def said(talk, *arguments):
    return (await talk.say(*arguments)).text.plain


async def answer(talk, number, text):
    assert (await talk.say(f"/antwort {number} {text}", "staff")).status == "confirm"
    return await talk.say("ja", "staff")


async def test_staff_and_guest_write_back_and_forth_until_it_is_closed(talk):
    assert told(await talk.say(SPOILER, "guest")).keys() == {"admin", "staff"}
    sent = await answer(talk, 1, "Für welches Modell?")
    assert (sent.status, "Für welches Modell?" in told(sent)["guest"]) == ("answered", True)
    await talk.restart()
    for text in ("Kombi", "ja", OIL):
        [(who, notice)] = told(await talk.say(text, "guest")).items()
        assert (who, f"\n{text}\n" in notice, "Nr. 1" in notice) == ("staff", True, True)
    assert "Nr. 1 (1×): Kombi" in await said(talk, "/offen", "staff")
    assert told(await talk.say("/antwort 1 310 €", "staff")) == {"guest": "Unser Team: 310 €"}
    assert "89,00 €" in await said(talk, f"frage: {OIL}", "guest")
    assert "beendet" in told(await talk.say("/ende 1", "staff"))["guest"]
    assert "89,00 €" in await said(talk, OIL, "guest")
    assert "nicht offen" in await said(talk, "/antwort 1 Hallo", "staff")


@pytest.mark.parametrize("ending", ["/ende", "Danke, auf Wiedersehen", None])
async def test_the_guest_or_a_quiet_day_ends_it(talk, ending):
    await talk.say(PERSON, "guest")
    await answer(talk, 1, "Ich bin da.")
    if ending:
        assert "beendet" in told(await talk.say(ending, "guest"))["staff"]
    else:
        talk.now += timedelta(hours=24)
    assert "89,00 €" in await said(talk, OIL, "guest")
    assert "keine offenen" in await said(talk, "/offen", "staff")


async def test_the_bot_answers_while_nobody_is_chatting(talk):
    await talk.say(PERSON, "guest")
    assert "89,00 €" in await said(talk, OIL, "guest")
    await talk.say(SPOILER, "guest2")
    added = await talk.say("Es geht um einen roten Kombi", "guest2")
    assert ("Unterlagen" in added.text.plain, "Nr. 2" in told(added)["staff"]) == (False, True)
    await talk.say("Habt ihr Anhänger?", "guest3")
    await answer(talk, 4, "Nein.")
    assert told(await talk.say("Danke", "guest3")) == {}
    assert "89,00 €" in await said(talk, OIL, "guest3")


@pytest.mark.parametrize("answered_first", [True, False])
async def test_guests_with_one_question_never_get_each_others_words(talk, answered_first):
    for guest in ("guest1", "guest2"):
        await talk.say(SPOILER, guest)
    if answered_first:
        assert told(await answer(talk, 1, "310 €")).keys() == {"guest1", "guest2"}
    notice = told(await talk.say("Ich heiße Beispiel und komme gern vorbei", "guest1"))["staff"]
    assert "/antwort 3" in notice
    reply = await talk.say("/antwort 3 Gern, Herr Beispiel", "staff")
    reply = reply if answered_first else await talk.say("ja", "staff")
    assert told(reply).keys() == {"guest1"}
    for number, guest in enumerate(("guest3", "guest4"), 4):
        assert f"Nr. {number}" in told(await talk.say(PERSON, guest))["staff"]


async def test_the_staffs_message_closes_the_bots_own_question(talk):
    await talk.say(SPOILER, "guest")
    assert (await talk.say("/datenloeschen", "guest")).status == "confirm"
    await answer(talk, 1, "Passt Montag?")
    assert "\nja\n" in told(await talk.say("ja", "guest"))["staff"]


async def test_staff_are_no_admins_and_members_no_staff(talk):
    for sender, command in (("staff", "/statistik"), ("staff", "/wissen 1"), ("anna", "/offen")):
        assert "nur für Admins" in await said(talk, command, sender)
    await talk.say(PERSON, "guest")
    await talk.say("/ende 1", "anna")
    assert await talk.column("SELECT number FROM live_chats") == [1]


async def test_small_talk_is_no_ticket_and_a_complaint_goes_to_a_person(
    tmp_path, settings, encoder
):
    async with Talk(tmp_path, encoder=encoder, **settings) as talk:
        for text in ("Besten Dank für die Hilfe!", "Schönen Feierabend noch", "Hallo ihr"):
            assert told(await talk.say(text, "guest")) == {}
        assert "89,00 €" in await said(talk, f"Danke! {OIL}", "guest")
        assert "Unterlagen" in await said(talk, "nein, ich meinte Inspektion", "guest")
        for number, text in enumerate(
            ("Der Ölwechsel war eine Zumutung, ich bin sauer", "Kann ich einen Berater sprechen?")
        ):
            response = await talk.say(text, f"guest{number}")
            assert text in told(response)["staff"]
            assert not re.search("Unterlagen|89", response.text.plain)


async def test_the_business_speaks_in_its_own_voice_to_guests_only(tmp_path, settings):
    business = {"name": "Beispiel", "formal": True, "show_sources": False}
    business["privacy_notice"] = "Wir speichern Nachrichten."
    async with Talk(tmp_path, business=business, **settings) as talk:
        first, second = [await said(talk, OIL, "guest") for _ in range(2)]
        assert first == f"{second}\n\nWir speichern Nachrichten."
        assert ("preise" in second, "preise" in await said(talk, OIL)) == (False, True)
        welcome = "Willkommen bei Beispiel! Was möchten Sie wissen?"
        assert await said(talk, "Hallo", "guest") == welcome
        start = await said(talk, "/start", "guest2")
        assert (start.startswith(welcome), start.count("Wir speichern")) == (True, 1)
        assert "Ihre Frage" in await said(talk, SPOILER, "guest")
        await talk.say("/quelle 1 Ölwechsel", "admin")
        sent = told(await talk.say("ja", "admin"))["guest"]
        assert ("Ihre Frage" in sent, "89,00" in sent, "preise" in sent) == (True, True, False)
        assert "Ihnen" in await said(talk, "/sprache de", "guest")
        assert "deine Frage" in await said(talk, f"frage: {SPOILER}")


async def test_the_statistics_count_what_became_of_questions(talk):
    for number, text in enumerate((OIL, OIL, SPOILER, "Danke")):
        await talk.say(text, f"guest{number}")
    counts = "2 beantwortet, 0 mit Vorschlägen, 1 weitergegeben"
    assert counts in await said(talk, "/statistik", "admin")


async def test_a_members_question_reaches_the_folder(talk):
    for question in ("Darf ich meinen Hund mitbringen?", "Kann man bei euch Reifen einlagern?"):
        assert (await talk.say(question)).skill == "knowledge.ask"
    await talk.say("Setz Milch auf die Einkaufsliste")
    assert (await talk.say("Was steht auf der Einkaufsliste?")).skill == "lists.show"


async def test_a_guest_with_skills_teaches_nothing(tmp_path, settings):
    access = {"guest_skills": ["notes.add", "typo"]}
    async with Talk(tmp_path, access=access, **settings) as talk:
        for text in (
            "Wenn ich Tee sage, notiere Tee",
            "/lerne Tee = notiz: Tee",
            OIL,
            "nein, ich meinte Notiz merken",
        ):
            assert "Gemerkt" not in await said(talk, text, "guest")
        assert await talk.column("SELECT 1 FROM lessons") == []
        await talk.say(OIL, "guest")
        assert "staff" in told(await talk.say("Das stimmt nicht", "guest"))
        assert (await talk.say("notiz: Milch", "guest")).skill == "notes.add"
        assert (await talk.say("Erinnere mich morgen an Tee", "guest")).skill != "reminders.add"
        assert "no skill has the key typo" in await said(talk, "/hilfe", "admin")


INFORMAL = re.compile(
    r"\b(du|dir|dich|dein\w*|euch|euer|sag|schreib|schick|nenn|frag|stell|sieh|teil|versuch|wende"
    r"|warte|leg|entschuldige|nimm|gib|prüf|wähl|korrigier|probier|lass|mach|setz|tipp)\b"
    r"|(?-i:Antworte\b(?! Sie))",
    re.IGNORECASE,
)
# Guests have no command that says these, teach nothing, and get no notice for the staff.
NOT_FOR_GUESTS = re.compile(
    r"(admit|learned|forget|restore|teach|why|origin|examples|unlearned|share|note|refusal|undo"
    r"|timezone|speak|terminal|reason)\.|help\.(?!example)|repair\.(?!noted)|code\.(used|not_needed)"
    r"|privacy\.\w+_other|access\.model_alert|hand_off\.(new|no_source)|live\.(message|split_off)"
    r"|link\.(?!erase)|contacts\.(?!unknown|ambiguous)|voice\.learned"
)


def test_no_formal_text_that_a_guest_can_get_says_du():
    data = guest_locale("de", formal=True).data
    texts = {
        f"{name}.{key}": text for name, say in data["say"].items() for key, text in say.items()
    }
    texts |= {f"/{key}": one.get("description") for key, one in data["commands"].items()}
    texts |= {f"skill {key}": one.get("questions") for key, one in data["skills"].items()}
    reachable = {key: str(text) for key, text in texts.items() if not NOT_FOR_GUESTS.match(key)}
    assert len(reachable) > 200
    assert {key: text for key, text in reachable.items() if INFORMAL.search(text)} == {}


def test_each_formal_text_has_the_placeholders_of_the_one_that_it_replaces():
    def placeholders(locale):
        return {
            (name, key): set(re.findall(r"\{\w+\}", str(text)))
            for name, say in locale.data["say"].items()
            for key, text in say.items()
        }

    assert placeholders(guest_locale("de", formal=True)) == placeholders(load_locale("de"))


def test_in_the_terminal_a_pattern_makes_guests_and_all_others_are_members():
    access = Access([], ["terminal:kunde0"], ["terminal:kunde*"], allows_others=True)
    names = ("terminal:kunde1", "terminal:kunde0", "terminal:anna")
    assert [access.is_guest(name, name) for name in names] == [True, False, False]
    assert all(access.allows(name, name) for name in names)
