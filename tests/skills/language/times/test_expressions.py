"""One expression and what it means, said on Wednesday 25 March 2026 at 14:00."""

import pytest

from tests.skills.language.times.support import read, shown, table

GERMAN = """
morgen 8 Uhr | 26.03. 08:00
18 Uhr | 25.03. 18:00
Freitag um 9 | 27.03. 09:00
3.4. 10:00 | 03.04. 10:00
in 5 Tagen um 14 Uhr | 30.03. 14:00
heute Abend um halb acht | 25.03. 19:30
in einer halben Stunde | 25.03. 14:30
Montag morgen um 7 | 30.03. 07:00

um 3 | 25.03. 15:00
um 8 | 25.03. 20:00
um 1 | 26.03. 13:00
9 Uhr | 26.03. 09:00
um 03:00 | 26.03. 03:00
um 3:30 | 25.03. 15:30
morgen um 3 | 26.03. 15:00
morgen um 6 | 26.03. 06:00
morgen 5:30 | 26.03. 05:30
morgen um 12 | 26.03. 12:00
morgen 8 | 26.03. 08:00
morgen 8h | 26.03. 08:00
morgen 8h30 | 26.03. 08:30
morgen 8.30 Uhr | 26.03. 08:30
morgen 8.30 | 26.03. 08:30
morgen 9.10 | 26.03. 09:10
morgen um 9.10 | 26.03. 09:10
morgen 0830 | 26.03. 08:30
morgen 1730h | 26.03. 17:30
morgen so gegen 10 | 26.03. 10:00
morgen ca. 10 Uhr | 26.03. 10:00
morgen ab 10 | 26.03. 10:00
heute um 7 | 25.03. 19:00
morgen um sieben uhr dreißig | 26.03. 07:30
morgen um sieben dreißig | 26.03. 07:30
um achtzehn uhr fünfundvierzig | 25.03. 18:45
morgen um ein Uhr | 26.03. 13:00
morgen um eins | 26.03. 13:00
morgen viertel vor acht | 26.03. 07:45
morgen um viertel nach 8 | 26.03. 08:15
morgen dreiviertel acht | 26.03. 07:45
morgen viertel acht | 26.03. 07:15
morgen um fünf vor halb neun | 26.03. 08:25
morgen 10 Minuten nach 9 | 26.03. 09:10
morgen um halb eins | 26.03. 12:30
übermorgen früh | 27.03. 08:00
morgen früh um 5 | 26.03. 05:00
morgen Mittag | 26.03. 12:00
morgen mittags um 1 | 26.03. 13:00
morgen 8 abends | 26.03. 20:00
morgen in der Früh | 26.03. 08:00
morgen am späten Nachmittag | 26.03. 15:00
morgen am Nachmittag | 26.03. 15:00
Freitagabend | 27.03. 19:00
am Freitagmorgen um 7 | 27.03. 07:00
heute Nacht um 2 | 26.03. 02:00
heute Nacht um 11 | 25.03. 23:00
um 2 Uhr nachts | 26.03. 02:00
Freitag Nacht um 1 | 28.03. 01:00
am 3. Mai um 2 Uhr nachts | 03.05. 02:00
um Mitternacht | 26.03. 00:00
Freitag 24 Uhr | 28.03. 00:00

in 10 Minuten | 25.03. 14:10
in 10min | 25.03. 14:10
in ca. 2h | 25.03. 16:00
in anderthalb Stunden | 25.03. 15:30
in zweieinhalb Stunden | 25.03. 16:30
in 1,5 Std. | 25.03. 15:30
in einer Viertelstunde | 25.03. 14:15
in einer Dreiviertelstunde | 25.03. 14:45
in 2 Stunden und 15 Minuten | 25.03. 16:15
in 1 Stunde 20 | 25.03. 15:20
in 96 Stunden | 29.03. 15:00
in 4 Tagen | 29.03. 14:00
in einem halben Jahr | 25.09. 14:00

Mittwoch um 18 Uhr | 01.04. 18:00
diesen Mittwoch um 18 Uhr | 25.03. 18:00
nächsten Freitag | 27.03. 09:00
übernächsten Freitag | 03.04. 09:00
nächste Woche Freitag | 03.04. 09:00
am Dienstag nächster Woche | 31.03. 09:00
Freitag in einer Woche | 03.04. 09:00
Montag in einer Woche | 06.04. 09:00
in zwei Wochen am Montag | 06.04. 09:00
morgen in einer Woche | 02.04. 09:00
am Wochenende | 28.03. 09:00
Do 8 Uhr | 26.03. 08:00
do um 8 | 26.03. 08:00
am So um 10 | 29.03. 10:00
Fr, 3.7. | 03.07. 09:00
Fr 3.7 18.30 | 03.07. 18:30
Freitag, den 3. April um 9 | 03.04. 09:00
am dritten april | 03.04. 09:00
am einunddreißigsten mai | 31.05. 09:00
am dritten vierten | 03.04. 09:00
am 5. Septmber | 05.09. 09:00
am 2. Okt. 2027 | 02.10.2027 09:00
am 2.1. | 02.01.2027 09:00
14.10. | 14.10. 09:00
14.10 | 14.10. 09:00
14.10. 11.05 | 14.10. 11:05
14.10. um 11.05 | 14.10. 11:05
14. 10. 2026 | 14.10. 09:00
3. April 27 | 03.04.2027 09:00
3.4.2026-10:00 | 03.04. 10:00
3 Apr 1930 | 03.04. 19:30
3/4/26 | 03.04. 09:00
2026-04-03 | 03.04. 09:00
2026-04-03T10:30 | 03.04. 10:30
am 15. | 15.04. 09:00
am 15. um 10 | 15.04. 10:00
am 3. nächsten Monats | 03.04. 09:00
Ende des Monats | 31.03. 09:00
Ende April | 30.04. 09:00
Anfang nächsten Monats | 01.04. 09:00
am ersten Montag im Mai | 04.05. 09:00
nächstes Jahr am 3. Mai | 03.05.2027 09:00
ab Montag | 30.03. 09:00
für morgen | 26.03. 09:00
an Ostern um 10 | 05.04. 10:00
am 2. Advent | 06.12. 09:00
Mitte Mai um 10 | 15.05. 10:00
bis Freitag | 27.03. 09:00
morgen zwischen 8 und 9 | 26.03. 08:00
morgen von 8 bis 10 Uhr | 26.03. 08:00
morgen 8-10 Uhr | 26.03. 08:00
Frietag um 9 | 27.03. 09:00
Do 26.3. 14 Uhr | 26.03. 14:00
14 Uhr - 12. 10. | 12.10. 14:00
12. Okt. 3h | 12.10. 03:00

jeden Montag um 8 | 30.03. 08:00 jeden Montag
jeden Mittwoch um 18 Uhr | 25.03. 18:00 jeden Mittwoch
montags und donnerstags | 26.03. 09:00 jeden Montag und Donnerstag
jeden Mo, Mi und Fr um 7 | 27.03. 07:00 jeden Montag, Mittwoch und Freitag
immer am Dienstag | 31.03. 09:00 jeden Dienstag
montagabends | 30.03. 19:00 jeden Montag
werktags 7:30 | 26.03. 07:30 werktags
Mo-Fr 7:30 | 26.03. 07:30 werktags
von Montag bis Freitag um 7 | 26.03. 07:00 werktags
jedes Wochenende | 28.03. 09:00 jedes Wochenende
täglich | 26.03. 09:00 täglich
jeden Tag um 20 Uhr | 25.03. 20:00 täglich
jeden Morgen um 7 | 26.03. 07:00 täglich
jeden Abend um 9 | 25.03. 21:00 täglich
jede Nacht um 2 | 26.03. 02:00 täglich
jeden Freitag um Mitternacht | 28.03. 00:00 jeden Samstag
täglich um 8 ab Montag | 30.03. 08:00 täglich
jeden Montag ab Mai | 04.05. 09:00 jeden Montag
jeden Montag ab dem 10.4. | 13.04. 09:00 jeden Montag
am 1. jedes Monats | 01.04. 09:00 am 1. jedes Monats
jeden 15. | 15.04. 09:00 am 15. jedes Monats
monatlich am 15. | 15.04. 09:00 am 15. jedes Monats
jeden Ersten im Monat | 01.04. 09:00 am 1. jedes Monats
jeden ersten Montag im Monat | 06.04. 09:00 am 1. Montag jedes Monats
jeden zweiten Montag im Monat | 13.04. 09:00 am 2. Montag jedes Monats
am letzten Freitag jedes Monats | 27.03. 09:00 am letzten Freitag jedes Monats
jeden letzten Werktag im Monat | 31.03. 09:00 am letzten Werktag jedes Monats
jeden letzten Tag im Monat | 31.03. 09:00 am letzten Tag jedes Monats
alle zwei Wochen | 08.04. 09:00 alle 2 Wochen am Mittwoch
alle zwei Wochen ab Freitag | 27.03. 09:00 alle 2 Wochen am Freitag
alle zwei Wochen (ab Montag) | 30.03. 09:00 alle 2 Wochen am Montag
alle 14 Tage montags | 30.03. 09:00 alle 2 Wochen am Montag
jeden zweiten Dienstag | 31.03. 09:00 alle 2 Wochen am Dienstag
alle 3 Tage | 26.03. 09:00 alle 3 Tage
jeden zweiten Tag um 18 Uhr | 25.03. 18:00 alle 2 Tage
einmal pro Woche | 01.04. 09:00 jeden Mittwoch
vierteljährlich | 25.06. 09:00 alle 3 Monate am 25.
jedes Jahr am 3. Mai | 03.05. 09:00 jedes Jahr am 3. Mai
jeden 3. Mai | 03.05. 09:00 jedes Jahr am 3. Mai
stündlich | 25.03. 15:00 stündlich
jede halbe Stunde | 25.03. 14:30 alle 30 Minuten
alle 2 Stunden ab 16 Uhr | 25.03. 16:00 alle 2 Stunden
"""

