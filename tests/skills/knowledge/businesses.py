"""Invented businesses' files, as their owners might make them."""

FILES = {
    "flat": {
        "preise.csv": """Ferienwohnung Musterblick;;;;
Saison;von;bis;Preis pro Nacht;Endreinigung
Nebensaison;07.01.;30.04.;65 €;50 €
Zwischensaison;01.05.;14.06.;80 €;50 €
Hauptsaison;15.06.;31.08.;110 €;50 €
Herbst;01.09.;19.12.;70 €;50 €
Jahreswechsel;20.12.;06.01.;125 €;50 €
""",
        "storno.csv": """Stornierung;
Zeitpunkt;Anteil am Mietpreis
bis 30 Tage vor Anreise;kostenlos
bis 14 Tage vor Anreise;50 %
danach;90 %
""",
    },
    "rooms": {
        "zimmer.csv": """Pension Beispiel, Preise in €;;
Zimmer;Sommer;Winter
;Mai-September;Oktober-April
Einzelzimmer;59,00;49,00
Doppelzimmer;89,00;75,00
""",
        "haus.md": """# Gartenhaus

- April bis Juni: 40 € pro Nacht
- Juli bis September: 55 € pro Nacht

# Absagen

Bis 7 Tage vorher ist das Absagen kostenlos.
Bis 2 Tage vorher berechnen wir 50 %.
Danach berechnen wir 80 %.
""",
    },
    "hair": {
        "salon.csv": """Salon Musterlocke;Salon Musterlocke;Salon Musterlocke;Salon Musterlocke
;Haarlänge;Haarlänge;Haarlänge
Damen;kurz;mittel;lang
Waschen, Schneiden, Föhnen;38 €;44 €;52 €
Färben;45 €;55 €;ab 68 €
Dauerwelle;60 €;75 €;-
Trockenschnitt;24 €;27 €;31 €
;;;
Herren;kurz;mittel;lang
Trockenschnitt;18 €;21 €;25 €
""",
    },
    "club": {
        "beitraege.csv": """Beitragsordnung des SV Beispiel;;
Gruppe;Aufnahmegebühr;Jahresbeitrag
Kinder bis 6 Jahre;5 €;36 €
Kinder ab 7 Jahre;5 €;60 €
Erwachsene;20 €;120 €
Familien;30 €;210 €
Ehrenmitglieder;10 €;
""",
    },
    "rules": {
        "beitrag.md": """# Beitragsordnung

## Wer zahlt

Jedes Mitglied zahlt einen Mitgliedsbeitrag. Fördermitglieder haben kein Stimmrecht.

## Beitragshöhe

Der Jahresbeitrag wird

* für Aktive auf **48,00 €** und
* für Fördermitglieder auf **90,00 €**

festgelegt.

## Sonstiges

Vereinsheim

Für den Schlüssel wird eine Kaution erhoben.
""",
        "zeiten.md": """# Anmeldung unter: 01234 - 567890

|Tag|Zeit|
|---|---|
|Mo.|08:00 - 12:00 Uhr|
|Do.|14:00 - 18:00 Uhr|
""",
    },
    "farm": {
        "hof.csv": """,,Hofladen Beispiel,,,,,
,,Fr 3.April 26,,,Bestell-,,
,Waren,,je,Preis,menge,Summe:,
,gruppe,Bezeichnung,,Euro,,"0,00 €",Notiz
,,,,,,,
2,1,Wirsing,kg,"3,10",,"0,00 €",
2,1,Fenchel,kg,"4,40",,"0,00 €",
2,2,Dill,Bd,"1,90",,"0,00 €",
2,2,Kerbel,Bd,,,"0,00 €",
""",
    },
    "kiosk": {
        "preisliste.csv": "Brezel;1,20\nWaffel;2,50\nLimo;2,00\nKaffee;1,80\n",
        "karte.csv": "Gericht;Preis\nKäsekuchen;3,50 €\nMilchreis;4,20 €\n",
        "saft.csv": "Getränk;0,2 l;0,4 l\nApfelsaft;2,40;3,90\nSchorle;2,10;3,40\n",
        "wein.csv": "Wein;Menge;Preis\nRiesling;0,2 l;4,50 €\nRiesling;0,75 l;16,00 €\n",
        "tisch.csv": """Mittagstisch;;
Tag;Gericht;Preis
Dienstag;Linsensuppe;6,50 €
Mittwoch;Gulasch;8,90 €
Donnerstag;Spätzle;7,40 €
""",
        "zeiten.csv": "Mo;Di;Mi;Do\n9-12 Uhr;9-12 Uhr;10-14 Uhr;11-15 Uhr\n",
    },
    "rental": {
        "verleih.csv": """Gerät;Mietpreis;;;Kaution
;1 Tag;3 Tage;1 Woche;
Rüttelplatte;35 €;90 €;160 €;150 €
Bohrhammer;18 €;45 €;80 €;50 €
Minibagger;;;;500 €
""",
        "rad.csv": "Rad;Mo-Fr;Sa/So;Pfand\nTandem;20 €;28 €;100 €\nLastenrad;25 €;33 €;200 €\n",
    },
    "cafe": {
        "zeiten.csv": """Öffnungszeiten;
Dienstag;Ruhetag
Mi, Do;9:00-17:00
Fr-Mo;10:00-22:00
Feiertage;13:00-18:00
;
Ausnahmen;
Do 24.12.;9:00-12:00
Sa 28.03.2026;geschlossen
""",
        "kurse.csv": "Kurs;Datum;Zeit\nLatte Art;26.03.2026;18:00-20:00\n",
        "info.md": "# Betriebsferien\n\nVom 3. bis 16. August machen wir Pause.\n",
    },
    "studio": {
        "kurse.csv": "Kurs;Tag;Uhrzeit;Gebühr\nYoga;Mittwoch;18:00-19:00;12 €\n",
        "extra.csv": "Leistung;Preis\nAnfahrt;0,50 € pro km\nBeratung;auf Anfrage\n",
        "fragen.csv": "Frage;Antwort\nGibt es Duschen?;Ja, zwei.\n",
    },
    "kennel": {
        "kurse.csv": """Kurs;Wochentag;Uhrzeit;Gebühr
Agility;Donnerstag;17:30;95 €
Einzeltraining;nach Vereinbarung;;65 €
""",
        "salon.csv": """Leistung;Preis
Krallen schneiden;10 €
Trimmen;60 €
Welpen-Bad;20 €
Intensiv-Fellpflege;70 €
""",
        "info.md": """# Check-in

Der Check-in ist ab 14 Uhr möglich.

# Ende des Aufenthalts

Bitte holen Sie Ihren Hund bis 11 Uhr ab.

# Buchung

Reservierungen nehmen wir telefonisch entgegen.
""",
    },
    "pool": {
        "bad.md": """# Öffnungszeiten

## Sommer (1. Mai bis 30. September)

- Montag bis Freitag: 7:00–21:00 Uhr
- Samstag: 9:00–20:00 Uhr

## Winter (1. Oktober bis 30. April)

- Montag bis Freitag: 14:00–19:00 Uhr
- Samstag: 10:00–16:00 Uhr
""",
    },
}
