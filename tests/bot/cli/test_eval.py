import json
import re

import pytest

from bot.cli.eval import LabelledMessage, read_labelled
from bot.cli.main import main
from skills.documents.text import DocumentError
from tests.learning.similarity.sentences import labelled

ROWS = [LabelledMessage("Tür zu; Licht aus", "haus"), LabelledMessage("Öl prüfen", "auto")]


@pytest.mark.parametrize(
    "content",
    [
        b'{"text": "T\\u00fcr zu; Licht aus", "label": "haus", "x": 1}\n\n'
        + '{"Label": "auto", "Text": "Öl prüfen"}'.encode(),
        "text,label\nTür zu; Licht aus,haus\nÖl prüfen,auto\n".encode(),
        b'Liste\r\nNr;LABEL;Text \r\n1;haus;"T\xfcr zu; Licht aus"\r\n;;\r\n2;auto;\xd6l pr\xfcfen',
        'Text;Label\n"Tür zu; Licht aus";haus\nText;Label\nÖl prüfen;auto\n'.encode("utf-8-sig"),
        "text\tlabel\nTür zu; Licht aus\thaus\nÖl prüfen\tauto\n".encode("utf-16"),
    ],
)
def test_files_as_programs_save_them(content, tmp_path):
    (tmp_path / "rows").write_bytes(content)
    assert read_labelled(tmp_path / "rows") == ROWS


def test_a_label_typed_in_two_ways_is_one(tmp_path):
    (tmp_path / "rows").write_text("text,label\na,Büro\nb,bu\u0308ro\n", encoding="utf-8")
    assert [row.label for row in read_labelled(tmp_path / "rows")] == ["Büro", "Büro"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no line is a header"),
        ("satz,klasse\na,b", "no line is a header"),
        ("text,label\n", "holds no rows"),
        ("text,label\na,b\n\nc,\n", 'line 4: "label" is missing'),
        ("text,label\na,b\nc,d\nTür zu, Licht aus,haus\n", "line 4: has more cells"),
        ("text,label,text\na,b,c", "line 1: .* two columns"),
        ('{"text": "a", "label": "b"}\n{"text": ', "line 2: not JSON"),
        ('{"text": "a", "label": "b"}\n[1]', "line 2: must be an object"),
        ('{"text": "a", "label": ["b"]}', 'line 1: "label" must be text'),
        pytest.param(f"text,label\n{'x' * 16_001},b", "line 2: .* 16,000", id="long"),
    ],
)
def test_a_bad_file_names_the_line_and_the_cause(content, cause, tmp_path):
    (tmp_path / "rows").write_text(content, encoding="utf-8")
    with pytest.raises(DocumentError, match=cause):
        read_labelled(tmp_path / "rows")


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.logs.configure", lambda *_, **__: None)
    (tmp_path / "config.toml").write_text('[learning]\nencoder = "none"\n')

    def run(rows, *flags):
        lines = (json.dumps({"text": text, "label": label}) for text, label in rows)
        (tmp_path / "rows.jsonl").write_text("\n".join(lines))
        if status := main(["eval", "rows.jsonl", "--data", "data", "--trace", "trace", *flags]):
            return status
        return [json.loads(line) for line in (tmp_path / "trace").read_text().splitlines()]

    return run


def test_the_summary_the_trace_and_the_plot(evaluate, tmp_path, capsys):
    rows = labelled(130)
    trace = evaluate(rows, "--skip", "10", "--limit", "100", "--plot")
    output = capsys.readouterr()
    assert len(trace) == 100
    assert all(list(line) == ["acted", "predicted", "top3"] for line in trace)
    acted = [
        line["predicted"] == row[1]
        for line, row in zip(trace, rows[10:], strict=False)
        if line["acted"]
    ]
    assert sum(acted) > 20
    assert re.search(rf"^all +{len(acted)}\.0 %", output.out, re.MULTILINE)
    assert "100/100" in output.err
    assert (tmp_path / "learning-curve.png").read_bytes().startswith(b"\x89PNG")
    assert not (tmp_path / "data").exists()


def test_a_row_is_decided_before_its_label_is_seen(evaluate):
    rows = labelled(80)
    honest = evaluate(rows)
    misled = evaluate(rows[:60] + [(text, "car") for text, _ in rows[60:]])
    assert misled[:61] == honest[:61]
    assert misled[61:] != honest[61:]


def test_an_uncorrected_mistake_is_made_again(evaluate):
    rows = [("Licht an", "a"), ("Licht an", "b"), ("Licht an", "b")]
    assert evaluate(rows, "--corrects", "1")[-1]["predicted"] == "b"
    assert evaluate(rows, "--corrects", "0")[-1]["predicted"] == "a"


def test_a_row_is_never_taken_for_a_command(evaluate, capsys):
    talk = ["vergiss das", "nein, ich meinte q0001", "hilfe", "1", "🎉"]
    trace = evaluate([("Licht an", "a"), *((text, "b") for text in talk), ("Licht an", "a")])
    assert "not handled: 5 of the rows" in capsys.readouterr().out
    assert [line["acted"] for line in trace] == [False] * 6 + [True]
    assert trace[-1]["predicted"] == "a"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--corrects", "50"], "from 0 to 1"),
        (["--limit", "0"], "at least 1"),
        (["--skip", "3"], "only 3 rows"),
        (["--plot", "curve.doc"], "must end in"),
        (["--trace", "missing/trace"], "cannot be written"),
        (["--trace", "rows.jsonl"], "is the input"),
        (["--trace", "out.png", "--plot", "out.png"], "the other output"),
        (["--plot", "missing/curve.png"], "cannot be written"),
    ],
)
def test_a_wrong_flag_is_one_line_and_loses_nothing(flags, cause, evaluate, tmp_path, capsys):
    (tmp_path / "trace").write_text("earlier")
    assert evaluate(labelled(3), *flags) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert (tmp_path / "trace").read_text() == "earlier"
