"""Times as people write them in passing, said on Wednesday 25 March 2026 at 14:00."""

from datetime import date

import pytest

from skills.language.locale import LANGUAGES, load_locale
from skills.language.times.feasts import feast_day
from skills.language.times.parse import complete, read_time, revise
from tests.skills.language.times.support import DEFAULT, NOW, at, read, shown, table

TIME_WORDS = """
ne Viertelstunde | 25.03. 14:15
Viertelstunde | 25.03. 14:15
90 Sek | 25.03. 14:01
90s | 25.03. 14:01
10min | 25.03. 14:10
10m | 25.03. 14:10
a 20 minute | 25.03. 14:20
20-minute | 25.03. 14:20
10-Minuten-Timer | 25.03. 14:10
anderthalb Stunden | 25.03. 15:30
1½ Stunden | 25.03. 15:30
1 1/2 Stunden | 25.03. 15:30
half an hour | 25.03. 14:30
1h30 | 25.03. 15:30
2h | 25.03. 16:00
über eine Viertelstunde | 25.03. 14:15
an hour and a half | 25.03. 15:30
2 Minuten 30 | 25.03. 14:02
2 min 30 sek | 25.03. 14:02
Do 8 | 26.03. 08:00
Mi 10-12 | 01.04. 10:00
spätestens 15. | 15.04. 09:00
Wed 4.40 | 01.04. 16:40
in 20 | 25.03. 14:20
dreiviertel Stunde | 25.03. 14:45
Karfreitag | 03.04. 09:00
"""

