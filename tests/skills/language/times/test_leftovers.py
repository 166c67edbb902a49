"""Odd wordings are read whole or asked about, while time-like subjects raise no question."""

import pytest

from skills.language.times.parse import complete, revise
from tests.skills.language.times.support import DEFAULT, NOW, read, shown, table

READ = """
Erinnere mich Freitag um 10 Uhr ca. an den Test | 27.03. 10:00
Remind me tomorrow at 5 about Sunday school | 26.03. 17:00
Erinnere mich am 3. Mai14 Uhr an den Friseur | 03.05. 14:00
Erinnere mich am 3.Mai um14Uhr an den Friseur | 03.05. 14:00
Erinnere mich morgen14 Uhr an den Friseur | 26.03. 14:00
Erinnere mich morgen um8 an den Friseur | 26.03. 08:00
Remind me on May3 at 5pm to call | 03.05. 17:00
Remind me on 3May 5pm to call | 03.05. 17:00
Remind me tomorrow at5pm to call | 26.03. 17:00
erinnere mcih morgen um 8 an den Müll | 26.03. 08:00
erinner mic morgen um 8 an den Müll | 26.03. 08:00
Erinnere mich am Freitag in 14 Tagen an den Test | 10.04. 09:00
Erinnere mich heute in 8 Tagen an den Test | 02.04. 09:00
Erinnere mich morgen in einer Woche um 8 an den Test | 02.04. 08:00
Remind me tomorrow mid-morning to call | 26.03. 10:00
Remind me tomorrow midafternoon to call | 26.03. 15:00
Remind me tomorrow arvo to call | 26.03. 15:00
Remind me tomorrow nite to call | 26.03. 22:00
Remind me tmw at 5pm to call | 26.03. 17:00
Remind me tomoz at 5pm to call | 26.03. 17:00
Remind me tomorrow at 5p to call | 26.03. 17:00
Remind me tomorrow at 7p to call | 26.03. 19:00
Remind me tomorrow at 7:30p to call | 26.03. 19:30
Remind me tomorrow at 5a to call | 26.03. 05:00
Remind me tomorrow at 7 p. m. to call | 26.03. 19:00
Remind me tomorrow at seven thirty-five pm to call | 26.03. 19:35
Remind me tomorrow at 1800 hours to call | 26.03. 18:00
Remind me tomorrow at 20 after 8 to call | 26.03. 08:20
Remind me tomorrow at 7 past 8 to call | 26.03. 08:07
Remind me Tuesday week to call | 07.04. 09:00
Remind me Tuesday fortnight to call | 14.04. 09:00
Remind me Tuesday next to call | 31.03. 09:00
Remind me the week after next on Monday to call | 06.04. 09:00
Remind me mid-May at 9am to call | 15.05. 09:00
Remind me in 2 hours' time to call | 25.03. 16:00
Remind me in 2 and a half hours to call | 25.03. 16:30
Remind me in 1h30m to call | 25.03. 15:30
Remind me in 2d 4h to call | 27.03. 18:00
Remind me in 3 mos at 9am to call | 25.06. 09:00
Remind me in twenty five minutes to call | 25.03. 14:25
Remind me on the twenty first of May to call | 21.05. 09:00
Remind me on May twenty-first to call | 21.05. 09:00
Remind me on May the twenty first to call | 21.05. 09:00
Remind me on 3 May '27 to call | 03.05.2027 09:00
Remind me on alternate Mondays at 8 about the bins | 30.03. 08:00 alle 2 Wochen am Montag
Remind me bi-weekly on Friday to pay | 27.03. 09:00 alle 2 Wochen am Freitag
Erinnere mich jd. Montag um 8 an die Tonne | 30.03. 08:00 jeden Montag
Erinnere mich jew. Montag um 8 an die Tonne | 30.03. 08:00 jeden Montag
Erinnere mich jden Montag um 8 an die Tonne | 30.03. 08:00 jeden Montag
Erinnere mich 14tägig am Montag um 8 an die Tonne | 30.03. 08:00 alle 2 Wochen am Montag
Erinnere mich 2-wöchentlich am Montag um 8 an die Tonne | 30.03. 08:00 alle 2 Wochen am Montag
Erinnere mich dreiwöchentlich am Montag um 8 an die Tonne | 30.03. 08:00 alle 3 Wochen am Montag
Erinnere mich zweimonatlich am 1. an die Tonne | 01.04. 09:00 alle 2 Monate am 1.
Erinnere mich allabendlich um 8 an die Tonne | 25.03. 20:00 täglich
Erinnere mich wöchtl. Montag um 8 an die Tonne | 30.03. 08:00 jeden Montag
Erinnere mich Montag für Montag um 8 an die Tonne | 30.03. 08:00 jeden Montag
Erinnere mich wiederkehrend am Montag um 8 an die Tonne | 30.03. 08:00 jeden Montag
Erinnere mich Montag um 8 an die Tonne, und das jede Woche | 30.03. 08:00 jeden Montag
Erinnere mich morgen nachm. um 3 an den Test | 26.03. 15:00
Erinnere mich morgen nachm. an den Test | 26.03. 15:00
Erinnere mich morgen abds. um 8 an den Test | 26.03. 20:00
Erinnere mich morgen Spätnachmittag an den Test | 26.03. 15:00
Erinnere mich nä. Woche Dienstag an den Test | 31.03. 09:00
Erinnere mich übern. Freitag an den Test | 03.04. 09:00
Erinnere mich nächte Woche Freitag an den Test | 03.04. 09:00
Erinnere mich am WE um 10 an den Test | 28.03. 10:00
Erinnere mich morgen um halbacht an den Test | 26.03. 07:30
Erinnere mich morgen um halb8 an den Test | 26.03. 07:30
Erinnere mich morgen um 7 nach 8 an den Test | 26.03. 08:07
Erinnere mich morgen um fünf vor halb acht an den Test | 26.03. 07:25
Erinnere mich morgen um achtzehn Uhr zweiunddreißig an den Test | 26.03. 18:32
Erinnere mich morgen um 18 30 an den Test | 26.03. 18:30
Erinnere mich morgen 18Uhr30 an den Test | 26.03. 18:30
Erinnere mich am dritten fünften an den Test | 03.05. 09:00
Erinnere mich an St. Martin um 17 Uhr an den Test | 11.11. 17:00
Erinnere mich am Totensonntag um 17 Uhr an den Test | 22.11. 17:00
Remind me on Independence Day at 5pm to call | 04.07. 17:00
Erinnere mich in einer guten Stunde an den Test | 25.03. 15:00
Erinnere mich in knapp 2 Stunden an den Test | 25.03. 16:00
Erinnere mich in einem halben Jahr an den Test | 25.09. 14:00
Erinnere mich in 2 Stunden 15 an den Test | 25.03. 16:15
Erinnere mich in 1:30 h an den Test | 25.03. 15:30
Erinnere mich frühestens Freitag an den Test | 27.03. 09:00
Tabletten täglich 8 Uhr bis auf Weiteres | 26.03. 08:00 täglich
Nur werktags: erinnere mich um 8 an den Bus | 26.03. 08:00 werktags
Nächste Woche erinnere mich bitte am Freitag an den Bus | 03.04. 09:00
Next year remind me on May 3 to call | 03.05.2027 09:00
Remind me on Friday to call, next week | 03.04. 09:00
Erinnere mich am Freitag an den Bus, aber erst nächste Woche | 03.04. 09:00
Erinnere mich am 3. an die Miete, im Juni | 03.06. 09:00
Erinnere mich morgen an den Bus, abends | 26.03. 19:00
Erinnere mich morgen an den Bus, so gegen 5 | 26.03. 17:00
Remind me tomorrow to call mum at 5ish | 26.03. 17:00
Remind me tomorrow to call mum around five | 26.03. 17:00
Remind me to call mum tomorrow 5p | 26.03. 17:00
Remind me to call mum tomorrow at 530pm | 26.03. 17:30
Remind me to call mum tomorrow at 12 midnight | 27.03. 00:00
Remind me to call mum tomorrow at 1800 hours | 26.03. 18:00
Remind me to call mum in a week or so | 01.04. 14:00
Remind me to call mum nxt Friday | 27.03. 09:00
Remind me to call mum Friday nxt wk | 03.04. 09:00
Remind me to call mum on the 3rd of next month | 03.04. 09:00
Remind me to call mum on 3 May in 2028 | 03.05.2028 09:00
Remind me to call mum on 3 May of 2028 | 03.05.2028 09:00
Remind me to call mum on May 3rd, next year | 03.05.2027 09:00
Remind me to call mum tomorrow at half seven | 26.03. 07:30
Zahnarzt morgen um halbacht | 26.03. 07:30
Zahnarzt morgen viertel neun | 26.03. 08:15
Zahnarzt morgen 14 Uhr c.t. | 26.03. 14:00
Zahnarzt Freitag nä. Wo. | 03.04. 09:00
Zahnarzt 3. Mai14 Uhr | 03.05. 14:00
Zahnarzt 3.Mai14:30 | 03.05. 14:30
Zahnarzt am Zwanzigsten um 9 | 20.04. 09:00
Zahnarzt morgen am Spätvormittag | 26.03. 10:00
Oma anrufen in 2 Tagen oder so | 27.03. 14:00
Oma anrufen in einer Woche und 2 Tagen | 03.04. 14:00
Remind me tomorrow at 7 to leave 10 minutes early | 26.03. 07:00
Remind me tomorrow at 7 to get up early | 26.03. 07:00
Erinnere mich morgen um 8 an die Mo2 Probe | 26.03. 08:00
Erinnere mich morgen Dr. Weber anzurufen wegen Rezept | 26.03. 09:00
Erinnere mich morgen Hochzeit planen wegen Saal | 26.03. 09:00
Erinnere mich doch bitte noch einmal morgen an den TÜV | 26.03. 09:00
Erinnere mich morgen TÜV anrufen wegen Termin | 26.03. 09:00
Remind me tomorrow call IT about the laptop | 26.03. 09:00
Remind me tomorrow look at the form to sign | 26.03. 09:00
Remind me at 6pm put on the kettle to boil | 25.03. 18:00
Remind me early Friday morning to call | 27.03. 08:00
Remind me tomorrow at the earliest to call | 26.03. 09:00
"""

