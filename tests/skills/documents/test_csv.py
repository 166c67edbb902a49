import csv
import io

import pytest

from skills.documents.csv import Row, read_rows
from skills.documents.text import DocumentError, decode

TABLE = [
    ("text", "label"),
    ("Weck mich, bitte", "alarm"),
    ('Spiel "Für Elise"; laut', "musik"),
    ("Was kostet\n12,50 €?", "preis"),
]


@pytest.fixture
def read(tmp_path):
    def read(content):
        file = tmp_path / "table.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rows(file)

    return read


def cells(rows):
    return [row.cells for row in rows]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    ("encoding", "line_end", "quoting"),
    [
        ("utf-8", "\n", csv.QUOTE_MINIMAL),
        ("utf-8", "\r", csv.QUOTE_ALL),
        ("utf-8-sig", "\r\n", csv.QUOTE_ALL),
        ("utf-16", "\r\n", csv.QUOTE_MINIMAL),
        ("utf-16-le", "\r\n", csv.QUOTE_MINIMAL),
        ("utf-16-be", "\n", csv.QUOTE_ALL),
        ("utf-32", "\n", csv.QUOTE_MINIMAL),
        ("cp1252", "\r\n", csv.QUOTE_MINIMAL),
    ],
)
def test_every_way_to_save_reads_the_same(read, delimiter, encoding, line_end, quoting):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, lineterminator=line_end, quoting=quoting).writerows(
        TABLE
    )
    assert cells(read(saved.getvalue().encode(encoding))) == TABLE


def test_rows_know_the_line_on_which_they_start(read):
    assert read('sep=|\r\na,b|c\r\n\r\n|\r\n"d\r\ne"|f\r\ng') == [
        Row(2, ("a,b", "c")),
        Row(5, ("d\ne", "f")),
        Row(7, ("g",)),
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["Kaiser", "Müller", "Özdemir"],
        ["Kaiser, Anna", "Müller", "Özdemir, Can"],
        ["Name", "Kaiser, Anna", "Müller, Bernd"],
        ["Kaiser", "Müller;Söhne", "Özdemir", "Blau,Grün"],
        ['Gasthof "Zur Post"', "O'Neill"],
    ],
)
def test_a_list_of_names_stays_one_column(read, names):
    assert cells(read("\n".join(names))) == [(name,) for name in names]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", []),
        ('"Kaiser, Anna"\n"Müller, Bernd"', [("Kaiser, Anna",), ("Müller, Bernd",)]),
        ("Kaiser;\nMüller\xa0GmbH ;", [("Kaiser",), ("Müller GmbH",)]),
        ('text, label\n"Ja, gern", ja', [("text", "label"), ("Ja, gern", "ja")]),
        ("Kaiser;12,50\nMüller;3,20", [("Kaiser", "12,50"), ("Müller", "3,20")]),
        ("Name;Ort\nKaiser\nMüller;", [("Name", "Ort"), ("Kaiser",), ("Müller", "")]),
        (
            "Kunden, 2027\nName;Ort\nKaiser;Ulm",
            [("Kunden, 2027",), ("Name", "Ort"), ("Kaiser", "Ulm")],
        ),
    ],
)
def test_the_plain_reading_wins(read, content, expected):
    assert cells(read(content)) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "Leistung;Preis\r\nWissen;124,50 €\r\nÖlwechsel;89,50 €\r\n",
        "# Öffnung\n\n| a | b |\n|---|---|\n| 5€ | ½ m² |\n",
        "Gültig\r\n",
        "Leistung;Dauer\nÖl;\x1b[32m30 min\x1b[0m\n",
    ],
)
def test_a_short_file_is_not_taken_for_another_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_lines_added_in_another_encoding_spoil_no_others():
    assert decode("Müller\n".encode() + "Özdemir".encode("cp1252")) == "Müller\nÖzdemir"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04\x14\x00", "is a workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "is a workbook"),
        (b"a,b\nc,\x00\x01", "line 2: binary data"),
        (b"a,b\nc,\x81", "line 2: binary data or an unknown encoding"),
        ("a,b".encode("utf-16")[:-1], "is cut off"),
        ('a,b\n"c,d\ne,f', "line 2: a quote is not closed"),
        ('a,b\n"c,d\n"e",f', "line 2: a quote is not closed"),
        pytest.param('a,b\n"' + "c,d\n" * 50_000, "line 2: an open quote", id="long open quote"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(read, content, cause):
    with pytest.raises(DocumentError, match=rf"table\.csv: {cause}"):
        read(content)


def test_a_wrong_path_is_named(tmp_path):
    with pytest.raises(DocumentError, match=r"missing\.csv: cannot be read"):
        read_rows(tmp_path / "missing.csv")
    with pytest.raises(DocumentError, match="is a folder"):
        read_rows(tmp_path)


def test_the_size_limit_is_stated(read, monkeypatch):
    monkeypatch.setattr("skills.documents.text.MAX_MEGABYTES", 1)
    with pytest.raises(DocumentError, match="limit of 1 MB"):
        read("a\n" * 500_001)


@pytest.mark.parametrize("padding", ["", " "])
def test_no_file_is_taken_for_utf_16_without_a_sign_of_it(padding):
    assert decode(f"Müller{padding}\n\n".encode("cp1252")) == f"Müller{padding}\n\n"
    mixed = f"Álvarez ”{padding}\n".encode() + "Köln".encode("cp1252")
    assert decode(mixed) == f"Álvarez ”{padding}\nKöln"
    with pytest.raises(DocumentError, match="line 1: binary data or an unknown encoding"):
        decode(f"Müller{padding}\n".encode("cp850"))
