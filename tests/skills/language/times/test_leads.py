from datetime import time

import pytest

from skills.language.locale import load_locale
from skills.language.times.format import spell_lead
from skills.language.times.leads import Lead, read_leads
from skills.language.times.parse import without
from tests.skills.language.times.support import at, read, shown, table

READ = """
Zahnarzt Freitag um 10, eine Stunde vorher | 60m | Zahnarzt Freitag um 10
Zahnarzt Freitag um 10 eine Stunde vorher erinnern | 60m | Zahnarzt Freitag um 10 erinnern
10 min davor | 10m |
eine halbe Stunde vorher | 30m |
1 Stunde 30 Minuten vorher | 90m |
mit 20 Minuten Vorlauf | 20m |
am Abend vorher | 1d@19:00 |
am Vorabend um 20 Uhr | 1d@20:00 |
am Vorabend um 8 | 1d@20:00 |
Erinnere mich um 20 Uhr am Vorabend | 1d@20:00 | Erinnere mich
Freitag um 10 am Vorabend erinnern | 1d@19:00 | Freitag um 10 erinnern
zwei Tage vorher abends | 2d@19:00 |
am Tag davor | 1d |
am Morgen des Tages | 0d@08:00 |
drei Monate im Voraus | 3mo0d |
einen Tag und eine Stunde vorher | 1d 60m |
eine Woche, einen Tag und 2 Stunden vorher | 7d 1d 120m |
am Vorabend und nochmal 10 Minuten vorher | 1d@19:00 10m |
Kino Freitag Abend, eine Stunde vorher | 60m | Kino Freitag Abend
Erinnere mich eine Stunde vor dem Zahnarzt | 60m | Erinnere mich dem Zahnarzt
Erinnere mich am Abend vor dem Zahnarzt | 1d@19:00 | Erinnere mich dem Zahnarzt
Erinnere mich an Yoga um 9, 2 Stunden vorher | 120m | Erinnere mich an Yoga um 9
the day before | 1d |
the day before at 6pm | 1d@18:00 |
the night before | 1d@19:00 |
on the morning of | 0d@08:00 |
2 days ahead | 2d |
remind me 30 mins early | 30m | remind me
a week and a day before the party | 7d 1d | the party
"""


@pytest.mark.parametrize(("text", "stored", "rest"), table(READ))
def test_reads_lead_times(text, stored, rest):
    leads, spans = read_leads(text)
    assert (" ".join(map(str, leads)), without(text, spans)) == (stored, rest)
    assert tuple(map(Lead.parse, stored.split())) == leads


@pytest.mark.parametrize(
    "text",
    [
        *("zehn vor acht", "5 Minuten vor 8", "10 Minuten vor halb neun", "eine Stunde"),
        *("in 10 Minuten vor dem Haus", "remind me in 10 minutes to call", "eine Stunde früher"),
        *("morgen Abend vor dem Kino", "am Abend vor dem Schlafen", "vor 2 Tagen", ""),
        *("Erinnere mich um 8 daran, 10 Minuten vorher da zu sein", "999 Jahre vorher"),
        *("0 Minuten vorher", "am Vorabend um 25 Uhr", "the day before yesterday"),
    ],
)
def test_finds_no_lead_time(text):
    assert read_leads(text) == ((), ())


@pytest.mark.parametrize(
    ("text", "stored"),
    [("eine Stunde", "60m"), ("30 Minuten bitte", "30m"), ("a day and 2 hours", "1d 120m")],
)
def test_reads_a_bare_answer(text, stored):
    assert " ".join(map(str, read_leads(text, brief=True)[0])) == stored


@pytest.mark.parametrize(
    "text",
    [
        "Zahnarzt Freitag um 10, erinnere mich kurz vorher",
        "Zahnarzt Freitag um 10, rechtzeitig vorher erinnern",
        "Zahnarzt Freitag um 10, erinnere mich ein paar Tage vorher",
        "Erinnere mich rechtzeitig vorher an den Zahnarzt am Freitag um 10",
        "dentist Friday at 10, remind me shortly before",
    ],
)
def test_asks_about_a_lead_without_a_length(text):
    assert (read_leads(text)[0], shown(read(text))) == ((), "lead")


@pytest.mark.parametrize(
    ("stored", "german", "english"),
    table("""
    60m | 1 Stunde vorher | 1 hour before
    90m | 1 Stunde 30 Minuten vorher | 1 hour 30 minutes before
    14d | 2 Wochen vorher | 2 weeks before
    1d@19:00 | am Vorabend um 19:00 Uhr | the evening before at 19:00
    0d@08:00 | am selben Tag um 08:00 Uhr | on the day at 08:00
    """),
)
def test_spells_a_lead(stored, german, english):
    lead = Lead.parse(stored)
    assert [spell_lead(lead, load_locale(code)) for code in ("de", "en")] == [german, english]


def test_days_keep_the_hour_and_minutes_elapse_when_the_clocks_change():
    moment = at("2026-03-29 10:00")
    assert Lead(days=1).before(moment) == at("2026-03-28 10:00")
    assert Lead(days=1, at=time(19)).before(moment) == at("2026-03-28 19:00")
    assert Lead(minutes=24 * 60).before(moment) == at("2026-03-28 09:00")
