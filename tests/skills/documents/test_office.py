"""LibreOffice 7.4 saved the files in `files/`, except that ReportLab made bad.pdf and karte.pdf.

The locked ones have the password "muster"; msoffcrypto-tool locked the .xlsx file.
"""

import io
import subprocess
import sys
from datetime import date, time, timedelta
from functools import cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook
from PIL import Image

from skills.documents.office import office_blocks, read_blocks
from skills.documents.text import DocumentError
from skills.knowledge.folder import Folder
from skills.knowledge.sources.documents import document_passages
from skills.language.locale import load_locale
from skills.workflows.replies import answer

FILES = Path(__file__).parent / "files"
WORKBOOKS = ["verleih.xlsx", "verleih.xls", "verleih.ods"]
DOCUMENTS = ["mappe.docx", "mappe.pdf"]


@cache
def read(name, language="de"):
    path = FILES / name
    return document_passages(read_blocks(path.read_bytes(), path.suffix, language), name)


def values(passage):
    return [value for _, value in passage.cells if value]


def cells_of(book):
    book.save(data := io.BytesIO())
    _, table = read_blocks(data.getvalue(), ".xlsx", "de")
    return [row.cells for row in table.rows]


@pytest.mark.parametrize("name", WORKBOOKS)
def test_a_workbook_gives_what_its_owner_sees(name):
    assert [(one.location.sheet, one.location.line, values(one)) for one in read(name)] == [
        ("Räder", 4, ["Tourenrad", "klein", "12,50 €", "10,0%"]),
        ("Räder", 5, ["Tourenrad", "groß", "14,50 €", "12,5%"]),
        ("Räder", 7, ["Lastenrad", "groß", "1.234,50 €", "5,0%"]),
        ("Kurse", 2, ["Flickkurs", "01.03.2031", "09:30 Uhr"]),
        ("Kurse", 3, ["Fahrkurs", "14.07.2031", "17:00 Uhr", "20,00 €"]),
    ]
    assert read(name)[0].title == "Räder › Verleih Musterhof"


def test_the_language_decides_the_separators():
    assert "1,234.50 €" in values(read("verleih.xlsx", "en")[2])


def test_excels_own_formats_follow_the_language():
    book = Workbook()
    book.active.append([date(2031, 3, 1), time(9, 5), timedelta(hours=26), 0.1 + 0.2, True])
    book.active["A1"].number_format, book.active["B1"].number_format = "mm-dd-yy", "h:mm"
    assert cells_of(book) == [("01.03.2031", "09:05", "26:00:00", "0,3", "ja")]


def test_a_wide_header_or_price_holds_for_each_column_but_a_title_is_said_once():
    book = Workbook()
    for row in (["Preise"], ["Haus", "Sommer"], ["", "Tag", "Woche"], ["Hütte", "gratis"]):
        book.active.append(row)
    for area in ("A1:C1", "A2:A3", "B2:C2", "B4:C4"):
        book.active.merge_cells(area)
    assert cells_of(book) == [
        ("Preise", "", ""),
        ("Haus", "Sommer", "Sommer"),
        ("Haus", "Tag", "Woche"),
        ("Hütte", "gratis", "gratis"),
    ]


@pytest.mark.parametrize("name", WORKBOOKS + DOCUMENTS)
def test_nothing_hidden_is_served_and_each_passage_has_its_own_line(name):
    assert "Geheim" not in repr(read(name))
    assert len({one.line for one in read(name)}) == len(read(name))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_gives_its_paragraphs_without_page_headers_and_footers(name):
    prose = [one for one in read(name) if not one.cells]
    assert [(one.title.rpartition(" › ")[2], one.text[:17], one.text[-12:]) for one in prose] == [
        ("Hunde", "Hunde sind in all", "€ pro Nacht."),
        ("Hunde", "- Leine im Garten", "er Rezeption"),
        ("Bedingungen", "Eine Stornierung ", " Aufenthalt."),  # These two stand side by side.
        ("Bedingungen", "Das Rauchen ist i", "such bereit."),
        ("Bedingungen", "Gute Reise!", "Gute Reise!"),
    ]