ENGLISH = """
tomorrow at 8 | 26.03. 08:00
tomorrow at 3:30 | 26.03. 15:30
at 7 pm | 25.03. 19:00
at 7 p.m. | 25.03. 19:00
at 3 am | 26.03. 03:00
tomorrow 12am | 26.03. 00:00
tomorrow at 12 pm | 26.03. 12:00
tomorrow at half past seven | 26.03. 07:30
tomorrow at half seven | 26.03. 07:30
tomorrow at a quarter to eight | 26.03. 07:45
tomorrow at ten to 12 pm | 26.03. 11:50
tomorrow at seven forty-five | 26.03. 07:45
tomorrow at seven oh five | 26.03. 07:05
tomorrow at 9 o'clock | 26.03. 09:00
tomorrow around 10 | 26.03. 10:00
tomorrow at noon | 26.03. 12:00
tomorrow at 8 in the evening | 26.03. 20:00
tonight at 9 | 25.03. 21:00
this afternoon | 25.03. 15:00
the day after tomorrow | 27.03. 09:00
in half an hour | 25.03. 14:30
in an hour and a half | 25.03. 15:30
in two and a half hours | 25.03. 16:30
2 hours from now | 25.03. 16:00
in a fortnight | 08.04. 14:00
a week from Friday | 03.04. 09:00
next Monday morning | 30.03. 08:00
on Tuesday next week | 31.03. 09:00
sat 8pm | 28.03. 20:00
on May 3 | 03.05. 09:00
May 3rd, 2027 at 5pm | 03.05.2027 17:00
on the 3rd of May | 03.05. 09:00
on the twenty-first of May | 21.05. 09:00
on the 15th | 15.04. 09:00
on Friday 3/4 | 03.04. 09:00
on 4/23 | 23.04. 09:00
at the end of the month | 31.03. 09:00
every Monday at 8 | 30.03. 08:00 jeden Montag
on Mondays and Thursdays | 26.03. 09:00 jeden Montag und Donnerstag
every weekday at 7:30 | 26.03. 07:30 werktags
Monday to Friday at 7 | 26.03. 07:00 werktags
every morning | 26.03. 08:00 täglich
every other week | 08.04. 09:00 alle 2 Wochen am Mittwoch
every second day | 26.03. 09:00 alle 2 Tage
every 2 weeks starting Friday | 27.03. 09:00 alle 2 Wochen am Freitag
on the 1st of every month | 01.04. 09:00 am 1. jedes Monats
on the first Monday of every month | 06.04. 09:00 am 1. Montag jedes Monats
on the last day of each month | 31.03. 09:00 am letzten Tag jedes Monats
every year on May 3 | 03.05. 09:00 jedes Jahr am 3. Mai
"""

