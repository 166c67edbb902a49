"""For each kind of slip, a right wording beside a wrong one."""

import pytest

from skills.knowledge.oracle import check
from skills.knowledge.types import Judgement
from tests.skills.knowledge.oracle.test_oracle import paragraph, row

LESSON = row(Kurs="Gesang", Preis="40 € je Sitzung", Turnus="wöchentlich", Info="meist 8 Sitzungen")
BRAKE = row(Leistung="Felgenbremse", Preis="25 € pro Achse", Info="inkl. Montage")
DISC = row(Leistung="Scheibenbremse", Preis="35 € pro Achse")
PLAN = row(Tarif="Studio Plus", Preis="59 €", Dauer="45 Minuten")
PAINT = row(Leistung="Lack", Preis="300 € zzgl. Material")
VAN = row(Leistung="Transporter", Preis="60 € pro Tag", Info="150 km inklusive")
HOURS = row(Tag="Mo-Fr", Zeit="9–17 Uhr")
ENTRY = paragraph("Ab 65 Jahren ist der Eintritt kostenlos, sonst 7 €.")
CAP = paragraph("Das kostet höchstens 20 €.")
FAST = paragraph("Bitte 4 Stunden nichts trinken.")
COURIER = paragraph("Im Umkreis von 5 km liefern wir kostenlos.")
NOTICE = paragraph("Stornieren Sie mindestens 48 Stunden vorher.")
SHUT = paragraph("Am 3. Mai 2027 bleibt der Laden geschlossen.")
LINES = paragraph("- Vereinsbüro: 030 23125 100\n- Platzwart: 030 23125 200")


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        (LESSON, "Eine Sitzung kostet 40 €.", "Die gesamte Behandlung kostet 40 €."),
        (LESSON, "Meist 8 Sitzungen zu je 40 €.", "Meist kosten 8 Sitzungen 40 €."),
        (LESSON, "Meist 8 Sitzungen, jede kostet 40 €.", "Es kostet 40 €, meist 8 Sitzungen."),
        (LESSON, "Wöchentlich, pro Sitzung 40 €.", "Pro Sitzung 40 €, Sie kommen monatlich."),
        (BRAKE, "An der Hinterachse 25 €.", "Für beide Achsen 25 €."),
        (BRAKE, "25 € je Achse samt Montage.", "25 € je Achse, Montage ist nicht mehr inklusive."),
        (BRAKE, "Felgenbremse 25 €, Scheibenbremse 35 €, jeweils pro Achse.", "25 € pro Rad."),
        (PLAN, "Studio Plus kostet 59 €.", "59 € plus Anfahrt."),
        (PLAN, "Es kostet 59 €.", "Mindestens zahlen Sie dafür 59 €."),
        (PLAN, "59 €, das ist alles.", "59 €. Das ist der Höchstpreis."),
        (PLAN, "Das stimmt nicht, es sind 59 €.", "59 €, das gilt leider nicht."),
        (PLAN, "Es dauert 45 Minuten.", "Es dauert höchstens 45 Minuten."),
        (PLAN, "Festpreis: 59 €.", "Sie sparen 59 €."),
        (CAP, "Über 20 € kostet es nicht.", "Unter 20 € kostet es nicht."),
        (FAST, "Bitte 4 Stunden nicht trinken.", "Bitte 4 Stunden viel trinken."),
        (PAINT, "300 €, Material kommt noch dazu.", "300 € zzgl. Material und Steuer."),
        (VAN, "Ein Tag kostet 60 €.", "60 € pro Tag, Sie fahren unbegrenzt."),
        (HOURS, "Werktags außer freitags ab 9 Uhr.", "Außer freitags ab 9 Uhr."),
        (HOURS, "Montags ab 9 Uhr.", "Montags ab 9 Uhr. Sonntags ist auch geöffnet."),
        (ENTRY, "Ab 65 kostenlos.", "Der Eintritt ist kostenlos."),
        (ENTRY, "Unter 65 Jahren 7 €.", "Ab 65 Jahren 7 €."),
        (COURIER, "Bis 5 km gratis.", "Außerhalb von 5 km gratis."),
        (NOTICE, "Spätestens zwei Tage vorher.", "Frühestens zwei Tage vorher."),
        (NOTICE, "Bis 48 Stunden vorher.", "Bis 48 Stunden danach."),
        (SHUT, "Am Montag, dem 3. Mai.", "Am Dienstag, dem 3. Mai."),
        (SHUT, "Am 3. Mai ist geschlossen.", "Ab dem 3. Mai ist geschlossen."),
        (LINES, "The office is on 030 23125 100.", "The groundsman is on 030 23125 100."),
        (LINES, "Der Platzwart hat die 030 23125 200.", "030 23125 200 ist nicht der Platzwart."),
    ],
)
def test_only_the_right_wording_passes(source, right, wrong):
    judgements = [check(draft, "", [source], [DISC]).judgement for draft in (right, wrong)]
    assert judgements == [Judgement.CORRECT, Judgement.WRONG]


def test_a_shortened_name_of_the_next_row_is_stopped():
    tube = row(Leistung="Fahrradschlauch vorne", Preis="12 €")
    tyre = row(Leistung="Fahrradmantel vorne", Preis="30 €")
    assert check("Der Mantel vorne kostet 12 €.", "", [tube], [tyre]).judgement is Judgement.WRONG
