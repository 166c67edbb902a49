"""Several times a day, ends, odd and even weeks, and spans, said on Wednesday 25 March 2026."""

import random
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from skills.language.times.leads import Lead
from skills.language.times.parse import complete, read_time, revise
from skills.language.times.result import AppliedRule
from skills.language.times.schedule import Schedule, is_skipped, plus
from tests.skills.language.times.support import DEFAULT, NOW, at, read, shown, table

SERIES = """
dreimal täglich | 25.03. 19:00 täglich um 08:00, 12:00 und 19:00 Uhr
morgens und abends | 25.03. 19:00 täglich um 08:00 und 19:00 Uhr
morgens um 7 und abends um 9 | 25.03. 21:00 täglich um 07:00 und 21:00 Uhr
täglich um 8 und um 20:30 | 25.03. 20:30 täglich um 08:00 und 20:30 Uhr
at 8 and 8 every day | 25.03. 20:00 täglich um 08:00 und 20:00 Uhr
twice a day for ten days | 25.03. 19:00 täglich um 08:00 und 19:00 Uhr bis 04.04.2026, 08:00 Uhr
täglich um 8 bis zum 30. April | 26.03. 08:00 täglich bis 30.04.2026
daily at 8 until April 30 | 26.03. 08:00 täglich bis 30.04.2026
bis Freitag jeden Tag | 26.03. 09:00 täglich bis 27.03.2026
täglich um 8 bis Ostern | 26.03. 08:00 täglich bis 05.04.2026
täglich um 8 für 2 Wochen | 26.03. 08:00 täglich bis 08.04.2026
zehn Tage lang täglich | 26.03. 09:00 täglich bis 04.04.2026
täglich 8 Uhr, insgesamt 10x | 26.03. 08:00 täglich bis 04.04.2026
jeden Montag, 5 Mal | 30.03. 09:00 jeden Montag bis 27.04.2026
die nächsten 3 Wochen jeden Montag | 30.03. 09:00 jeden Montag bis 19.04.2026
täglich vom 3. bis 7. Mai | 03.05. 09:00 täglich bis 07.05.2026
vom 28. Mai bis 3. Juni täglich | 28.05. 09:00 täglich bis 03.06.2026
alle 30 Minuten für 2 Stunden | 25.03. 14:30 alle 30 Minuten bis 25.03.2026, 16:00 Uhr
dienstags in geraden Wochen | 31.03. 09:00 jeden Dienstag in geraden Wochen
every Tuesday in odd weeks | 07.04. 09:00 jeden Dienstag in ungeraden Wochen
jedes Jahr am 29. Februar | 28.02.2027 09:00 jedes Jahr am 29. Februar
"""
SENTENCES = """
dienstags an X, aber nur in ungeraden Wochen | 07.04. 09:00 jeden Dienstag in ungeraden Wochen
jeden Montag um 8 an die Tonne (gerade KW) | 30.03. 08:00 jeden Montag in geraden Wochen
täglich um 8 an die Tropfen bis Ende Mai | 26.03. 08:00 täglich bis 31.05.2026
jeden Montag daran, den Bericht bis Freitag abzugeben | partial
jeden Freitag an den Bericht bis Montag | partial
täglich um 8 an 10 mal Liegestütze | partial
täglich bis Freitag außer Donnerstag an die Tropfen | partial
every day at 8 to stretch ending May 3 | 26.03. 08:00 täglich bis 03.05.2026
an X täglich für 999999999 Stunden | partial
fünfmal täglich an die Tropfen | partial
zweimal täglich um 8 an die Tropfen | partial
morgen um 8 und um 20 Uhr an die Tropfen | conflict
morgen vorm. an den Zahnarzt | 26.03. 10:00
morgen vorm Haus zu kehren | 26.03. 09:00
morgen 14.oo Uhr an den Zahnarzt | 26.03. 14:00
morgen um 18.3o an den Zahnarzt | 26.03. 18:30
an den Zahnarzt Freitag nächste Wohce | partial
early tomorrow to call | 26.03. 08:00
tomorrow early to call | 26.03. 08:00
to call early tomorrow | partial
am 3. Mai um 8 an den TÜV, 2028 | 03.05.2028 08:00
Freitag an den Müll, nicht diesen sondern nächsten | partial
an den Müll nicht diesen sondern nächsten Freitag | partial
"""
REVISED = """
Freitag um 10 | jede Woche | 27.03. 10:00 jeden Freitag
Freitag um 10 | monatlich | 27.03. 10:00 am 27. jedes Monats
Freitag um 10 | jedes Jahr | 27.03. 10:00 jedes Jahr am 27. März
täglich um 8 | nur noch bis Freitag | 26.03. 08:00 täglich bis 27.03.2026
täglich um 8 | noch 5 Mal | 26.03. 08:00 täglich bis 30.03.2026
täglich um 8 | bis gestern | partial
täglich um 8 | nur in geraden Wochen | 30.03. 08:00 täglich in geraden Wochen
täglich ab 1. Mai für 10 Tage | um 7 | 01.05. 07:00 täglich bis 10.05.2026
morgens und abends | auf 21 Uhr | 25.03. 21:00 täglich um 08:00 und 21:00 Uhr
morgens und abends | eine Stunde später | 25.03. 20:00 täglich um 09:00 und 20:00 Uhr
morgens und abends | täglich um 9 | 26.03. 09:00 täglich
"""
SPANS = """
Meeting morgen von 14 bis 16 Uhr | 26.03. 14:00 | 26.03. 16:00
Meeting morgen 14-16 Uhr | 26.03. 14:00 | 26.03. 16:00
meeting tomorrow 2-4pm | 26.03. 14:00 | 26.03. 16:00
Party Freitag von 22 bis 2 Uhr | 27.03. 22:00 | 28.03. 02:00
Yoga morgen um 14 Uhr für zwei Stunden | 26.03. 14:00 | 26.03. 16:00
Yoga jeden Montag von 18 bis 19:30 | 30.03. 18:00 | 30.03. 19:30
Urlaub vom 3. bis 7. Mai | 03.05. 09:00 | 08.05. 00:00
Urlaub vom 28. Mai bis 3. Juni | 28.05. 09:00 | 04.06. 00:00
Messe Freitag 18 Uhr bis Sonntag 14 Uhr | 27.03. 18:00 | 29.03. 14:00
"""
ZONES = ("Europe/Berlin", "Europe/London", "America/New_York", "Australia/Lord_Howe", "Asia/Tokyo")