@pytest.mark.parametrize("name", DOCUMENTS)
def test_ruled_and_unruled_tables_give_rows_across_pages(name):
    rows = [one for one in read(name) if one.cells]
    room = "Doppelzimmer mit Balkon und Blick auf den See"
    assert list(map(values, rows)) == [
        ["Apfelschorle", "0,5 l", "3,10 €"],
        ["Malzbier", "0,33 l", "2,90 €"],
        ["Kakao", "0,2 l", "2,40 €"],
        ["Tee", "0,3 l", "12,20 €"],
        ["Sauna", "8,00 €"],
        ["Bademantel", "4,00 €"],
        [room, "Süden", "95,00 €"],
        [room, "Norden", "85,00 €"],
        *([f"Kammer {n}", "Hof", f"{40 + n},00 €"] for n in range(1, 31)),
        ["Rührei mit Schnittlauch und geröstetem Brot", "2 Eier", "4,50 €"],
        *([f"Müsli {n}", "Schale", f"{n},50 €"] for n in range(1, 41)),
    ]
    assert {row.cells[-1][0] for row in rows if len(row.cells) == 3} == {"Preis"}
    assert rows[2].title.endswith("Getränke › Warmes")


@pytest.mark.parametrize(
    ("name", "question", "source"),
    [
        ("verleih.xlsx", "Was kostet der Fahrkurs?", "Blatt „Kurse“, Zeile 3"),
        ("mappe.pdf", "Was kostet Rührei?", "Seite 2"),
        ("mappe.docx", "Was kostet Malzbier?", "Abschnitt „Getränke“"),
    ],
)
async def test_the_answer_names_the_place(tmp_path, name, question, source):
    (tmp_path / name).write_bytes((FILES / name).read_bytes())
    async with Folder(tmp_path, tmp_path / ".index") as folder:
        finding = await folder.look_up(question)
    assert answer(finding, "", load_locale("de")).plain.endswith(f"Quelle: {name}, {source}")


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods", ".pdf"])
def test_a_locked_file_is_reported(suffix):
    with pytest.raises(DocumentError, match="locked with a password"):
        read(f"locked{suffix}")


@pytest.mark.parametrize("name", WORKBOOKS + DOCUMENTS)
@pytest.mark.parametrize("length", [0, 3000])
def test_a_cut_off_file_is_reported(name, length):
    with pytest.raises(DocumentError, match="is damaged"):
        read_blocks((FILES / name).read_bytes()[:length], Path(name).suffix, "de")


def test_a_scan_is_reported():
    Image.new("L", (20, 20)).save(data := io.BytesIO(), "PDF")
    with pytest.raises(DocumentError, match="has no text"):
        read_blocks(data.getvalue(), ".pdf", "de")


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("skills.documents.office.MAX_UNPACKED_MEGABYTES", 1)
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 1_000_001)
    with pytest.raises(DocumentError, match="unpacks to over 1 MB"):
        read_blocks(data.getvalue(), ".docx", "de")


def test_a_reader_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr("skills.documents.office.MAX_SECONDS", 0)
    with pytest.raises(DocumentError, match="takes over 0 seconds"):
        office_blocks(FILES / "mappe.pdf", "de")


def test_the_bot_starts_without_the_readers_libraries():
    code = "import sys, skills.knowledge.folder; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"openpyxl", "xlrd", "odfdo", "mammoth", "pdfplumber", "lxml"} & set(loaded)


@pytest.mark.parametrize("style", ["Linien", "Zebra", "Rahmen", "Mitte", "Oben"])
def test_a_wrapped_name_keeps_its_price_however_the_table_is_drawn(style):
    *rows, note = (one for one in read("bad.pdf") if one.title.endswith(style))
    assert list(map(values, rows)) == [
        ["Rückenmassage mit warmem Öl und anschließender Ruhezeit", "30 Min.", "29,00 €"],
        ["Fußbad", "9,00 €"],
        ["Fango", "20 Min.", "ab 15 €"],
    ]
    assert rows[1].cells[-1] == ("Preis", "9,00 €")
    assert note.text == "Alle Preise gelten pro Person."
    assert "Musterweg" not in repr(read("bad.pdf"))


def test_price_lists_side_by_side_are_not_mixed():
    rows = [(one.title.rpartition(" › ")[2], *values(one)) for one in read("karte.pdf")]
    assert rows[:2] == [
        ("Speisen", "Schnitzel mit Pommes und Salat", "14,50 €"),
        ("Speisen", "Käsespätzle mit Röstzwiebeln", "11,00 €"),
    ]
    assert ("Speisen", "Eis", "1,50 €") in rows
    assert ("Getränke", "Limo hausgemacht", "3,50 €") in rows
