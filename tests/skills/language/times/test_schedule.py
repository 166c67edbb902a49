"""Recurrence, daylight saving and short months."""

from datetime import UTC, timedelta
from itertools import islice

import pytest
from dateutil.rrule import rrulestr

from skills.language.times.result import AppliedRule
from skills.language.times.schedule import Schedule, instant, wall_of
from tests.skills.language.times.support import BERLIN, NOW, at, read


def occurrences(text, count, now=NOW):
    schedule, moment, found = read(text, now).schedule, now, []
    for _ in range(count):
        moment = schedule.after(moment)
        found.append(moment.isoformat(" ", "minutes"))
    return found


def test_a_one_off_comes_once():
    schedule = read("morgen um 8").schedule
    assert (schedule.rule, schedule.after(NOW)) == ("", schedule.first)
    assert schedule.after(schedule.first) is None


def test_the_stored_format():
    assert read("alle 2 Wochen montags um 8").schedule.rule == (
        "DTSTART;TZID=Europe/Berlin:20260330T080000\nRRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=MO"
    )


def test_a_stored_rule_brings_its_zone():
    schedule = read("jeden Montag um 8").schedule
    parsed = Schedule.parse(schedule.first.astimezone(UTC), schedule.rule)
    assert (parsed, parsed.first.tzinfo) == (schedule, BERLIN)


def test_a_damaged_rule_is_refused():
    with pytest.raises(ValueError, match="not a rule"):
        Schedule.parse(NOW, "FREQ=DAILY")


def test_the_local_hour_survives_daylight_saving():
    assert occurrences("jeden Freitag um 8", 2) == [
        "2026-03-27 08:00+01:00",
        "2026-04-03 08:00+02:00",
    ]


def test_a_skipped_time_moves_on_that_day_only():
    assert occurrences("täglich 02:30", 2, at("2026-03-28 12:00")) == [
        "2026-03-29 03:30+02:00",
        "2026-03-30 02:30+02:00",
    ]


def test_a_repeated_time_is_the_first():
    assert occurrences("täglich 02:30", 2, at("2026-10-24 12:00")) == [
        "2026-10-25 02:30+02:00",
        "2026-10-26 02:30+01:00",
    ]


def test_the_repeated_hour_does_not_bring_it_back():
    schedule = read("täglich 02:30").schedule
    assert schedule.after(at("2026-10-25 02:10").replace(fold=1)) == at("2026-10-26 02:30")


def test_hours_elapse():
    assert occurrences("stündlich", 3, at("2026-10-25 01:00")) == [
        "2026-10-25 02:00+02:00",
        "2026-10-25 02:00+01:00",
        "2026-10-25 03:00+01:00",
    ]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("am 31. jedes Monats", ["2027-01-31", "2027-02-28", "2027-03-31", "2027-04-30"]),
        ("am 30. jedes Monats", ["2027-01-30", "2027-02-28", "2027-03-30", "2027-04-30"]),
        ("jedes Jahr am 29.2.", ["2027-02-28", "2028-02-29", "2029-02-28", "2030-02-28"]),
    ],
)
def test_a_short_month_has_its_last_day(text, days):
    assert [moment[:10] for moment in occurrences(text, 4, at("2027-01-01"))] == days


@pytest.mark.parametrize(
    "text",
    [
        "alle 3 Tage",
        "alle 3 Wochen montags und freitags",
        "alle 5 Monate am 31.",
        "jeden letzten Werktag im Monat",
        "alle 2 Jahre am 29.2.",
    ],
)
def test_skipping_ahead_loses_nothing(text):
    schedule = read(text).schedule
    walls = list(islice(rrulestr(schedule.recurrence.rrule, dtstart=schedule.start), 41))
    for wall in walls[1:]:
        due = instant(wall, BERLIN)
        assert wall_of(schedule.after(due - timedelta(seconds=1))) == wall


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("morgen um 8", ()),
        ("morgen früh", ()),
        ("morgen", (AppliedRule.DEFAULT_HOUR,)),
        ("Sonntag um 2:30", (AppliedRule.SKIPPED,)),
        ("25.10. 02:30", (AppliedRule.REPEATED,)),
        ("am 31. jedes Monats", (AppliedRule.DEFAULT_HOUR, AppliedRule.SHORT_MONTH)),
        ("am 31. nächsten Monats um 8", (AppliedRule.SHORT_MONTH,)),
    ],
)
def test_an_applied_rule_is_noted(text, notes):
    assert read(text).notes == notes