@pytest.mark.parametrize(("text", "expected"), table(SERIES))
def test_a_series(text, expected):
    reading = read(f"Erinnere mich {text} an die Tropfen")
    assert (shown(reading), reading.rest) == (expected, "Erinnere mich an die Tropfen")


@pytest.mark.parametrize(("text", "expected"), table(SENTENCES))
def test_a_sentence(text, expected):
    assert shown(read(f"Erinnere mich {text}")) == expected


@pytest.mark.parametrize(("before", "text", "expected"), table(REVISED))
def test_a_correction(before, text, expected):
    assert shown(revise(read(before).schedule, text, NOW, DEFAULT)) == expected


@pytest.mark.parametrize(("text", "start", "end"), table(SPANS))
def test_a_span_has_an_end(text, start, end):
    reading = read(text)
    assert [f"{one:%d.%m. %H:%M}" for one in (reading.schedule.first, reading.end)] == [start, end]


def test_chosen_hours_are_pointed_out():
    assert read("zweimal am Tag").notes == (AppliedRule.DEFAULT_HOURS,)


def test_an_answer_keeps_the_end():
    reading = complete("fünfmal täglich bis Freitag", "um 8, 10, 12, 14 und 16 Uhr", NOW, DEFAULT)
    assert len(list(reading.schedule.within(NOW, at("2027-01-01")))) == 11


@pytest.mark.parametrize("change", ["eine Stunde später", "eine Stunde früher", "auf 7 Uhr"])
def test_ten_days_of_two_doses_stay_twenty(change):
    schedule = revise(read("zweimal am Tag für zehn Tage").schedule, change, NOW, DEFAULT).schedule
    assert len(list(schedule.within(NOW, at("2027-01-01")))) == 20


def test_a_new_hour_keeps_the_weeks_the_end_and_the_pause():
    old = read("dienstags in geraden Wochen um 7 bis Ende Mai").schedule
    new = revise(old.paused(NOW, at("2026-04-20")), "um 9", NOW, DEFAULT).schedule
    found = [f"{due:%d.%m. %H}" for due in new.within(NOW, at("2027-01-01"))]
    assert found == ["28.04. 09", "12.05. 09", "26.05. 09"]


@pytest.mark.parametrize(("kind", "weeks"), [("ungeraden", [51, 53, 1, 3]), ("geraden", [52, 2])])
def test_odd_and_even_weeks_follow_the_calendar_past_week_53(kind, weeks):
    schedule = read(f"freitags in {kind} Wochen").schedule
    found = schedule.within(at("2026-12-14"), at("2027-01-25"))
    assert [due.isocalendar().week for due in found] == weeks


@pytest.mark.parametrize("zone", [ZoneInfo(name) for name in ZONES], ids=ZONES)
@pytest.mark.parametrize("seed", range(4))
def test_series_and_leads_keep_their_local_hour(zone, seed):
    dice = random.Random(f"{zone} {seed}")
    now = datetime(2026, dice.randint(1, 12), dice.randint(1, 28), 12, tzinfo=zone)
    times = sorted(time(hour, dice.choice((0, 30))) for hour in (2, dice.randint(13, 23)))
    days, is_due = dice.choice(
        [
            ("täglich", lambda day: True),
            ("sonntags", lambda day: day.weekday() == 6),
            ("täglich in geraden Wochen", lambda day: day.isocalendar().week % 2 == 0),
        ]
    )
    made = read_time(f"{days} um {times[0]:%H:%M} und {times[1]:%H:%M}", now, DEFAULT).schedule
    schedule = Schedule.parse(made.first, made.rule)
    start = datetime.combine(now + timedelta(1), time(), zone)
    found = list(schedule.within(start, start + timedelta(370)))
    dates = filter(is_due, (start.date() + timedelta(step) for step in range(370)))
    walls = [datetime.combine(day, one) for day in dates for one in times]
    for due, wall in zip(found, walls, strict=True):
        assert due.replace(tzinfo=None) == wall or is_skipped(wall, zone)
        lead = Lead(days=dice.randint(1, 14), at=dice.choice((None, time(19))))
        wanted = datetime.combine(due - timedelta(lead.days), lead.at or due.time())
        assert lead.before(due).replace(tzinfo=None) == wanted or is_skipped(wanted, zone)
        assert (
            plus(Lead(minutes=600).before(due), timedelta(hours=10)).timestamp() == due.timestamp()
        )
