import pytest

from skills.documents.text import DocumentError
from skills.knowledge.sources.formats import MAX_MEGABYTES, read_passages

OIL = "Leistung: Ölwechsel; Preis: 89,00 €"
WASH = "Leistung: Wäsche; Preis: ab 12,50 €"


@pytest.fixture
def read(tmp_path):
    def read(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_passages(tmp_path / name, name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        'Leistung,Preis\nÖlwechsel,"89,00 €"\nWäsche,"ab 12,50 €"\n',
        "Preisliste;\r\n;\r\nLeistung;Preis (€)\r\nÖlwechsel;89,00\r\n;\r\nWäsche;ab 12,50\r\n",
        "Stand:;01.03.2031\nLeistung;Preis in €\nÖlwechsel;89,00\nWäsche;ab 12,50 €\n",
        ";Leistung;Preis\n;Motor;\n;Ölwechsel;89,00 €\n;Leistung;Preis\n;Wäsche;ab 12,50 €\n",
    ],
)
def test_excel_gives_the_rows_of_a_clean_file(read, text):
    assert [row.text for row in read("a.csv", text, "cp1252")] == [OIL, WASH]


def test_a_row_has_its_line_title_and_section(read):
    rows = read("a.csv", "Preise;\nLeistung;Preis\nMotor;\nÖlwechsel;89 €\nPflege;\nWäsche;9 €\n")
    assert [(row.line, row.title) for row in rows] == [
        (4, "Preise › Motor"),
        (6, "Preise › Pflege"),
    ]


def test_an_item_without_a_price_is_no_section(read):
    rows = read("a.csv", "Leistung;Preis\nWäsche;9 €\nKupplung;\nÖlwechsel;89,00 €\n")
    assert (rows[-1].text, rows[-1].title) == (OIL, "")


def test_a_table_without_a_header_loses_no_row(read):
    assert [row.text for row in read("a.csv", "Öl;89 €\nWachs;9 €\n")] == ["Öl; 89 €", "Wachs; 9 €"]


def test_markdown_gives_paragraphs_lists_and_rows(read):
    passages = read(
        "a.md",
        "---\ntitle: x\n---\n# Hof\n\n**Darf ich warten?**\n\nJa, ~~nie~~ *gern*. <!-- geheim -->"
        "\n\n## Preise\n\n- eins\n- zwei\n\n"
        "| Leistung | Preis (€) |\n|-|-|\n| Ölwechsel | 89,00 |\n",
    )
    assert [(one.line, one.title, one.text) for one in passages] == [
        (8, "Hof › Darf ich warten?", "Ja, gern."),
        (12, "Hof › Preise", "- eins\n- zwei"),
        (17, "Hof › Preise", OIL),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'Leistung;Preis\n"Öl;89\nWachs;9\n', "a.csv: line 2: a quote"),
        ("a.csv", "Leistung,Preis\nWachs,9\nÖl,89,50\n", "a.csv: line 3: 3 cells"),
        ("a.txt", "gut\n\x01", "a.txt: line 2: binary"),
        ("a.pdf", "%PDF", "a.pdf: is damaged"),
        ("a.pptx", "PK", "a.pptx: is not read"),
        pytest.param("a.md", "x" * (MAX_MEGABYTES * 10**6 + 1), "a.md: is larger", id="oversized"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(read, name, text, message):
    with pytest.raises(DocumentError, match=f"^{message}"):
        read(name, text)
