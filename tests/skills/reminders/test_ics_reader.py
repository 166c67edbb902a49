from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from skills.documents.text import DocumentError
from skills.reminders import ics_reader
from skills.reminders.ics_reader import expand, read_calendar
from tests.support.calendars import calendar, event

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 3, 25, 14, tzinfo=BERLIN)
WASTE = calendar(event("Restmüll", "20260327"))


def dates(data, zone=BERLIN):
    return [f"{one.span(zone)[0]:%m-%d %H:%M} {one.title}" for one in expand(data, NOW).events]


def test_a_series_keeps_its_local_hour_and_its_exceptions():
    at = ";TZID=Europe/Berlin:2026"
    data = calendar(
        event(
            "Chor",
            f"{at}0326T190000",
            "RRULE:FREQ=WEEKLY;COUNT=5",
            f"EXDATE{at}0409T190000",
            uid="c",
        ),
        event("Konzert", f"{at}0417T200000", f"RECURRENCE-ID{at}0416T190000", uid="c"),
        event(
            "Chor", f"{at}0423T190000", f"RECURRENCE-ID{at}0423T190000", "STATUS:CANCELLED", uid="c"
        ),
    )
    assert dates(data) == ["03-26 19:00 Chor", "04-02 19:00 Chor", "04-17 20:00 Konzert"]


@pytest.mark.parametrize(
    ("start", "local"),
    [
        ("20260401T100000", "10:00"),
        ("20260401T100000Z", "12:00"),
        (";TZID=America/New_York:20260401T100000", "16:00"),
        (";TZID=GMT Standard Time:20260401T100000", "11:00"),
    ],
)
def test_time_zones(start, local):
    assert dates(calendar(event("Anruf", start))) == [f"04-01 {local} Anruf"]


def test_a_calendars_own_zone_definition_counts():
    rule = "DTSTART:19700101T000000\r\nTZOFFSETFROM:+0500\r\nTZOFFSETTO:+0500"
    standard = f"BEGIN:STANDARD\r\n{rule}\r\nEND:STANDARD"
    zone = f"BEGIN:VTIMEZONE\r\nTZID:Eigen\r\n{standard}\r\nEND:VTIMEZONE"
    assert dates(calendar(zone, event("A", ";TZID=Eigen:20260401T100000"))) == ["04-01 07:00 A"]


def test_an_all_day_event_has_its_date_in_every_zone():
    assert dates(WASTE, ZoneInfo("America/Los_Angeles")) == ["03-27 00:00 Restmüll"]


@pytest.mark.parametrize(
    "data",
    [
        WASTE.decode().encode("cp1252"),
        WASTE.decode().encode("utf-16"),
        b"\xef\xbb\xbf" + WASTE,
        WASTE.replace(b"\r\n", b"\n"),
        WASTE.replace(b"\r\n", b"\r"),
        WASTE.replace(b"\xc3\xbc", b"\xc3\r\n \xbc"),
        calendar() + WASTE,
        WASTE.replace(b"\r\n", b"  \r\n"),
    ],
    ids=["cp1252", "utf-16", "mark", "lf", "cr", "folded", "joined", "spaces"],
)
def test_the_ways_in_which_a_file_is_saved(data):
    assert dates(data) == ["03-27 00:00 Restmüll"]


def test_events_that_share_a_uid_all_count_unless_one_is_a_newer_version():
    same = (event("A", "20260401", uid="1"), event("B", "20260402", uid="1"))
    versions = (event("C", "20260403", uid="2"), event("C", "20260404", "SEQUENCE:1", uid="2"))
    assert dates(calendar(*same, *versions)) == ["04-01 00:00 A", "04-02 00:00 B", "04-04 00:00 C"]


@pytest.mark.parametrize(
    "bad",
    [
        event("X", "20260401T100000", "RRULE:FREQ=SECONDLY"),
        event("X", "20260401T100000", "RRULE:FREQ=HOURLY;COUNT=11"),
        event("X", "20260401T100000", "RRULE:FREQ=OFT"),
        event("X", "20261341"),
        "BEGIN:VEVENT\r\nSUMMARY:X\r\nEND:VEVENT",
    ],
)
def test_a_bad_event_is_counted_and_spoils_no_other(bad, monkeypatch):
    monkeypatch.setattr(ics_reader, "MAX_OF_A_SERIES", 10)
    read = expand(calendar(bad, event("Gut", "20260401")), NOW)
    assert ([one.title for one in read.events], read.left_out) == (["Gut"], 1)


@pytest.mark.parametrize("data", [b"", b"<html>Login</html>", WASTE[:-20], bytes(range(256))])
def test_what_is_no_whole_calendar_is_refused(data):
    with pytest.raises(DocumentError, match="is no iCalendar"):
        expand(data, NOW)


def test_too_many_occurrences_are_refused(monkeypatch):
    monkeypatch.setattr(ics_reader, "MAX_OCCURRENCES", 100)
    with pytest.raises(DocumentError, match="over 100 occurrences"):
        expand(calendar(event("A", "20260401", "RRULE:FREQ=DAILY")), NOW)


async def test_a_rule_that_would_take_hours_is_stopped(monkeypatch):
    monkeypatch.setattr(ics_reader, "MAX_SECONDS", 0.5)
    all_of = ",".join(map(str, range(60)))
    rule = f"RRULE:FREQ=HOURLY;BYMINUTE={all_of};BYSECOND={all_of}"
    with pytest.raises(DocumentError, match="takes over"):
        await read_calendar(calendar(event("X", "19700101T000000", rule)), NOW)
