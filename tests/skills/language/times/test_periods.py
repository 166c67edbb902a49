"""The period that a question names, asked on Wednesday 25 March 2026 at 14:00."""

import pytest

from skills.language.times.parse import read_period
from tests.skills.language.times.support import NOW, at, table

PERIODS = """
Was steht heute an? | 25.03. 00:00 | 26.03.26 00:00
was ist morgen | 26.03. 00:00 | 27.03.26 00:00
am Freitag | 27.03. 00:00 | 28.03.26 00:00
am 14. | 14.04. 00:00 | 15.04.26 00:00
heute Abend | 25.03. 17:00 | 26.03.26 00:00
morgen früh | 26.03. 00:00 | 26.03.26 12:00
Was hab ich am Wochenende vor | 28.03. 00:00 | 30.03.26 00:00
nächstes Wochenende | 28.03. 00:00 | 30.03.26 00:00
diese Woche | 23.03. 00:00 | 30.03.26 00:00
nächste Woche | 30.03. 00:00 | 06.04.26 00:00
übernächste Woche | 06.04. 00:00 | 13.04.26 00:00
die nächsten drei Tage | 25.03. 14:00 | 29.03.26 00:00
in den nächsten Tagen | 25.03. 14:00 | 02.04.26 00:00
in den nächsten 2 Stunden | 25.03. 14:00 | 25.03.26 16:00
in der nächsten Stunde | 25.03. 14:00 | 25.03.26 15:00
in der nächsten Woche | 30.03. 00:00 | 06.04.26 00:00
im April | 01.04. 00:00 | 01.05.26 00:00
im März | 01.03. 00:00 | 01.04.26 00:00
diesen Monat | 01.03. 00:00 | 01.04.26 00:00
nächsten Monat | 01.04. 00:00 | 01.05.26 00:00
dieses Jahr | 01.01. 00:00 | 01.01.27 00:00
bis Freitag | 25.03. 14:00 | 28.03.26 00:00
bis Ende des Monats | 25.03. 14:00 | 01.04.26 00:00
heute und morgen | 25.03. 00:00 | 27.03.26 00:00
von Montag bis Mittwoch | 30.03. 00:00 | 02.04.26 00:00
vom 5. bis 9. Juni | 05.06. 00:00 | 10.06.26 00:00
vom 28. Mai bis 3. Juni | 28.05. 00:00 | 04.06.26 00:00
an Ostern | 05.04. 00:00 | 06.04.26 00:00
über Ostern | 03.04. 00:00 | 07.04.26 00:00
over Christmas | 24.12. 00:00 | 27.12.26 00:00
übers Wochenende | 28.03. 00:00 | 30.03.26 00:00
bis zum 20. | 25.03. 14:00 | 21.04.26 00:00
für zwei Wochen | 25.03. 14:00 | 08.04.26 14:00
ab Montag für zwei Wochen | 30.03. 00:00 | 13.04.26 00:00
3.8.-17.8. | 03.08. 00:00 | 18.08.26 00:00
in zwei Wochen | 08.04. 00:00 | 09.04.26 00:00
what do I have tonight | 25.03. 17:00 | 26.03.26 00:00
what's on this weekend | 28.03. 00:00 | 30.03.26 00:00
what's on next week | 30.03. 00:00 | 06.04.26 00:00
what is on tomorrow's agenda | 26.03. 00:00 | 27.03.26 00:00
today's reminders | 25.03. 00:00 | 26.03.26 00:00
next 3 days | 25.03. 14:00 | 29.03.26 00:00
the next few days | 25.03. 14:00 | 02.04.26 00:00
in May | 01.05. 00:00 | 01.06.26 00:00
rest of the week | 23.03. 00:00 | 30.03.26 00:00
Rest der Woche | 23.03. 00:00 | 30.03.26 00:00
meine heutigen Termine | 25.03. 00:00 | 26.03.26 00:00
gestern | 24.03. 00:00 | 25.03.26 00:00
morgen um 8 | 26.03. 00:00 | 27.03.26 00:00
"""

NO_PERIOD = [
    "Zeig meine Erinnerungen",
    "Wann ist der Zahnarzt?",
    "Was ist mein nächster Termin",
    "die nächsten 3 Termine",
    "am 31.2.",
    "next 999999 years",
]


@pytest.mark.parametrize(("text", "start", "end"), table(PERIODS))
def test_a_period(text, start, end):
    first, last = read_period(text, NOW)
    assert (f"{first:%d.%m. %H:%M}", f"{last:%d.%m.%y %H:%M}") == (start, end)


@pytest.mark.parametrize("text", NO_PERIOD)
def test_no_period(text):
    assert read_period(text, NOW) is None


def test_on_a_sunday_the_weekend_is_the_one_that_is_ending():
    period = read_period("am Wochenende", at("2026-03-29 10:00"))
    assert period == (at("2026-03-28 00:00"), at("2026-03-30 00:00"))


def test_on_a_saturday_next_weekend_is_a_week_away():
    period = read_period("nächstes Wochenende", at("2026-03-28 10:00"))
    assert period == (at("2026-04-04 00:00"), at("2026-04-06 00:00"))
