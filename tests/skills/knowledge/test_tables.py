from datetime import date

import pytest

from skills.knowledge import oracle
from skills.knowledge.search.index import Index
from skills.knowledge.search.search import search
from skills.knowledge.sources.formats import read_passages
from skills.knowledge.types import Judgement, SearchOutcome
from tests.skills.knowledge.businesses import FILES

WEDNESDAY = date(2026, 3, 25)


@pytest.fixture
def ask(tmp_path):
    index = Index(None)

    def ask(business, questions):
        for name, text in FILES[business].items():
            (tmp_path / name).write_text(text, encoding="utf-8")
            index.put(name, "", read_passages(tmp_path / name, name))
        after = ""
        for question in questions.split("|"):
            finding = search(index.scope(""), None, question, after, WEDNESDAY)
            after = finding.question
        return finding

    yield ask
    index.close()


@pytest.mark.parametrize(
    ("business", "question", "wanted", "unwanted"),
    [
        ("flat", "Was kostet die Ferienwohnung im Juli?", "Musterblick|Nacht: 110 €", "80 €"),
        ("flat", "Was kostet die Ferienwohnung im Juni?", "80 €|110 €", "65 €"),
        ("flat", "Was kostet die Ferienwohnung an Silvester?", "125 €", "70 €"),
        ("flat", "Was kostet die Ferienwohnung am 3. Januar?", "125 €", "65 €"),
        ("flat", "Was kostet die Wohnung vom 3. bis 10. Mai für 2 Personen?", "80 €", "110 €"),
        ("flat", "Was kostet eine Nacht im Juli?", "110 €", "80 €"),
        ("flat", "Was kostet es im Juli?", "110 €", "80 €"),
        ("flat", "Was kostet die Ferienwohnung im Juli?|und im Oktober?", "70 €", "110 €"),
        ("flat", "Was kostet die Ferienwohnung?", "65 €|80 €|110 €|70 €|125 €", "90 %"),
        ("flat", "Was kostet die Endreinigung?", "Endreinigung: 50 €", "110 €"),
        ("flat", "Was kostet die Stornierung 14 Tage vorher?", "kostenlos|50 %|90 %", "€"),
        ("flat", "Wie hoch sind die Stornogebühren?", "kostenlos|50 %|90 %", "€"),
        ("rooms", "Was kostet ein Doppelzimmer im Juli?", "89,00 €", "75,00"),
        ("rooms", "Was kostet ein Doppelzimmer morgen?", "75,00 €", "89,00"),
        ("rooms", "Was kostet ein Einzelzimmer im Winter?", "49,00 €", "59,00"),
        ("rooms", "Was kostet das Gartenhaus im August?", "55 €", "40 €"),
        ("rooms", "Was kostet das Absagen?", "kostenlos|50 %|80 %", "€"),
        ("hair", "Was kostet Färben bei langen Haaren?", "lang: ab 68 €", "45 €|55 €"),
        ("hair", "Was kostet Schneiden für kurze Haare?", "kurz: 38 €", "44 €"),
        ("hair", "Kurze Frage, was kostet Färben?", "45 €|55 €|68 €", "38 €"),
        ("hair", "Was kostet Färben?", "kurz: 45 €|mittel: 55 €|lang: ab 68 €", "38 €"),
        ("hair", "Was kostet ein Trockenschnitt für Herren?", "Herren|18 €", "24 €"),
        (
            "club",
            "Wie hoch ist der Beitrag für Erwachsene?",
            "Erwachsene, Jahresbeitrag: 120",
            "60",
        ),
        ("club", "Was zahlen Kinder?", "36 €|60 €", "120"),
        ("club", "Was kostet es für ein Kind mit 6 Jahren?", "36 €|60 €", "120"),
        ("club", "Wie hoch ist der Mitgliedsbeitrag?", "36 €|120 €|210 €", "Ehren"),
        ("club", "Wie hoch ist der Beitrag?", "36 €|120 €|210 €", "Ehren"),
        ("club", "Wie hoch ist die Aufnahmegebühr für Familien?", "gebühr: 30 €", "210"),
        ("rules", "Wie hoch ist der Mitgliedsbeitrag?", "48,00 €|90,00 €", "Stimmrecht"),
        ("rules", "Wie lautet eure Telefonnummer?", "01234 - 567890", "Uhr"),
        ("farm", "Was kostet Wirsing?", "Wirsing: 3,10 Euro / kg", "0,00|2"),
        ("farm", "Was kostet ein Kilo Wirsing?", "3,10", "0,00"),
        ("farm", "Was kosten 2 Bund Dill?", "1,90 Euro / Bd", "0,00"),
        ("kiosk", "Was kostet eine Waffel?", "Waffel: 2,50", "1,20"),
        ("kiosk", "Was kostet eine Brezel?", "Brezel: 1,20", "2,50"),
        ("kiosk", "Was kostet ein Apfelsaft 0,4?", "0,4 l: 3,90", "2,40"),
        ("kiosk", "Was kostet der Riesling?", "0,2 l|4,50 €|0,75 l|16,00 €", "2,40"),
        ("kiosk", "Was gibt es morgen zum Mittagstisch?", "Spätzle|7,40 €", "Gulasch"),
        ("kiosk", "Habt ihr heute offen?", "Mi: 10-14 Uhr", "9-12"),
        ("rental", "Was kostet die Rüttelplatte für 3 Tage?", "3 Tage: 90 €|Kaution: 150", "35 €"),
        ("rental", "Was kostet ein Bohrhammer für eine Woche?", "Woche: 80 €", "18 €"),
        ("rental", "Wie hoch ist die Kaution für den Minibagger?", "Kaution: 500 €", "150"),
        ("rental", "Was kostet das Tandem morgen?", "Mo-Fr: 20 €", "28 €"),
        ("rental", "Was kostet das Tandem am Sonntag?", "Sa/So: 28 €", "20 €"),
        ("cafe", "Habt ihr heute offen?", "9:00-17:00", "12:00"),
        ("cafe", "Habt ihr jetzt auf?", "9:00-17:00", "12:00"),
        ("cafe", "Habt ihr morgen auf?", "9:00-17:00", "12:00|18:00"),
        ("cafe", "Habt ihr übermorgen offen?|und morgen?", "9:00-17:00", "22:00"),
        ("cafe", "Habt ihr sonntags offen?", "Fr-Mo: 10:00-22:00", "17:00"),
        ("cafe", "Habt ihr samstags offen?", "10:00-22:00", "geschlossen"),
        ("cafe", "Habt ihr diesen Samstag offen?", "geschlossen", "22:00"),
        ("cafe", "Habt ihr dienstags offen?", "Dienstag: Ruhetag", ":00"),
        ("cafe", "Habt ihr Heiligabend auf?", "9:00-12:00", "17:00"),
        ("cafe", "Habt ihr am 1. Mai offen?", "13:00-18:00", "22:00"),
        ("cafe", "Habt ihr am 5.8. geöffnet?", "Betriebsferien|16. August", "17:00"),
        ("cafe", "Wie sind die Öffnungszeiten?", "Ruhetag|17:00|22:00", "24.12."),
        ("studio", "Wann ist Yoga?", "Yoga: Mittwoch, 18:00-19:00", "Anfahrt"),
        ("studio", "Was kostet die Anfahrt?", "Anfahrt: 0,50 € pro km", "12"),
        ("studio", "Was kostet die Beratung?", "Beratung: auf Anfrage", "€"),
        ("studio", "Gibt es Duschen?", "Duschen? Ja, zwei.", ":"),
        ("kennel", "Wann ist Agility?", "Agility: Donnerstag, 17:30", "65 €"),
        ("kennel", "An welchem Tag findet Agility statt?", "Agility: Donnerstag", "65 €"),
        ("kennel", "Was kostet Trimmen für meinen Terrier?", "60 €", "10 €"),
        ("kennel", "Wann ist Checkin?", "14 Uhr", "11 Uhr"),
        ("kennel", "Wann ist die Anreise?", "14 Uhr", "11 Uhr"),
        ("kennel", "Bis wann muss ich den Hund abholen?", "11 Uhr", "14 Uhr"),
        ("kennel", "Wie kann ich buchen?", "telefonisch", "65 €"),
        ("pool", "Habt ihr heute offen?", "14:00–19:00", "21:00|16:00"),
        ("pool", "Habt ihr am 4. Juli offen?", "9:00–20:00", "16:00"),
    ],
)
def test_answers_with_the_value_that_was_asked_for(ask, business, question, wanted, unwanted):
    finding = ask(business, question)
    assert finding.outcome is SearchOutcome.FOUND
    answer = finding.matches[0].excerpt
    assert all(part in answer for part in wanted.split("|")), answer
    assert not any(part in answer for part in unwanted.split("|")), answer


