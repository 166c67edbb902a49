"""Feeds in the agenda, their standing lead times, and the export."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest

from bot.delivery.reminders import ReminderQueue
from bot.people import codes
from skills.reminders.ics_reader import expand
from tests.support.calendars import calendar, event

START = "2026-03-25T14:00"
BERLIN = ZoneInfo("Europe/Berlin")
STANDING = "Erinnere mich an die Biotonne immer am Abend vorher"
OTHERS = (
    event("Gelbe Tonne", "20260326"),
    event("Bio Klassenarbeit", "20260326T080000"),
    event("Elternabend 5b", "20260326T190000", "DTEND:20260326T203000"),
    event("Osterferien", "20260330", "DTEND;VALUE=DATE:20260411"),
)


def write(family, bio="Bioabfall", first="20260327"):
    data = calendar(event(bio, first, "RRULE:FREQ=WEEKLY"), *OTHERS)
    (family.folder / "a.ics").write_bytes(data)


@pytest.fixture
async def bot(family, encoder):
    write(family)
    await family.start('{ source = "a.ics", name = "Haus" }')
    await family.app.use(encoder)
    await family.due(START)
    return family


async def test_a_days_agenda_has_events_among_the_appointments(bot):
    await bot.say("Erinnere mich morgen um 12 an den Kuchen")
    lines = (await bot.say("Was steht morgen an?")).splitlines()[1:]
    assert lines[0] == "1. Donnerstag, 26.03.2026: Gelbe Tonne (Kalender Haus)"
    assert ["Klassenarbeit" in lines[1], "Kuchen" in lines[2], len(lines)] == [True, True, 4]
    assert "19:00 bis 20:30: Elternabend" in lines[3].replace(" Uhr", "")
    assert "nur dort" in await bot.say("lösch 1")
    holidays = await bot.say("Was steht morgen an?", at="2026-04-07T12:00")
    assert "30.03.2026 bis Freitag, 10.04.2026: Osterferien" in holidays
    assert "nichts" in await bot.say("Was steht morgen an?", at="2026-04-10T12:00")


@pytest.mark.parametrize("title", ["Bioabfall", "Biomüll (14-täglich)", "Leerung: Bio"])
async def test_the_next_few_dates_are_found_by_another_name(family, title):
    write(family, title)
    await family.start('"a.ics"')
    for question in ("Wann kommt die Biotonne?", "When is the organic waste collection?"):
        lines = (await family.say(question, at=START, sender=question[:4])).splitlines()[1:]
        assert [title in line for line in lines] == [True] * 3


async def test_an_event_is_found_by_a_word_of_its_title(bot):
    [_, line] = (await bot.say("Wann ist der Elternabend?")).splitlines()
    assert "Elternabend 5b" in line


async def test_the_briefing_has_the_days_events(bot):
    await bot.say("Schick mir jeden Morgen um 7 meinen Tag")
    [briefing] = await bot.due("2026-03-26T07:00:30")
    assert ["Gelbe Tonne" in briefing, "Bioabfall" in briefing] == [True, False]


async def test_who_sees_a_limited_feed(family):
    write(family)
    await family.start('{ source = "a.ics", only_for = ["terminal:a*", "terminal:#eltern"] }')

    async def sees(sender, chat=None):
        fields = {"sender": sender, "chat": chat, "group": bool(chat), "at": START}
        return "Elternabend" in await family.say("Was steht morgen an?", **fields)

    assert [await sees("anna"), await sees("ben"), await sees("gast", "eltern")] == [1, 0, 0]
    assert [await sees("ben", "eltern"), await sees("anna", "verein")] == [1, 0]
    await family.start('{ source = "a.ics", only_for = ["terminal:*"] }')
    assert [await sees("ben"), await sees("ben", "verein")] == [1, 0]


async def test_a_standing_lead_time_comes_once_at_its_local_hour(bot):
    assert "27.03.2026: Bioabfall" in await bot.say(STANDING)
    for eve, day in (("2026-03-26", "27.03."), ("2026-04-02", "03.04.")):
        assert await bot.due(f"{eve}T18:59") == []
        assert await bot.due(f"{eve}T19:00:30") == [f"🔔 Bald: Bioabfall, Freitag, {day}2026"]
        await bot.start('"a.ics"')
        assert await bot.due(f"{eve}T23:00") == []


async def test_a_lead_time_keeps_its_key_until_it_is_recorded_as_sent(bot):
    await bot.say(STANDING)
    now, keys = datetime(2026, 3, 26, 19, tzinfo=BERLIN), []
    for later in (0, 40):
        await bot.start('"a.ics"')
        queue = ReminderQueue(bot.app.services)
        due = await queue.next_in("terminal", now + timedelta(minutes=later))
        keys.append(due.outgoing.key)
        await queue.failed(due)
    assert keys[0] == keys[1]


async def test_a_lead_time_follows_the_feed_and_skips_what_is_over(bot):
    await bot.say(STANDING)
    write(bot, first="20260328")
    assert await bot.due("2026-03-26T19:01") == []
    assert await bot.due("2026-03-27T19:01") == ["🔔 Bald: Bioabfall, Samstag, 28.03.2026"]
    assert await bot.due("2026-04-20T12:00") == []


async def test_a_lead_time_is_listed_cancelled_and_undone(bot):
    await bot.say(STANDING)
    listed = "Vor jedem Termin im Kalender: Biotonne (am Vorabend um 19:00"
    assert listed in await bot.say("Zeig meine Erinnerungen")
    assert "nur dort" in await bot.say("Verschieb die Erinnerung an die Biotonne auf Montag")
    assert "gelöscht" in await bot.say("Lösch die Erinnerung an die Biotonne")
    assert await bot.due("2026-03-26T18:00") == []
    assert listed not in await bot.say("Zeig meine Erinnerungen")
    await bot.say("rückgängig")
    assert len(await bot.due("2026-03-26T19:01")) == 1


async def test_undo_takes_back_one_lead_time_after_the_other(bot):
    await bot.say(STANDING)
    assert "19:00 Uhr, 2 Tage vorher" in await bot.say("Erinnere mich zwei Tage vor der Biotonne")
    assert "2 Tage" not in await bot.say("rückgängig")
    await bot.say("rückgängig")
    assert await bot.due("2026-03-26T19:01") == []


async def test_the_operators_lead_time_reaches_each_chat_until_it_cancels(family):
    write(family)
    feed = '{ source = "a.ics", name = "Hausplan", lead = "%s", only_for = [%s] }'
    people = '"terminal:anna", "terminal:#wg"'
    await family.start(feed % ("am Abend vorher", people))
    await family.say("danke", sender="anna", at=START)
    await family.say("danke", sender="ben")
    await family.say("danke", sender="ben", chat="wg", group=True)
    assert [text.count("Bald") for text in await family.due("2026-03-25T19:01")] == [3, 3]
    await family.say("Lösch die Erinnerung Hausplan", sender="anna")
    await family.start(feed % ("am Abend vorher", people))
    assert len(await family.due("2026-03-26T19:01")) == 1
    await family.start("")
    await family.due("2026-03-27T12:00")
    for table in ("reminders", "feed_copies", "feed_subscriptions"):
        assert await family.app.database.rows(f"SELECT 1 FROM {table}") == []


async def test_linked_accounts_get_the_operators_lead_time_once(family):
    write(family)
    await family.start('{ source = "a.ics", name = "Haus", lead = "am Abend vorher" }')
    await family.say("danke", sender="ben", at=START)
    code = codes.SHAPE.search(await family.say("/verbinden", sender="anna"))[0]
    await family.say(f"/verbinden {code}", sender="ben")
    assert "Verbunden" in await family.say("ja", sender="anna")
    assert len(await family.due("2026-03-25T19:01")) == 1


async def test_the_export_reads_back_as_the_chats_own_appointments(bot):
    await bot.say(STANDING)
    await bot.say("Erinnere mich morgen um 9 an das Geheimnis", sender="ben")
    await bot.say("Zahnarzt am Montag von 14 bis 15 Uhr, erinnere mich eine Stunde vorher")
    await bot.say("Erinnere mich jeden Freitag um 8 an Brot; Käse")
    file = (await bot.respond("Schick mir meine Termine als Kalenderdatei")).file
    events = expand(file.content.encode(), datetime(2026, 3, 25, tzinfo=BERLIN)).events
    assert [(f"{e.span(BERLIN)[0]:%d. %H}", e.end - e.start, e.title) for e in events[:3]] == [
        ("27. 08", 0, "Brot; Käse"),
        ("30. 14", 3600, "Zahnarzt"),
        ("03. 08", 0, "Brot; Käse"),
    ]
    parsed = icalendar.Calendar.from_ical(file.content)
    alarms = [[alarm.TRIGGER for alarm in one.walk("VALARM")] for one in parsed.events]
    assert alarms == [[timedelta()], [timedelta(hours=-1), timedelta()]]
    assert (file.media_type, parsed.get_missing_tzids()) == ("text/calendar", set())
