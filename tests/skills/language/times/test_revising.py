"""Corrections, moves, and answers to "Wann?"."""

import pytest

from skills.language.times.parse import complete, revise
from tests.skills.language.times.support import DEFAULT, NOW, at, read, shown, table

REVISIONS = """
morgen um 8 | Freitag | 27.03. 08:00
morgen um 8 | nein, ich meinte Freitag | 27.03. 08:00
morgen um 8 | nicht morgen, sondern Freitag | 27.03. 08:00
morgen um 8 | von Donnerstag auf Freitag | 27.03. 08:00
morgen um 8 | nächste Woche | 02.04. 08:00
morgen um 8 | um 9 | 26.03. 09:00
morgen um 8 | 9 Uhr | 26.03. 09:00
morgen um 8 | 9 | 26.03. 09:00
morgen um 8 | auf 9 | 26.03. 09:00
morgen um 8 | move it to 9 | 26.03. 09:00
morgen um 8 | um 3 | 26.03. 15:00
morgen um 8 | abends | 26.03. 20:00
morgen | abends | 26.03. 19:00
morgen um 19 Uhr | um 8 | 26.03. 20:00
morgen um 8 | eine Stunde später | 26.03. 09:00
morgen um 8 | an hour later | 26.03. 09:00
morgen um 8 | 10 Minuten früher | 26.03. 07:50
morgen um 8 | um 2 Tage | 28.03. 08:00
morgen um 8 | um eine Woche | 02.04. 08:00
morgen um 8 | in 2 Stunden | 25.03. 16:00
morgen um 8 | am 3. Mai um 10 | 03.05. 10:00
morgen um 8 | jede Woche | 26.03. 08:00 jeden Donnerstag
morgen um 8 | 2 Tage früher | past
morgen um 8 | nach Ostern | partial
morgen um 8 | Milch | missing
jeden Montag um 8 | um 9 | 30.03. 09:00 jeden Montag
jeden Montag um 8 | Freitag | 27.03. 08:00 jeden Freitag
jeden Montag um 8 | werktags | 26.03. 08:00 werktags
jeden Montag um 8 | alle zwei Wochen | 30.03. 08:00 alle 2 Wochen am Montag
jeden Montag um 8 | eine Stunde später | 30.03. 09:00 jeden Montag
jeden Montag um 8 | einen Tag später | 31.03. 08:00 jeden Dienstag
jeden Montag um 8 | morgen um 10 | 26.03. 10:00
jeden Montag um 8 | morgen | partial
alle zwei Wochen | um 18 Uhr | 08.04. 18:00 alle 2 Wochen am Mittwoch
alle zwei Wochen | Donnerstag | 09.04. 09:00 alle 2 Wochen am Donnerstag
am 1. jedes Monats | am 15. | 15.04. 09:00 am 15. jedes Monats
"""

ANSWERS = """
 | 8 | 25.03. 20:00
 | 18:30 | 25.03. 18:30
 | 10 Minuten | 25.03. 14:10
 | morgen | 26.03. 09:00
 | weiß nicht | missing
heute | 18 | 25.03. 18:00
heute um 8 | morgen | 26.03. 08:00
heute um 8 | abends | 25.03. 20:00
heute um 8 | 10 Minuten | 25.03. 14:10
heute um 8 | 9 Uhr | past
gestern um 8 | 18 Uhr | 25.03. 18:00
nächste Woche um 10 | Dienstag | 31.03. 10:00
nächste Woche um 10 | Freitag | 03.04. 10:00
nächste Woche um 10 | morgen | 26.03. 10:00
nächste Woche | um 10 | partial
im Mai | am 3. | 03.05. 09:00
nach Ostern um 10 | am 7.4. | 07.04. 10:00
am 31.2. um 8 | 28.4. | 28.04. 08:00
morgen 25 Uhr | 15 Uhr | 26.03. 15:00
morgen um 8 oder 9 | 9 | 26.03. 09:00
morgen um 8 oder 9 | Freitag | 27.03. 09:00
Montag, 3.7. um 10 | Montag | 30.03. 10:00
Montag, 3.7. um 10 | um 11 | conflict
jeden Montag um 25 Uhr | 8 | 30.03. 08:00 jeden Montag
alle 5 Minuten | alle 20 Minuten | 25.03. 14:20 alle 20 Minuten
"""


@pytest.mark.parametrize(("before", "words", "expected"), table(REVISIONS))
def test_revising(before, words, expected):
    assert shown(revise(read(before).schedule, words, NOW, DEFAULT)) == expected


@pytest.mark.parametrize(("earlier", "answer", "expected"), table(ANSWERS))
def test_answering(earlier, answer, expected):
    assert shown(complete(earlier, answer, NOW, DEFAULT)) == expected


def test_a_leading_auf_is_part_of_the_time():
    reading = revise(read("morgen um 8").schedule, "Erinnerung 2 auf Freitag", NOW, DEFAULT)
    assert (shown(reading), reading.rest) == ("27.03. 08:00", "Erinnerung 2")


def test_what_is_overdue_is_put_off_from_now():
    overdue = read("um 15 Uhr").schedule
    assert shown(revise(overdue, "1h später", at("2026-03-25 18:00"), DEFAULT)) == "25.03. 19:00"


def test_days_count_from_when_it_was_said():
    late, schedule = at("2026-03-26 00:01"), read("Freitag um 8").schedule
    assert shown(revise(schedule, "morgen", late, DEFAULT, said_at=NOW)) == "26.03. 08:00"