@pytest.mark.parametrize(
    ("business", "question"),
    [
        ("kiosk", "Wie teuer ist die Milch?"),
        ("farm", "Was kostet Kerbel?"),
        ("farm", "Was kostet ein Kilo Spargel?"),
        ("rental", "Was kostet der Minibagger?"),
        ("club", "Was zahlen Ehrenmitglieder?"),
        ("hair", "Was kostet eine Dauerwelle für lange Haare?"),
        ("rooms", "Was kostet das Gartenhaus im Januar?"),
        ("rules", "Wie hoch ist die Kaution?"),
        ("rules", "Habt ihr ein Vereinsheim?"),
        ("studio", "Habt ihr heute offen?"),
        ("cafe", "Was habe ich morgen?"),
        ("kennel", "Wann ist Check-out?"),
        ("kennel", "Wann ist Trimmen?"),
        ("kennel", "Was kostet ein Intensiv-Bad?"),
        ("kennel", "Was kostet Krallen schneiden bei Katzen?"),
    ],
)
def test_gives_no_other_value_for_a_missing_one(ask, business, question):
    assert not ask(business, question).matches


def test_one_name_under_two_headers_is_two_items(ask):
    labels = [match.label for match in ask("hair", "Was kostet ein Trockenschnitt?").matches]
    assert [("Damen" in label, "Herren" in label) for label in labels] == [(1, 0), (0, 1)]


@pytest.mark.parametrize(
    ("draft", "judgement"),
    [("Wirsing kostet 3,10 € pro kg.", Judgement.CORRECT), ("Er kostet 0,00 €.", Judgement.WRONG)],
)
def test_the_oracle_reads_the_cells_under_a_joined_header(ask, draft, judgement):
    finding = ask("farm", "Was kostet Wirsing?")
    verdict = oracle.check(draft, finding.question, [finding.matches[0].passage], finding.rivals)
    assert verdict.judgement is judgement
