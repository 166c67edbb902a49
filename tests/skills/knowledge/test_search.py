import pytest

from skills.knowledge.search.index import Index
from skills.knowledge.search.scope import encode_all
from skills.knowledge.search.search import search
from skills.knowledge.search.segments import LONGEST_EXCERPT, sentences_of
from skills.knowledge.sources.formats import read_passages
from skills.knowledge.types import SearchOutcome

PRICES = """Leistung;Preis (€);Dauer
Ölwechsel;89,00;30 Min.
Bremsbeläge vorne;139,00;60 Min.
Bremsbeläge hinten;119,00;75 Min.
Reifenwechsel;39,90;20 Min.
Wäsche;12,00;
"""
PAGE = """# Werkstatt Musterhof

## Öffnungszeiten

- Mo–Fr: 8–18 Uhr
- Sa: 9–13 Uhr

## Kontakt

Sie erreichen uns unter 030 23125 000.

## Wie kann ich bezahlen?

Bar oder mit Karte. Später geht es auch auf Rechnung.

## Extras

- Leihrad: 5 €
- Politur: 49 €
"""


@pytest.fixture(params=["words", "meaning"])
def folder(request, tmp_path):
    encoder = request.getfixturevalue("encoder") if request.param == "meaning" else None
    index = Index(None)

    def ask(*questions, files=()):
        for name, text in {"preise.csv": PRICES, "info.md": PAGE, **dict(files)}.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
            index.put(name, "", read_passages(tmp_path / name, name))
        if encoder:
            index.use(encoder.name)
            texts = index.meanings(index.lacking_vectors())
            index.put_vectors(encoder.name, encode_all(encoder, texts))
        after = ""
        for question in questions:
            finding = search(index.scope(""), encoder, question, after)
            after = finding.question
        return finding

    yield ask
    index.close()


@pytest.mark.parametrize(
    ("questions", "answer"),
    [
        ("Was kostet ein Ölwechsel?", "Ölwechsel: 89,00 €"),
        ("was kostet oelwechsel", "89,00"),
        ("Wie teuer ist ein Olwechsle?", "89,00"),
        ("Was kostet ein Ölwechsel für meinen Golf?", "89,00"),
        ("Was kostet Reifen wechseln?", "39,90"),
        ("Was kosten neue Bremsbeläge vorne?", "139,00"),
        ("Wann habt ihr samstags offen?", "9–13"),
        ("Habt ihr mittwochs auf?", "8–18"),
        ("Wie ist eure Telefonnummer?", "23125"),
        ("Kann ich mit Karte zahlen?", "Bar oder"),
        ("Ölwechsel", "89,00"),
        ("Was kosten Bremsbeläge vorne?|und hinten?", "119,00"),
        ("Was kosten Bremsbeläge vorne?|und ein Ölwechsel?", "89,00"),
        ("Was kosten Bremsbeläge?|hinten", "119,00"),
        ("Was kosten Bremsbeläge vorne?|und hinten?|wie lange dauert das?", "75 Min."),
        ("Was kostet ein Ölwechsel?|Wie ist eure Telefonnummer?", "23125"),
        ("Was kostet ein Ölwechsel?|Was kostet die Wäsche?", "12,00"),
        ("Was kostet ein Ölwechsel?|Wie kann ich bezahlen?", "Bar oder"),
    ],
)
def test_finds_the_answer(folder, questions, answer):
    finding = folder(*questions.split("|"))
    assert (finding.outcome, finding.sure) == (SearchOutcome.FOUND, True)
    assert answer in finding.matches[0].excerpt


@pytest.mark.parametrize(
    "questions",
    [
        "Was kostet eine neue Kupplung?",
        "Was kosten Bremsscheiben vorne?",
        "Was kostet ein Getriebeölwechsel?",
        "Was kostet das?",
        "Wie lange dauert die Wäsche?",
        "Was kostet ein Ölwechsel?|und eine Kupplung?",
        "Was kostet ein Ölwechsel?|und hinten?",
        "Was kostet ein Ölwechsel?|und für ein Motorrad?",
        'name: "x* NEAR(a b) OR -^',
        "",
    ],
)
def test_declines_what_the_folder_lacks(folder, questions):
    assert folder(*questions.split("|")).outcome is SearchOutcome.NOTHING


@pytest.mark.parametrize(
    "text", ["Ölwechsel ist gemacht", "Mach das Licht aus", "Wie spät ist es?", "Kauf eine Karte"]
)
def test_shared_words_do_not_make_it_sure(folder, text):
    assert not folder(text).sure


def test_several_rows_are_labelled_without_their_values(folder):
    finding = folder("Bremsbeläge")
    assert finding.outcome is SearchOutcome.SEVERAL
    assert [match.label for match in finding.matches] == ["Bremsbeläge vorne", "Bremsbeläge hinten"]


def test_a_compound_finds_its_parts(folder):
    finding = folder("Was kostet ein Kerzenwechsel?", files={"b.csv": "Kerzen wechseln;19 €\n"})
    assert "19 €" in finding.matches[0].excerpt


def test_the_next_row_is_a_rival(folder):
    assert "119,00" in folder("Was kosten Bremsbeläge vorne?").rivals[0].text


def test_of_a_list_of_prices_only_the_line_is_shown(folder):
    assert folder("Was kostet eine Politur?").matches[0].excerpt == "- Politur: 49 €"


@pytest.mark.parametrize(
    ("name", "text", "outcome"),
    [
        ("b.csv", "Arbeit;Kosten\nÖlwechsel;79 €\n", SearchOutcome.CONFLICT),
        ("b.csv", "Arbeit;Kosten\nÖlwechsel;89 Euro\n", SearchOutcome.FOUND),
        ("b.csv", "Arbeit;EK\nÖlwechsel;31 €\n", SearchOutcome.FOUND),
        ("b.txt", "Ein Ölwechsel kostet 79 €.", SearchOutcome.CONFLICT),
        ("b.txt", "Ein Ölwechsel kostet 89 Euro.", SearchOutcome.FOUND),
        ("b.txt", "Beim Ölwechsel kostet die Entsorgung 5 €.", SearchOutcome.FOUND),
    ],
)
def test_only_different_values_for_one_item_conflict(folder, name, text, outcome):
    finding = folder("Was kostet ein Ölwechsel?", files={name: text})
    assert finding.outcome is outcome
    assert any("89" in match.excerpt for match in finding.matches)


def test_a_long_paragraph_is_cut_to_its_best_sentences(folder):
    filler = "Der Hof ist groß und wird an jedem Abend gründlich gefegt. " * 12
    text = f"{filler}Der Schlüsseltresor hängt neben dem Tor. {filler}"
    excerpt = folder("Wo hängt der Schlüsseltresor?", files={"b.txt": text}).matches[0].excerpt
    assert "neben dem Tor" in excerpt
    assert len(excerpt) <= LONGEST_EXCERPT


def test_abbreviations_and_ordinals_end_no_sentence():
    assert sentences_of("Ab 3. Mai ca. 5 Tage. Dann zu.") == ["Ab 3. Mai ca. 5 Tage.", "Dann zu."]