UNCLEAR = """
heute | missing
heute um 8 | past
heute Morgen | past
gestern | past
letzten Freitag um 8 | past
am 3.4.2020 | past
nach Ostern | partial
nach Ostern um 10 | partial
nächste Woche | partial
nächste Woche um 10 | partial
im Mai | partial
vor dem Termin | partial
morgen nach der Arbeit | partial
2 Tage vor dem 3. Mai | partial
morgen kurz vor acht | partial
in ein paar Tagen um 8 | partial
in 2-3 Tagen um 8 | partial
in anderthalb Tagen | partial
in 3 Werktagen um 8 | partial
morgen um 8 Uhr UTC | zone
morgen um halb | partial
morgen um 99 | partial
morgen um 8:5 | partial
im Urlaub um 8 | partial
in einhundert Tagen um 8 | partial
3-Apr-2026 10:00 | partial
jeden zweiten Vollmond | partial
jeden dritten Montag | partial
jeden Montag bis Mai | partial
täglich außer sonntags | partial
jeden Tag nächste Woche | partial
werktags stündlich | partial
Montag, 3.7. | conflict
morgen am Freitag | conflict
Montag oder Dienstag | conflict
morgen um 8 oder 9 | conflict
morgen früh um 15 Uhr | conflict
in 2 Stunden um 8 | conflict
am 31.2. | impossible
am 31. April | impossible
morgen 25 Uhr | impossible
um 8:75 | impossible
alle 5 Minuten | too_often
in 60 Jahren | too_far
in 999999999 Stunden | too_far
am 1.1.9999 | too_far
"""


@pytest.mark.parametrize(("words", "expected"), table(GERMAN))
def test_german(words, expected):
    reading = read(f"Erinnere mich {words} an den Müll")
    assert (shown(reading), reading.rest) == (expected, "Erinnere mich an den Müll")


@pytest.mark.parametrize(("words", "expected"), table(ENGLISH))
def test_english(words, expected):
    reading = read(f"Remind me {words} to water the plants")
    assert (shown(reading), reading.rest) == (expected, "Remind me to water the plants")


@pytest.mark.parametrize(("words", "problem"), table(UNCLEAR))
def test_what_is_unclear_is_a_problem(words, problem):
    reading = read(f"Erinnere mich {words} an den Müll")
    assert shown(reading) == problem
    assert reading.spans


def test_an_english_date_that_can_be_read_both_ways_is_a_problem():
    assert shown(read("Remind me on 3/4 to water the plants")) == "partial"