SENTENCES = """
Zahnarzt Do 8 | 26.03. 08:00 | Zahnarzt
Do 8 Zahnarzt | 26.03. 08:00 | Zahnarzt
Miete spätestens 15. zahlen | 15.04. 09:00 | Miete zahlen
Party Sunday 2-4 | 29.03. 14:00 | Party
Party Sunday 7-9pm | 29.03. 19:00 | Party
Call tomorrow 11-1pm | 26.03. 11:00 | Call
Call tomorrow 9 to 5 | 26.03. 09:00 | Call
Schicht morgen von 5 bis 13 Uhr | 26.03. 05:00 | Schicht
Schicht morgen 6-14 Uhr | 26.03. 06:00 | Schicht
Kurs morgen 9:30-11:00 | 26.03. 09:30 | Kurs
Kurs morgen 9.30-11 Uhr | 26.03. 09:30 | Kurs
Kurs morgen 14 Uhr bis 16 Uhr | 26.03. 14:00 | Kurs
Kurs morgen von halb 9 bis 11 | 26.03. 08:30 | Kurs
Kurs jeden Montag von 9 bis 12 | 30.03. 09:00 jeden Montag | Kurs
morgen Seite 10-12 lesen | 26.03. 09:00 | Seite 10-12 lesen
morgen Aufgaben 3 bis 5 machen | 26.03. 09:00 | Aufgaben 3 bis 5 machen
Hausaufgaben bis morgen Nr. 3-5 | 26.03. 09:00 | Hausaufgaben Nr. 3-5
morgen Kinder von 6 bis 10 Jahren einladen | 26.03. 09:00 | Kinder von 6 bis 10 Jahren einladen
morgen zwischen 10 und 20 Euro abheben | 26.03. 09:00 | zwischen 10 und 20 Euro abheben
Morgen 0171-1234567 anrufen | 26.03. 09:00 | 0171-1234567 anrufen
Turnier 14.10 - 15:30 | 14.10. 15:30 | Turnier
Erinnere mich am 7. - 8.11 an das Turnier | 07.11. 09:00 | Erinnere mich an das Turnier
Urlaub 5.-9. Juni | 05.06. 09:00 | Urlaub
Urlaub vom 28. Mai bis 3. Juni | 28.05. 09:00 | Urlaub
Urlaub vom 3.5. bis 9.5. | 03.05. 09:00 | Urlaub
Urlaub 3.5.-9.5. | 03.05. 09:00 | Urlaub
Leave June 5-9 | 05.06. 09:00 | Leave
Leave from 3 May to 9 June | 03.05. 09:00 | Leave
Köln von Montag bis Mittwoch | 30.03. 09:00 | Köln
Messe Freitag 18 Uhr bis Sonntag 12 Uhr | 27.03. 18:00 | Messe
ab morgen bis Freitag Tabletten | 26.03. 09:00 | Tabletten
Freitag bis 12 Uhr abgeben | 27.03. 12:00 | abgeben
bis Freitag 12 Uhr abgeben | 27.03. 12:00 | abgeben
bis morgen früh Zettel | 26.03. 08:00 | Zettel
bis nächste Woche Freitag Zettel | 03.04. 09:00 | Zettel
bis Ostern Zettel | 05.04. 09:00 | Zettel
bis zum Wochenende Zettel | 28.03. 09:00 | Zettel
Morgen Antrag bis Freitag abgeben | 26.03. 09:00 | Antrag bis Freitag abgeben
nachher um 8 Wäsche | 25.03. 20:00 | Wäsche
nachher um 9 Uhr Wäsche | 25.03. 21:00 | Wäsche
later at 5 call mum | 25.03. 17:00 | call mum
Sport mo mi fr um 7 | 27.03. 07:00 jeden Montag, Mittwoch und Freitag | Sport
mo mi fr 18 Uhr Sport | 25.03. 18:00 jeden Montag, Mittwoch und Freitag | Sport
Sport Mo/Mi/Fr | 27.03. 09:00 jeden Montag, Mittwoch und Freitag | Sport
Sport jeden Di und Do um 18 Uhr | 26.03. 18:00 jeden Dienstag und Donnerstag | Sport
Sport mo di do fr um 7 | 26.03. 07:00 jeden Montag, Dienstag, Donnerstag und Freitag | Sport
So um 8 Wäsche | 25.03. 20:00 | Wäsche
Erinnere mich an Heiligabend um 16 Uhr an die Gans | 24.12. 16:00 | Erinnere mich an die Gans
Erinnere mich morgen an Muttertag | 26.03. 09:00 | Erinnere mich an Muttertag
An Ostern Oma anrufen | 05.04. 09:00 | Oma anrufen
Brunch Ostermontag 10 Uhr | 06.04. 10:00 | Brunch
Erinnere mich Karfreitag an den Fisch | 03.04. 09:00 | Erinnere mich an den Fisch
am Rosenmontag Kostüm | 08.02.2027 09:00 | Kostüm
am 2. Weihnachtstag Oma | 26.12. 09:00 | Oma
Ostern 2028 um 10 Brunch | 16.04.2028 10:00 | Brunch
on New Year's Eve at 8pm party | 31.12. 20:00 | party
remind me on Valentine's Day to buy flowers | 14.02.2027 09:00 | remind me to buy flowers
buy Christmas presents tomorrow | 26.03. 09:00 | buy Christmas presents
order Halloween costume on Friday | 27.03. 09:00 | order Halloween costume
jeden 1. und 15. Kasse | 01.04. 09:00 am 1. und 15. jedes Monats | Kasse
monatlich am 1. und 15. Kasse | 01.04. 09:00 am 1. und 15. jedes Monats | Kasse
on the 1st and 15th of every month pay | 01.04. 09:00 am 1. und 15. jedes Monats | pay
Erinnere mich am Freitag um viertel über acht an den Zug | 27.03. 08:15 | Erinnere mich an den Zug
Erinnere mich in 1 1/2 Stunden an den Braten | 25.03. 15:30 | Erinnere mich an den Braten
erinner mich übermorgn an geld für ausflug | 27.03. 09:00 | erinner mich an geld für ausflug
morgen Montage der Küche | 26.03. 09:00 | Montage der Küche
alle Montage um 8 Sport | 30.03. 08:00 jeden Montag | Sport
tomorrow at school hand in form | 26.03. 09:00 | at school hand in form
morgen um Geld bitten | 26.03. 09:00 | um Geld bitten
morgen 9 beim Arzt | 26.03. 09:00 | beim Arzt
morgen ab 5 Euro sparen | 26.03. 09:00 | ab 5 Euro sparen
Freitag ab vier Squash | 27.03. 16:00 | Squash
um 8 am Bahnhof | 25.03. 20:00 | am Bahnhof
Erinnere mich morgen 5 Minuten zu lüften | 26.03. 09:00 | Erinnere mich 5 Minuten zu lüften
immer am 3. Mai Geburtstag | 03.05. 09:00 jedes Jahr am 3. Mai | Geburtstag
book table for 6 tomorrow | 26.03. 09:00 | book table for 6
tomorrow morning buy 2 m rope | 26.03. 08:00 | buy 2 m rope
jährlich im März Leiterprüfung | 01.03.2027 09:00 jedes Jahr am 1. März | Leiterprüfung
Once a month test the smoke alarms | 25.04. 09:00 am 25. jedes Monats | test the smoke alarms
Steuer abgeben bis Ende Juli | 31.07. 09:00 | Steuer abgeben
return the books by Saturday | 28.03. 09:00 | return the books
Morgen kommt der Sanitär zwischen acht und zehn | 26.03. 08:00 | kommt der Sanitär
Wartung Monatg 13 Uhr | 30.03. 13:00 | Wartung
am Zischtig am drü Zahnarzt | 31.03. 15:00 | Zahnarzt
hüt zabig am achti Chor | 25.03. 20:00 | Chor
Heut auf d'Nacht packen | 25.03. 19:00 | packen
Fiete wird am 30. Januar drei | 30.01.2027 09:00 | Fiete wird drei
Wecker werktags auf 6:10 | 26.03. 06:10 werktags | Wecker
set an alarm for 6 tomorrow | 26.03. 06:00 | set an alarm
choir Friday evenings at seven | 27.03. 19:00 jeden Freitag | choir
tägliche Erinnerung um 8 | 26.03. 08:00 täglich | Erinnerung
"""

