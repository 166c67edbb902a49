from itertools import islice

import pytest
from dateutil.rrule import rrulestr

from skills.language.locale import load_locale
from skills.language.times.format import spell_rule
from skills.language.times.schedule import Schedule
from tests.skills.language.times.support import NOW, at, read

DAILY = read("täglich um 8").schedule


def days(schedule, end="2026-04-02"):
    return [due.day for due in schedule.within(NOW, at(end))]


def test_a_pause_has_no_occurrences_and_is_stored():
    paused = DAILY.paused(at("2026-03-28"), at("2026-03-31"))
    assert days(Schedule.parse(paused.first, paused.rule)) == [26, 27, 31, 1]
    assert spell_rule(paused, load_locale("de")) == "täglich, Pause vom 28.03.2026 bis 30.03.2026"
    assert paused.resumed() == DAILY


def test_first_moves_past_a_pause_and_back():
    paused = DAILY.paused(NOW, at("2026-03-31"))
    assert paused.first == at("2026-03-31 08:00")
    assert paused.resumed(at("2026-03-27 12:00")).first == at("2026-03-28 08:00")


def test_overlapping_pauses_are_joined():
    paused = DAILY.paused(at("2026-03-29"), at("2026-04-01")).paused(
        at("2026-03-27"), at("2026-03-30")
    )
    assert paused.pauses == ((at("2026-03-27"), at("2026-04-01")),)


@pytest.mark.parametrize("schedule", [DAILY.limited(at("2026-03-30"), ()), Schedule(DAILY.first)])
def test_a_pause_must_leave_something(schedule):
    with pytest.raises(ValueError, match="remains"):
        schedule.paused(NOW, at("2026-04-01"))


def test_within_includes_its_start_but_not_its_end():
    assert list(DAILY.within(DAILY.first, at("2026-03-27 08:00"))) == [DAILY.first]


def test_a_leap_birthday_comes_every_year():
    birthday = Schedule.yearly(at("2000-02-29 09:00"), NOW)
    found = [f"{due:%Y-%m-%d %H}" for due in birthday.within(NOW, at("2030-01-01"))]
    assert found == ["2027-02-28 09", "2028-02-29 09", "2029-02-28 09"]


@pytest.mark.parametrize(
    "text",
    [
        "täglich um 8 und 20:30 bis Ende Mai",
        "alle 5 Stunden",
        "am 31. jedes Monats",
        "freitags in ungeraden Wochen",
    ],
)
def test_calendar_events_have_the_same_occurrences(text):
    schedule, end = read(text).schedule, at("2027-02-01")
    schedule = schedule.paused(at("2026-04-20"), at("2026-05-10"))
    exported = sorted(
        due.timestamp()
        for start, rrule, exdates in schedule.calendar_events()
        for due in islice(rrulestr(rrule, dtstart=start), 2000)
        if due < end and due not in exdates
    )
    assert exported == [due.timestamp() for due in schedule.within(NOW, end)]