ASKED = """
Erinnere mich in 2 bis 3 Tagen an die Wäsche
Erinnere mich in zwei, drei Tagen an die Wäsche
Erinnere mich in 2 oder 3 Wochen an die Wäsche
Erinnere mich in 10-15 Minuten an den Ofen
Remind me in 2 to 3 days to call
Remind me in two or three hours to call
Erinnere mich alle 2 bis 3 Tage an die Blumen
Remind me every 4-6 hours to drink
Remind me about Sunday school at 5
Sunday school at 5
Erinnere mich übermorgen an den Friseur auf 17 Uhr
remind em tomorrow at 8 to call
Erinnere Micha morgen um 8 an den Müll
Erinnere mich Freitag über acht Tage an den Test
Erinnere mich in KW 17 am Dienstag an den Test
Erinnere mich Dienstag KW17 an den Test
Erinnere mich am Dienstag der 17. Woche an den Test
Erinnere mich im 2. Quartal um 9 an den Test
Erinnere mich Ende Q2 um 9 an den Test
Erinnere mich am Ende des Tages an den Test
Erinnere mich morgen am Ende des Tages an den Test
Remind me tomorrow EOD to send it
Remind me by Friday COB to send it
Remind me Friday at close of business to send it
Remind me tomorrow at dawn to fish
Remind me tomorrow at teatime to call
Remind me tomorrow after lunch to call
Remind me tomorrow at lunch to call
Remind me tomorrow at oh eight hundred to call
Remind me tomorrow at eighteen hundred to call
Remind me tomorrow at a quarter of eight to call
Remind me tomorrow at ten of eight to call
Remind me the following Tuesday to call
Remind me two Fridays from now to call
Remind me in three Mondays to call
Remind me the Monday after Easter to call
Remind me 3 days after tomorrow to call
Remind me the day after next to call
Remind me the day after Friday to call
Remind me on the first Monday after the 15th to call
Remind me on Monday of the second week of May to call
Remind me the last weekend of May to call
Remind me the first weekend in June to call
Remind me in early May at 9 to call
Remind me this time tomorrow to call
Remind me tomorrow at this time to call
Erinnere mich morgen um diese Zeit an den Test
Erinnere mich morgen zur gewohnten Zeit an den Test
Remind me within 2 hours to call
Remind me in a day and a half to call
Remind me in 1.5 days to call
Remind me on May 3, 27 to call
Remind me on 2027-May-03 to call
Remind me on May 3 two thousand twenty seven to call
Remind me on 20260503 at 9am to call
Remind me 2026-05-03T10:00:00Z to call
Remind me 2026-05-03T10:00:00+05:00 to call
Remind me tomorrow at 10:00 +0500 to call
Remind me tomorrow at 10 IST to call
Remind me tomorrow at 10am Boston time to call
Remind me every weekday but Friday at 8 to call
Remind me every day at 8 to call, but not Sundays
Remind me every day at 8 to stretch, skip weekends
Remind me every day at 8 to stretch, weekdays only
Remind me every day at 8 to stretch apart from Sunday
Remind me every day at 8 to stretch through June
Remind me every day at 8 to stretch this week
Remind me every day at 8 to stretch unless it rains
Remind me every day at 8 to stretch while I'm on holiday
Remind me every Monday at 8 about the bins, alternating weeks
Remind me every Monday at 8 about the bins, every other week
Remind me bimonthly on the 1st to pay
Remind me semi-annually on May 3 to pay
Remind me MWF at 7am to run
Remind me M-F at 7am to run
Remind me Tue/Thu at 7am to run
Remind me every hour on the half hour to move
Remind me every hour at :15 to move
Remind me ev day at 8 to run
Remind me evry day at 8 to run
Erinnere mich jeden Tag um 8 an die Tablette, sonntags nicht
Erinnere mich jeden Tag um 8 an die Tablette, ohne Wochenende
Erinnere mich jeden Tag um 8 an die Tablette, nur diese Woche
Erinnere mich jeden Tag um 8 an die Tablette, aber nur werktags
Erinnere mich jeden Tag um 8 an die Tablette, solange ich krank bin
Erinnere mich jeden Tag um 8 an die Tablette, bis die Packung leer ist
Erinnere mich jeden Tag um 8 an die Tablette während der Ferien
Erinnere mich jeden Tag um 8 an die Tablette von Mai bis August
Erinnere mich jeden Tag um 8 an die Tablette im April
Erinnere mich jeden Montag um 8 an die Tonne, alle zwei Wochen
Erinnere mich jeden Montag um 8 an die Tonne, 14-tägig
Erinnere mich jeden Montag um 8 an die Tonne im Wechsel
Erinnere mich jeden Montag um 8 an die Tonne, Feiertage ausgenommen
Erinnere mich im Zwei-Wochen-Rhythmus am Montag an die Tonne
Erinnere mich morgen in der Mittagspause an den Test
Erinnere mich morgen zum Feierabend an den Test
Erinnere mich morgen beim Abendessen an den Test
Erinnere mich morgen in aller Herrgottsfrühe an den Test
Erinnere mich morgen bei Einbruch der Dunkelheit an den Test
Erinnere mich Freitag in der Folgewoche an den Test
Erinnere mich am Freitag drauf an den Test
Erinnere mich am darauffolgenden Freitag an den Test
Erinnere mich morgen um viertel auf acht an den Test
Erinnere mich morgen um 18;30 an den Test
Erinnere mich am ersten Wochenende im Mai an den Test
Erinnere mich in der ersten Maiwoche am Dienstag an den Test
Erinnere mich am Montag nach dem 15. an den Test
Erinnere mich am 3. des Folgemonats an den Test
Erinnere mich am 3. V. an den Test
Erinnere mich am 3. Mai n. J. an den Test
Erinnere mich am 3. Mai in zwei Jahren an den Test
Erinnere mich in zwei Monaten am 3. an den Test
Erinnere mich am 3 5 an den Test
Erinnere mich zwischen den Jahren um 10 an den Test
Erinnere mich zu Erntedank um 17 Uhr an den Test
Erinnere mich an meinem Geburtstag um 17 Uhr an den Test
Remind me on Labor Day at 5pm to call
Remind me on my birthday at 5pm to call
Remind me on payday at 5pm to call
Remind me on MLK day at 5pm to call
Remind me at 5pm to call on Bonfire Night
Erinnere mich binnen 3 Tagen um 8 an den Test
Erinnere mich in zweieinhalb Wochen an den Test
Erinnere mich in 1:30 an den Test
Erinnere mich in 3 Werktagen um 9 an den Test
Erinnere mich morgen oder übermorgen an den Test
Erinnere mich morgen um 8 und um 20 Uhr an den Test
Erinnere mich morgen um 8, 12 und 18 Uhr an den Test
Erinnere mich morgen früh und abends an den Test
Erinnere mich morgen, äh nein, Freitag an den Test
Erinnere mich nicht vor Freitag an den Test
Erinnere mich Freitag um 10 an den Arzt, 30 Min vorher
Remind me a week ahead of May 3 to buy a gift
Remind me 2 days prior to May 3 to buy a gift
Remind me on the eve of May 3 to buy a gift
Remind me Friday at 10 about the dentist, 15 minutes early
Zahnarzt Freitag KW17
Müll jeden Montag, nur in den Ferien
Müll jeden Montag ab 18 Uhr außerhalb der Ferien
Tabletten täglich 8 Uhr, 10 Tage
Yoga jeden Dienstag 18 Uhr, letzter Termin 30.6.
Yoga jeden Dienstag 18 Uhr, Start 14.4.
Yoga every Tuesday 6pm, first time on April 14
Yoga every Tuesday 6pm for the rest of the year
Yoga every Tuesday 6pm in term time
Yoga every Tuesday and every other Friday 6pm
Yoga montags 18 Uhr und freitags 9 Uhr
Im Mai jeden Montag um 8 gießen
Außer sonntags erinnere mich täglich um 8 an den Bus
During the summer remind me every day at 8 to water
Erinnere mich morgen an den Bus nach dem Mittagessen
Remind me tomorrow to call mum after work
Remind me tomorrow to call mum before 5
Remind me to call mum tomorrow late
Remind me early next week to call
Remind me to call mum tomorrow at sundown
Remind me to call mum tomorrow at breakfast
Remind me to call mum in a day and a half
Remind me to call mum in an hour or two
Remind me to call mum the following Tuesday
Remind me to call mum 2 days after Friday
Remind me to call mum on the 3rd of the following month
Remind me to call mum on Friday the 13th
Remind me to call mum on the 100th day of the year
Remind me to call mum on the last Friday of the quarter
Remind me to call mum last thing tomorrow
Remind me to call mum at the top of the hour
Remind me to call mum tomorrow at quarter of eight
Zahnarzt morgen um Viertel nach
Zahnarzt Freitag über acht Tage
Zahnarzt Freitag Ende April
Zahnarzt Freitag im April
Zahnarzt Freitag in der Osterwoche
Zahnarzt Freitag in der zweiten Aprilwoche
Zahnarzt morgen zur Mittagsstunde
Oma anrufen in 2, 3 Tagen
Oma anrufen in ein bis zwei Stunden
Oma anrufen in einer Stunde und dann stündlich
Erinnere mich morgen nach der Tagesschau an Oma
Erinnere mich morgen vor dem Joggen an Oma
Erinnere mich morgen wenn ich aufstehe an Oma
Remind me tomorrow when I get home to call
Remind me tomorrow before I leave to call
Remind me tomorrow after the match to call
"""