REQUESTS = """
Erinnere mich am 1. und 15. jedes Monats an die Kasse | 01.04. 09:00 am 1. und 15. jedes Monats
Remind me every month starting May 12 about the fee | 12.05. 09:00 am 12. jedes Monats
Erinnere mich alle 2 Wo. am Freitag um 9 an den Bericht | 27.03. 09:00 alle 2 Wochen am Freitag
Remind me every 2wks on Friday to send the report | 27.03. 09:00 alle 2 Wochen am Freitag
am 2.11. Geburtstag, vergess ich jedes Jahr | 02.11. 09:00 jedes Jahr am 2. November
"""

QUESTIONS = """
Call tomorrow 10 to 12 | partial
Kurs morgen zwischen halb 9 und 11 | partial
stündlich von 8 bis 18 Uhr trinken | partial
stündlich bis 18 Uhr trinken | partial
morgen 2-3 Brote kaufen | partial
Urlaub vom 28. bis 3. Juni | missing
bis nächste Woche Zettel | partial
bis Mai Zettel | partial
bis zum ersten Schnee Reifen | missing
jeden Montag bis zum Wochenende | partial
Sport Di Do 18 Uhr | conflict
So 14 Uhr Brunch | partial
Erinnere mich um 8 an Muttertag | partial
Ostermontag Brunch um 10 | partial
jedes Jahr an Heiligabend Gans | partial
2 Tage vor Ostern Eier | partial
am Freitag vor Ostern Eier | partial
am Dienstag nach Pfingsten Eier | partial
am 1. und 15. Kasse | partial
am 1. und 15. Mai Kasse | conflict
am 1., 10. und 20. jedes Monats Kasse | conflict
am 15. und 30. jedes Monats Kasse | partial
jeden 1. und 3. Montag im Monat Chor | partial
jeden ersten und dritten Montag Chor | partial
Erinnere mich alle 3 Mon. am Freitag um 9 an den Bericht | partial
jeden Montag im Sommer gießen | partial
jeden Montag um 8 gießen, nur wenn es trocken ist | partial
jeden Tag um 8 gießen, außer am Wochenende | partial
Remind me on the second to last day of April to pay the rent | partial
am vorletzten Freitag im Mai Chor | partial
Erinnere mich am Dienstag nach dem nächsten an den Kuchen | partial
Erinnere mich am ersten Schultag um 17 Uhr an das Foto | partial
remind me the day before Mum's birthday on 3 May to post the card | lead
Termin am 3. Mai, erinnere mich am Tag davor | lead
Termin am 3. Mai um 10, am Abend vorher erinnern | lead
Erinnere Markus morgen früh daran, das Paket mitzunehmen | other_person
Remind my wife tomorrow to call | other_person
Freitag um zehnn Arzt | partial
morgen 9 Zahnarzt | partial
jeden Tag im März gießen | partial
immer am ersten Montag Chor | partial
immer am zweiten Wochenende Papa | partial
Di Orthopäde um 8:15 | partial
am Messetag um fünf aufstehen | partial
dinner on Friday at nine and half | partial
"""

