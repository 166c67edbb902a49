"""What a transcript cannot show: other chats' messages, restarts, and daylight saving."""

import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from skills.lists.edit import changed
from skills.notes.edit import edited
from tests.support.scripted_llm import ScriptedLlm
from tests.support.talk import Talk

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.fixture
async def family(tmp_path):
    async with Talk(tmp_path) as talk:
        for sender in ("anna", "ben"):
            await talk.say("hallo", sender, "family")
            await talk.say("hallo", sender)
        yield talk


async def test_the_sender_hears_that_a_reminder_is_done(family):
    await family.say("Erinnere Ben in 20 Minuten an das Paket")
    assert await family.column("SELECT chat FROM reminders") == ["test:ben"]
    family.now += timedelta(minutes=21)
    assert len(await family.due()) == 1
    [notice] = (await family.say("erledigt", "ben")).notices
    assert (notice.chat, notice.text.plain) == ("test:anna", "✅ Ben hat erledigt: Paket")


async def test_both_hear_of_a_to_do(family):
    [given] = (await family.say("Gib Ben die Aufgabe Keller aufräumen")).notices
    assert given.chat == "test:ben"
    assert "Neue Aufgabe von Anna: Keller aufräumen" in given.text.plain
    [done] = (await family.say("Keller aufräumen erledigt", "ben")).notices
    assert done.chat == "test:anna"


async def test_two_people_of_one_name_are_asked_about(family):
    await family.say("hallo", "admin", "family", name="Ben Beispiel")
    asked = await family.say("Erinnere Ben morgen um 8 an das Paket")
    assert asked.status == "asked"
    await family.say("1")
    assert await family.column("SELECT recipient FROM reminders") == ["test:ben"]


async def test_nobody_reaches_a_person_who_has_left_the_group(family):
    await family.leave("ben", "family")
    assert (await family.say("Erinnere Ben morgen um 8 an das Paket")).status == "asked"
    assert await family.column("SELECT id FROM reminders") == []


async def test_an_erasure_takes_the_reminders_for_that_person(family):
    await family.say("Erinnere Ben morgen um 8 an das Paket")
    await family.say("/datenloeschen", "ben")
    await family.say("ja", "ben")
    assert await family.column("SELECT id FROM reminders") == []


@pytest.mark.parametrize("seed", range(3))
async def test_each_lead_time_comes_once_at_its_local_hour_whatever_restarts(seed, tmp_path):
    rng = random.Random(seed)
    change = rng.choice(
        [datetime(2026, 3, 29, tzinfo=BERLIN), datetime(2026, 10, 25, tzinfo=BERLIN)]
    )
    hour, start = rng.randrange(8, 18), change - timedelta(days=2)
    came = []
    async with Talk(tmp_path) as talk:
        talk.now = start.astimezone(UTC)
        await talk.say(
            f"Erinnere mich jeden Tag um {hour}:00 Uhr an das Training, eine Stunde vorher und am"
            " Abend vorher"
        )
        for step in range(1, 4 * 24):
            talk.now = start.astimezone(UTC) + timedelta(hours=step, minutes=1)
            if rng.random() < 0.04:
                await talk.restart()
            local = talk.now.astimezone(BERLIN)
            came += [(local.date(), local.hour) for _ in (*await talk.due(), *await talk.due())]
    days = [(start + timedelta(days=n)).date() for n in range(4)]
    assert came == [(day, one) for day in days for one in (hour - 1, hour, 19)]


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("6 Eier", "10", "10 Eier"),
        ("Eier", "zwölf", "zwölf Eier"),
        ("2 Liter Milch", "3", "3 Liter Milch"),
        ("1 kg Mehl", "500 g", "500 g Mehl"),
        ("2 Liter Milch", "Hafermilch", "2 Liter Hafermilch"),
        ("2 Liter Milch", "1 Flasche Saft", "1 Flasche Saft"),
    ],
)
def test_an_item_keeps_what_a_change_does_not_name(old, new, result):
    assert changed(old, new) == result


@pytest.mark.parametrize(
    ("note", "args", "result"),
    [
        ("Zähler 4117 am Montag", {"old": "4117", "new": "4711"}, "Zähler 4711 am Montag"),
        ("WLAN: mond7", {"query": "WLAN", "new": "sonne"}, "WLAN: sonne"),
        ("Fahrrad ist blau.", {"more": "Nr. 12"}, "Fahrrad ist blau, Nr. 12"),
        ("Tor 12, Tür 34", {"query": "Tor", "new": "56"}, None),
    ],
)
def test_a_note_is_changed_only_where_it_is_clear(note, args, result):
    assert edited(note, args) == result


async def test_a_model_changes_a_reminder_by_the_argument_that_it_gives(tmp_path):
    async with (
        ScriptedLlm() as llm,
        Talk(tmp_path, llm={"base_url": llm.base_url, "model": "m"}) as talk,
    ):
        await talk.say("Erinnere mich am Freitag um 18 Uhr an Sport")
        llm.call("reminders_edit", which="Sport", new="Schwimmen")
        llm.answer("Erledigt.")
        await talk.say("aufgabe: Mach aus dem Sport Schwimmen")
        assert await talk.column("SELECT text FROM reminders") == ["Schwimmen"]


async def test_an_edit_does_not_take_another_skills_first_try_for_its_own(family):
    await family.say("notiz: Der Code ist 1234")
    await family.say("Einkaufsliste: Code 1234")
    await family.say("Änder auf der Einkaufsliste Code 1234 in Code 9876")
    await family.say("nein, ich meinte Änder die Notiz zum Code auf 9876")
    assert await family.column("SELECT text FROM notes") == ["Der Code ist 9876"]