SUBJECTS = """
Erinnere mich morgen an 2 Liter Milch | 26.03. 09:00
Erinnere mich um 18 Uhr an den Morgenmantel | 25.03. 18:00
Erinnere mich um 18 Uhr an den Sonntagsbraten | 25.03. 18:00
Erinnere mich morgen an Zimmer 12 | 26.03. 09:00
Erinnere mich morgen um 8 an 10 Eier | 26.03. 08:00
Erinnere mich morgen daran, 6 Eier zu kaufen | 26.03. 09:00
Erinnere mich um 18 Uhr an die Tagesschau | 25.03. 18:00
Erinnere mich um 18 Uhr an die Monatskarte | 25.03. 18:00
Erinnere mich um 18 Uhr an den Wochenplan | 25.03. 18:00
Erinnere mich um 18 Uhr an die Weihnachtsgeschenke | 25.03. 18:00
Erinnere mich um 18 Uhr daran, Jan anzurufen | 25.03. 18:00
Erinnere mich um 18 Uhr an Frau Mai | 25.03. 18:00
Erinnere mich um 18 Uhr an die Steuer 2025 | 25.03. 18:00
Erinnere mich morgen an die Rechnung vom 3. März | 26.03. 09:00
Erinnere mich morgen an die 3-Tage-Karte | 26.03. 09:00
Erinnere mich morgen an Windows 11 | 26.03. 09:00
Erinnere mich morgen an Formel 1 | 26.03. 09:00
Erinnere mich morgen an die B12 Tabletten | 26.03. 09:00
Erinnere mich morgen um 8 an 1/2 Tablette | 26.03. 08:00
Erinnere mich jeden Tag um 8 an 2 Tabletten | 26.03. 08:00 täglich
Erinnere mich jeden Tag um 8 an 20 Minuten Yoga | 26.03. 08:00 täglich
Erinnere mich jeden Tag um 8 daran, nicht zu rauchen | 26.03. 08:00 täglich
Erinnere mich jeden Tag um 8 an Kaffee ohne Zucker | 26.03. 08:00 täglich
Erinnere mich jeden Montag um 8 an den Wochenbericht | 30.03. 08:00 jeden Montag
Erinnere mich jeden Freitag um 8 an den Einkauf fürs Wochenende | 27.03. 08:00 jeden Freitag
Erinnere mich jeden Freitag um 8 daran, die nächste Woche zu planen | 27.03. 08:00 jeden Freitag
Erinnere mich morgen an die Winterreifen | 26.03. 09:00
Erinnere mich morgen an das Abendessen | 26.03. 09:00
Erinnere mich morgen an die Hauptstraße 15 | 26.03. 09:00
Erinnere mich morgen an 2 bis 3 Äpfel | 26.03. 09:00
Erinnere mich morgen an die Uhr | 26.03. 09:00
Erinnere mich morgen an die Gute-Nacht-Geschichte | 26.03. 09:00
Erinnere mich um 18 Uhr daran, dass ich mir Sorgen mache | 25.03. 18:00
Erinnere mich um 18 Uhr daran, die Leiter zu borgen | 25.03. 18:00
Erinnere mich um 18 Uhr daran, den Ofen auf 180 zu stellen | 25.03. 18:00
Erinnere mich morgen daran, die Heizung auf 3 zu stellen | 26.03. 09:00
Erinnere mich morgen daran, den Tisch auf 19 Uhr zu verschieben | 26.03. 09:00
Erinnere mich morgen bitte dringend an den Müll | 26.03. 09:00
Erinnere mich morgen früh kurz an den Müll | 26.03. 08:00
Erinnere mich morgen im Büro an den Schlüssel | 26.03. 09:00
Erinnere mich um 18 Uhr zu Hause an den Schlüssel | 25.03. 18:00
Erinnere mich morgen Milch zu kaufen | 26.03. 09:00
Erinnere mich morgen Oma an der Haltestelle abzuholen | 26.03. 09:00
Erinnere mich morgen um 8 per Nachricht an den Müll | 26.03. 08:00
Erinnere mich morgen auf jeden Fall an den Müll | 26.03. 09:00
Erinnere mich morgen noch einmal an den Müll | 26.03. 09:00
Erinnere mich bitte freundlich morgen an den Müll | 26.03. 09:00
morgen 2 Liter Milch kaufen | 26.03. 09:00
morgen 12 Eier kaufen | 26.03. 09:00
morgen alle Fenster putzen | 26.03. 09:00
um 18 Uhr Mail an Tom | 25.03. 18:00
Freitag Brief an Oma | 27.03. 09:00
Remind me tomorrow to buy 12 eggs | 26.03. 09:00
Remind me tomorrow to buy the Sunday paper | 26.03. 09:00
Remind me tomorrow about the weekly report | 26.03. 09:00
Remind me at 6pm to call April | 25.03. 18:00
Remind me at 6pm to call May | 25.03. 18:00
Remind me tomorrow to get a second opinion | 26.03. 09:00
Remind me tomorrow to buy a day pass | 26.03. 09:00
Remind me tomorrow to buy night cream | 26.03. 09:00
Remind me tomorrow to pick up the evening dress | 26.03. 09:00
Remind me tomorrow to pack lunch | 26.03. 09:00
Remind me tomorrow to call Dawn | 26.03. 09:00
Remind me tomorrow to call Eve | 26.03. 09:00
Remind me tomorrow to buy cod and corn on the cob | 26.03. 09:00
Remind me tomorrow at work to print it | 26.03. 09:00
Remind me tomorrow not to forget the keys | 26.03. 09:00
Remind me tomorrow I need to call | 26.03. 09:00
Remind me every day at 8 to walk for 30 minutes | 26.03. 08:00 täglich
Remind me every day at 8 to go through my mail | 26.03. 08:00 täglich
Remind me every day at 8 to skip rope | 26.03. 08:00 täglich
Remind me tomorrow at 8 to clean flat 4a | 26.03. 08:00
Remind me tomorrow to clean flat 4a | 26.03. 09:00
Remind me tomorrow to order a 7up | 26.03. 09:00
Remind me tomorrow to cancel the 30 day trial | 26.03. 09:00
Remind me tomorrow to send the Q2 report | 26.03. 09:00
"""


@pytest.mark.parametrize(("text", "expected"), table(READ))
def test_an_odd_wording_is_read_whole(text, expected):
    assert shown(read(text)) == expected


@pytest.mark.parametrize("text", ASKED.strip().splitlines())
def test_a_time_that_is_partly_understood_is_not_set(text):
    assert read(text).schedule is None


@pytest.mark.parametrize(("text", "expected"), table(SUBJECTS))
def test_a_subject_that_looks_like_a_time_raises_no_question(text, expected):
    assert shown(read(text)) == expected


def test_the_day_before_a_new_hour_counts_unless_it_is_the_old_one():
    schedule = read("morgen um 8").schedule
    assert shown(complete("", "übermorgen auf 17 Uhr", NOW, DEFAULT)) == "27.03. 17:00"
    assert shown(revise(schedule, "übermorgen auf 17 Uhr", NOW, DEFAULT)) == "27.03. 17:00"
    assert shown(revise(schedule, "Donnerstag auf Freitag", NOW, DEFAULT)) == "27.03. 08:00"