WAKING = """
weck mich um 6 | 26.03. 06:00
weck mi um 6 | 26.03. 06:00
Wecker morgen um halb fünf | 26.03. 04:30
Wecker werktags um 5 | 26.03. 05:00 werktags
weck mich um 6 Uhr abends | 25.03. 18:00
wake me at 4 pm | 25.03. 16:00
weck mich morgen um 12 | 26.03. 12:00
"""


@pytest.mark.parametrize(("words", "expected"), table(TIME_WORDS))
def test_time_words_alone(words, expected):
    reading = complete("", words, NOW, DEFAULT)
    assert (shown(reading), reading.rest) == (expected, "")


@pytest.mark.parametrize(("text", "expected", "rest"), table(SENTENCES))
def test_a_sentence_gives_its_time_and_keeps_its_text(text, expected, rest):
    reading = read(text)
    assert (shown(reading), reading.rest) == (expected, rest)


@pytest.mark.parametrize(("text", "expected"), table(REQUESTS))
def test_a_request(text, expected):
    assert shown(read(text)) == expected


@pytest.mark.parametrize(("text", "problem"), table(QUESTIONS))
def test_what_is_not_understood_in_full_is_asked_about(text, problem):
    assert shown(read(text)) == problem


@pytest.mark.parametrize(("text", "expected"), table(WAKING))
def test_a_wake_up_call_is_in_the_morning(text, expected):
    assert shown(read_time(text, NOW, DEFAULT, waking=True)) == expected
    assert shown(complete("", text, NOW, DEFAULT, waking=True)) == expected


def test_a_timer_counts_seconds():
    assert complete("", "2 Minuten 30", NOW, DEFAULT).schedule.first == at("2026-03-25 14:02:30")


def test_an_hour_that_may_be_minutes_away_or_tomorrow_is_asked_about():
    assert shown(read("um 11:30", at("2026-03-25 23:28"))) == "partial"
    assert shown(read("um 11:30", at("2026-03-25 21:00"))) == "26.03. 11:30"


def test_a_span_does_not_move_a_reminder_to_its_start():
    schedule = read("morgen um 8").schedule
    assert shown(revise(schedule, "from 8 to 9", NOW, DEFAULT)) == "partial"


def test_a_series_on_two_days_of_the_month_is_due_on_both():
    schedule = read("am 1. und 15. jedes Monats").schedule
    second = schedule.after(schedule.first)
    assert [second, schedule.after(second)] == [at("2026-04-15 09:00"), at("2026-05-01 09:00")]


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_named_holiday_has_a_date(code):
    names = load_locale(code).data["times"]["holidays"]
    assert [name for name in names if not feast_day(name, 2027)] == []


def test_the_fourth_of_advent_may_be_christmas_eve():
    assert feast_day("Advent 4", 2028) == date(2028, 12, 24)
