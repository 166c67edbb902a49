"""Which words of a sentence are the time, and which are its text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills.language.times.lexicon import lexicon
from skills.language.times.parse import complete, read_period, revise
from skills.language.times.schedule import is_after
from tests.skills.language.times.support import DEFAULT, NOW, read, shown, table

SENTENCES = """
Erinnere mich morgen an den Müll um 8 | 26.03. 08:00 | Erinnere mich an den Müll
Freitag Oma anrufen, abends | 27.03. 19:00 | Oma anrufen
Um 8 Müll rausbringen morgen | 26.03. 08:00 | Müll rausbringen
Morgen um 8: Zahnarzt | 26.03. 08:00 | Zahnarzt
Zahnarzt (morgen um 8) | 26.03. 08:00 | Zahnarzt
Erinnere mich morgen, den Müll rauszubringen | 26.03. 09:00 | Erinnere mich, den Müll rauszubringen
Max anrufen um 8 | 25.03. 20:00 | Max anrufen
morgen 2 kg Mehl kaufen | 26.03. 09:00 | 2 kg Mehl kaufen
morgen 3 Brote kaufen | 26.03. 09:00 | 3 Brote kaufen
morgen um 8 Uhr 3 Brote kaufen | 26.03. 08:00 | 3 Brote kaufen
um 18 Uhr 30 Minuten joggen | 25.03. 18:00 | 30 Minuten joggen
morgen um sieben uhr dreißig müll | 26.03. 07:30 | müll
morgen die Heizung um 2 Grad senken | 26.03. 09:00 | die Heizung um 2 Grad senken
Raum 12 morgen um 10 buchen | 26.03. 10:00 | Raum 12 buchen
morgen Version 3.4 testen | 26.03. 09:00 | Version 3.4 testen
Rechnung 12.50 Euro morgen | 26.03. 09:00 | Rechnung 12.50 Euro
Gleis 9 morgen | 26.03. 09:00 | Gleis 9
morgen Frau Mai anrufen | 26.03. 09:00 | Frau Mai anrufen
um 16 Uhr Jan anrufen | 25.03. 16:00 | Jan anrufen
um 16 Uhr Fr. Müller anrufen | 25.03. 16:00 | Fr. Müller anrufen
Herrn Freitag um 16 Uhr anrufen | 25.03. 16:00 | Herrn Freitag anrufen
Guten Morgen, erinnere mich um 16 Uhr | 25.03. 16:00 | Guten Morgen, erinnere mich
morgen den Sonntagsbraten holen | 26.03. 09:00 | den Sonntagsbraten holen
morgen Mittagessen kochen | 26.03. 09:00 | Mittagessen kochen
morgen um 3 am Bahnhof sein | 26.03. 15:00 | am Bahnhof sein
morgen im 3. Stock lüften | 26.03. 09:00 | im 3. Stock lüften
morgen Karte zum 50. Geburtstag | 26.03. 09:00 | Karte zum 50. Geburtstag
morgen alle Fenster putzen | 26.03. 09:00 | alle Fenster putzen
morgen um 8 nach dem Hund sehen | 26.03. 08:00 | nach dem Hund sehen
morgen für 2 Tage packen | 26.03. 09:00 | für 2 Tage packen
am 15. Miete zahlen | 15.04. 09:00 | Miete zahlen
um 18 Uhr die Mail von Montag lesen | 25.03. 18:00 | die Mail von Montag lesen
morgen das Lied "Freitag um 5" üben | 26.03. 09:00 | das Lied "Freitag um 5" üben
morgen https://example.org/3.4.2027 | 26.03. 09:00 | https://example.org/3.4.2027
May I be reminded tomorrow | 26.03. 09:00 | May I be reminded
things to do at 5 pm | 25.03. 17:00 | things to do
prepare Friday's talk tomorrow | 26.03. 09:00 | prepare Friday's talk
remind me to call May at 5 | 25.03. 17:00 | remind me to call May
remind me to take the pills every day at 8 | 26.03. 08:00 täglich | remind me to take the pills
"""

TWO_TIMES = """
Erinnere mich morgen an den Termin am Freitag | 26.03. 09:00
Erinnere mich in 10 Minuten an den Termin um 15 Uhr | 25.03. 14:10
Erinnere mich um 16 Uhr an den Termin um 17 Uhr | 25.03. 16:00
Erinnere mich morgen um 8 an Geschenke für Ostern | 26.03. 08:00
Der Termin ist Freitag um 10, erinnere mich morgen um 8 | 26.03. 08:00
Erinnere mich um 8 an die Tabletten, jeden Tag | 26.03. 08:00 täglich
Erinnere mich jeden Monat an die Miete am 1. | 01.04. 09:00 am 1. jedes Monats
Erinnere mich täglich um 8 an die Tropfen ab Montag | 30.03. 08:00 täglich
Erinnere mich um 8 an den Termin am Freitag | partial
Erinnere mich um 8 an den Termin am Freitag um 10 | partial
Erinnere mich morgen um 8 an die Tabletten, täglich | partial
Erinnere mich jeden Montag um 8 an den Müll bis Mai | partial
Erinnere mich an den Termin Freitag um 10 eine Stunde vorher | partial
Termin Freitag um 10, erinnere mich eine Stunde vorher | partial
Erinnere mich an den Termin Freitag um 10 und zwar morgen um 8 | partial
Erinnere mich an das Freitag Meeting morgen | conflict
"""

# Each after "Erinnere mich" or "Remind me": what comes of it, and words that must stay text.
LOOKALIKES = """
morgen daran, dass der Laden um 18 Uhr schließt | 26.03. 09:00 | um 18 Uhr
morgen daran, den Tisch für 19 Uhr zu reservieren | 26.03. 09:00 | für 19 Uhr
daran, morgen für 19 Uhr einen Tisch zu reservieren | 26.03. 09:00 | für 19 Uhr
heute Abend daran, den Wecker auf 6 Uhr zu stellen | 25.03. 19:00 | auf 6 Uhr
um 18 Uhr daran, den Bericht bis Freitag abzugeben | 25.03. 18:00 | bis Freitag
morgen an den Zug, der um 18 Uhr fährt | 26.03. 09:00 | der um 18 Uhr
morgen daran, dass er mich um 18 Uhr abholt | 26.03. 09:00 | um 18 Uhr
daran, den Termin auf Freitag zu verschieben | missing | auf Freitag
daran, dass der Laden um 18 Uhr schließt | missing | um 18 Uhr
morgen daran, dass ich um 8 zum Arzt muss | missing | um 8
um 8 daran, dass ich jeden Tag übe | partial | jeden Tag
daran, dass der Müll raus muss, morgen um 8 | 26.03. 08:00 | raus muss
daran, morgen um 8 den Müll rauszubringen | 26.03. 08:00 | daran, den Müll
tomorrow that the shop closes at 6 pm | 26.03. 09:00 | at 6 pm
to move the meeting to Friday | missing | to Friday
tomorrow about that thing at 5 | 26.03. 17:00 | that thing
morgen um 8 Uhr New Yorker Zeit an den Call | zone | mich an den Call
morgen um 8 Uhr Lissaboner Zeit an den Call | zone | mich an den Call
morgen um 8 an den Call, Londoner Zeit | zone | den Call
morgen um 8 Uhr US-Zeit an den Call | zone | mich an den Call
tomorrow at 8 am New York time to call | zone | me to call
to call tomorrow at 8 am ET | zone | to call
morgen um 8 an mehr Zeit für Oma | 26.03. 08:00 | mehr Zeit
at 8 am tomorrow to take time off | 26.03. 08:00 | take time off
um 18 Uhr 10 Brötchen zu holen | partial | 10 Brötchen
um 18 Uhr 30 Eier zu holen | partial | 30 Eier
um 18 Uhr 10 an Brötchen | 25.03. 18:10 | an Brötchen
um 18 Uhr 20 loszufahren | 25.03. 18:20 | loszufahren
morgen um 2 Brote zu kaufen | partial | 2 Brote
morgen um zwei Brote einzukaufen | partial | zwei Brote
morgen um 8 Brot zu kaufen | 26.03. 08:00 | mich Brot
morgn um 8 an Müll | 26.03. 08:00 | Müll
mogen um 8 an Müll | partial | Müll
heite um 8 an Müll | partial | Müll
norgen um 8 an Müll | partial | Müll
morgn an Müll um 8 | 26.03. 08:00 | Müll
morgen abnd um 8 an Müll | partial | Müll
tody at 8 to run | partial | to run
um 8 an die Montage | 25.03. 20:00 | die Montage
to put on sun cream at 4pm | 25.03. 16:00 | put on sun cream
to sit in the sun at 4pm | 25.03. 16:00 | in the sun
to prepare this sat test at 4pm | partial | this sat test
to see them wed at 4pm | partial | them wed
to buy 2 may flowers at 4pm | partial | 2 may flowers
at 4pm to march 10 laps | partial | march 10 laps
to run on sat at 4pm | 28.03. 16:00 | to run
Montag und Donnerstag um 7 an Sport | conflict | an Sport
Montag und dann auch Donnerstag um 7 an Sport | conflict | an Sport
Montag um 7 an Sport und am Donnerstag auch | conflict | an Sport
"""

NO_TIME = [
    *("", "2 kg Mehl", "Raum 12", "Version 3.4 testen", "Rechnung 12.50 Euro", "Gleis 9"),
    *("Frau Mai anrufen", "Herrn Freitag", "Guten Morgen", "den Sonntagsbraten", "Mittagessen"),
    *("May I", "so", "do", "eine Uhr kaufen", "Erinnere mich an die 5-Minuten-Terrine"),
]


@pytest.mark.parametrize(("text", "expected", "rest"), table(SENTENCES))
def test_the_text_stays_text(text, expected, rest):
    reading = read(text)
    assert (shown(reading), reading.rest) == (expected, rest)


@pytest.mark.parametrize(("text", "expected"), table(TWO_TIMES))
def test_two_times(text, expected):
    assert shown(read(text)) == expected


@pytest.mark.parametrize(("words", "expected", "kept"), table(LOOKALIKES))
def test_what_only_looks_like_the_time_is_kept_or_asked_about(words, expected, kept):
    is_english = {"to", "at"} & set(words.split())
    reading = read(f"{'Remind me' if is_english else 'Erinnere mich'} {words}")
    assert shown(reading) == expected
    assert kept in reading.rest


def test_the_first_complete_expression_leaves_the_second_as_text():
    reading = read("Erinnere mich morgen um 8 an den Termin am Freitag um 10")
    assert shown(reading) == "26.03. 08:00"
    assert reading.rest == "Erinnere mich an den Termin am Freitag um 10"


@pytest.mark.parametrize("text", NO_TIME)
def test_no_time(text):
    reading = read(text)
    assert (shown(reading), reading.spans, reading.rest) == ("missing", (), text)


def test_spans_include_prepositions():
    text = "Für Freitag Müll um 8"
    assert [text[start:end] for start, end in read(text).spans] == ["Für Freitag", "um 8"]


@pytest.mark.parametrize("piece", ["um 8 ", "1.", "morgen x ", "a-", '" ', "jeden ", " ", "1 h "])
def test_the_longest_message(piece):
    reading = read(piece * (16_000 // len(piece)))
    assert bool(reading.schedule) != bool(reading.problem)


NUMERALS = ["0", "1", "8", "31.", "24:00", "29.2.", "9.10", "1,5", "2027", "999999999", "1.1.0000"]
time_words = st.lists(
    st.sampled_from(sorted(lexicon().tags))
    | st.sampled_from(NUMERALS)
    | st.sampled_from(["um", "am", "in", "jeden", "ab", "Montag", "morgen", "Monat", "Tage", ","]),
    max_size=7,
).map(" ".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.text(max_size=60) | time_words, time_words)
def test_any_text_has_a_future_time_or_a_problem(text, earlier):
    period = read_period(text, NOW)
    assert not period or period[0] < period[1]
    weekly = read("jeden Montag um 8").schedule
    for reading in (
        read(text),
        revise(weekly, text, NOW, DEFAULT),
        complete(earlier, text, NOW, DEFAULT),
    ):
        assert bool(reading.schedule) != bool(reading.problem)
        assert reading.problem or is_after(reading.schedule.first, NOW)
        edges = [edge for span in reading.spans for edge in span]
        assert edges == sorted(edges)
