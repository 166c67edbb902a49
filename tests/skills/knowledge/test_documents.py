import pytest

from skills.knowledge.sources.formats import read_passages

TABLE = "<table>\n<tr>\n<td>Apfelschorle</td>\n<td>3,10 €</td>\n</tr>\n<tr>\n<td>Malzbier</td>\n"
TABLE += "<td>2,90 €</td>\n</tr>\n</table>\n"
SENTENCES = [
    f"Das Regal {n} steht im Lager und trägt bis zu drei schwere Kisten." for n in range(200)
]


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_passages(tmp_path / name, name)

    return read


def values(passage):
    return [value for _, value in passage.cells]


@pytest.mark.parametrize(
    ("table", "lines"),
    [
        (TABLE, [4, 8]),
        (TABLE.replace("\n", ""), [3, 3]),
        (TABLE.replace("</tr>", "</tr>\n"), [4, 9]),
    ],
)
def test_an_html_table_in_markdown_gives_rows(read, table, lines):
    rows = read("a.md", f"# Preise\n\n{table}")
    assert list(map(values, rows)) == [["Apfelschorle", "3,10 €"], ["Malzbier", "2,90 €"]]
    assert [(row.title, row.location.line) for row in rows] == [("Preise", n) for n in lines]
    assert rows[0].line != rows[1].line


def test_markdown_keeps_placeholders_and_reads_other_html(read):
    passages = read(
        "a.md",
        "Betreff <Name> oder <title>, <del>5 €</del> <b>4 €</b>, a < b.\n\n"
        "<details>\n<summary>Gibt es WLAN?</summary>\n\nJa, *überall*.\n\n</details>\n",
    )
    assert [(one.line, one.title, one.text) for one in passages] == [
        (1, "", "Betreff <Name> oder <title>, 4 €, a < b."),
        (6, "Gibt es WLAN?", "Ja, überall."),
    ]


def test_a_web_page_gives_only_what_is_shown(read):
    passages = read(
        "a.html",
        "<title>x</title><style>p{}</style><nav><a href=/>Start</a></nav><script>x()</script>"
        "<table><tr><td>Menü<td><h1>Hof</h1><p>Wir haben\n ge&ouml;ffnet.<p hidden>geheim"
        "<p style='display: none'>geheim</p><!-- geheim --><h2>Preise</h2><table>"
        "<tr><th>Ware<th>Größe<th>Preis<tr><td rowspan=2>Honig<td>klein<td><s>5 €</s> 4 €"
        "<tr><td>groß<td>7 €</table><h2>Telefon 01234 567890</h2></table>",
    )
    assert [(one.title, values(one) or one.text) for one in passages] == [
        ("", "Menü"),
        ("Hof", "Wir haben geöffnet."),
        ("Hof › Preise", ["Honig", "klein", "4 €"]),
        ("Hof › Preise", ["Honig", "groß", "7 €"]),
        ("Hof", "Telefon 01234 567890"),
    ]


@pytest.mark.parametrize("between", ["\n", " "])
def test_text_without_empty_lines_is_split_between_sentences(read, between):
    passages = read("a.txt", between.join(SENTENCES))
    assert " ".join(one.text for one in passages) == " ".join(SENTENCES)
    assert all(len(one.text) <= 1000 and one.text.endswith("Kisten.") for one in passages)
    assert len({one.line for one in passages}) == len(passages)
    for one in passages:
        assert one.location.line == (int(one.text.split()[2]) + 1 if between == "\n" else 1)


def test_one_endless_word_is_split_too(read):
    assert [len(one.text) for one in read("a.txt", "x" * 3500)] == [1000, 1000, 1000, 500]


@pytest.mark.parametrize(
    ("header", "names"),
    [("| | |", ["", ""]), ("| Was | |", ["Was", ""]), ("| 1 | 2 |", ["1", "2"])],
)
def test_a_marked_header_is_taken_as_it_is(read, header, names):
    rows = read("a.md", f"{header}\n|-|-|\n| Hunde | erlaubt |\n| Katzen | verboten |\n")
    assert list(map(values, rows)) == [["Hunde", "erlaubt"], ["Katzen", "verboten"]]
    assert [name for name, _ in rows[0].cells] == names


def test_a_label_in_a_table_loses_its_colon(read):
    rows = read("a.html", "<table><tr><td>Sauna:<td>8 €<tr><td>Tuch:<td>2 €</table>")
    assert list(map(values, rows)) == [["Sauna", "8 €"], ["Tuch", "2 €"]]
