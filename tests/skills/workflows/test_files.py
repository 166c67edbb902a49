"""Workflow files: as skills, refused and drawn."""

from pathlib import Path

import pytest

from bot.cli.main import main
from bot.config import loader as config_loader
from bot.config.schema import Settings
from bot.knowledge_setup import defaults_of
from skills.workflows import loader
from skills.workflows.graph import SEARCH, faults_of
from tests.support.talk import Talk

EXAMPLES = Path(__file__).parents[3] / "examples"
DEFAULTS = defaults_of(Settings())
SOUND = """
name = "Preisanfrage"
start = "find"

[nodes.find]
role = "retrieve"
required = ["knowledge.search"]
transitions = { found = "quote" }

[nodes.quote]
role = "answer"
"""


@pytest.mark.parametrize("key", ["knowledge.ask", "task"])
def test_the_shipped_workflows_pass_the_same_checks(key):
    assert list(faults_of(loader.shipped(key, DEFAULTS), [SEARCH])) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SOUND.replace("knowledge.search", "crm.find"), 'nodes.find: unknown tool "crm.find"'),
        (SOUND.replace('= "quote"', '= "qoute"'), 'is dead: there is no node "qoute"'),
        (SOUND.replace("found =", "done ="), '"done" is taken or cannot happen'),
        (SOUND + 'transitions = { nothing = "find" }', "endless cycle: "),
        (SOUND + '[nodes.spare]\nrole = "hand_off"', "nodes.spare: no transition leads here"),
        (SOUND + 'tools = ["notes.add"]', 'only a node with the role "act"'),
        (SOUND + '[nodes.do]\nrole = "act"\ntools = ["notes.add"]', "it would do nothing"),
        ('start = "ask"\n[nodes.ask]\nrole = "clarify"', "needs something to be found"),
        (SOUND + 'instuction = "x"', "did you mean instruction?"),
        (SOUND.replace('start = "find"', ""), "start: is missing"),
        (SOUND.replace('"answer"', "answer"), "not valid TOML"),
        ('rules = ["Von {a} nach {b}"]' + SOUND, "at most one"),
    ],
)
def test_a_faulty_file_is_refused_with_file_and_cause(text, cause, tmp_path):
    (tmp_path / "quote.toml").write_text(text, encoding="utf-8")
    with pytest.raises(loader.WorkflowError) as refusal:
        loader.read(tmp_path / "quote.toml", DEFAULTS, [SEARCH, "notes.add"])
    assert str(refusal.value).startswith(f"{tmp_path / 'quote.toml'}: ")
    assert cause in str(refusal.value)


async def test_a_faulty_file_leaves_the_others_running(tmp_path, settings):
    (own := tmp_path / "workflows").mkdir()
    (own / "quote.toml").write_text(SOUND, encoding="utf-8-sig", newline="\r\n")
    (own / "broken.toml").write_text("start = 1", encoding="utf-8")
    async with Talk(tmp_path, workflows={"folder": own}, **settings) as talk:
        assert "89,00 €" in (await talk.say("Preisanfrage: Ölwechsel")).text.plain
        assert "Mensch" in (await talk.say("Preisanfrage: Ölwechsel nach Unfall")).text.plain
        assert "broken.toml" in (await talk.say("hilfe", "admin")).text.plain


def test_show_prints_mermaid_or_one_line(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("bot.logs.configure", lambda *_, **__: None)
    flags = ["--config", str(EXAMPLES / "garage" / "config.toml"), "--data", str(tmp_path)]
    assert main(["workflow", "show", "quote", *flags]) == 0
    graph = capsys.readouterr().out
    assert graph.startswith("flowchart TD\n")
    assert 'n1 -->|"found"| n3' in graph
    assert main(["workflow", "show", "qoute", *flags]) == 2
    assert "knowledge.ask, task, quote" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("business", "question", "expected"),
    [
        ("garage", "Was kostet ein Ölwechsel?", "89,00 €"),
        ("garage", "Preisanfrage für Ölwechsel", "Notiert: Preisanfrage für Ölwechsel"),
        ("practice", "Was kostet ein Ruhe-EKG?", "26,50 Euro"),
    ],
)
async def test_the_example_businesses_answer(business, question, expected, tmp_path):
    loaded = config_loader.load(EXAMPLES / business / "config.toml", tmp_path, {}).settings
    async with Talk(tmp_path, knowledge=loaded.knowledge, workflows=loaded.workflows) as talk:
        assert expected in (await talk.say(question)).text.plain
        assert talk.app.services.problems() == []
