import pytest

from skills.knowledge.search.index import Index
from skills.knowledge.search.search import search
from skills.knowledge.sources.formats import read_passages
from skills.knowledge.types import SearchOutcome

FILES = {
    "preise.csv": """Leistung;Preis (€);Dauer
Ölwechsel;89,00;30 Min.
Bremsbeläge vorne;139,00;60 Min.
Bremsbeläge hinten;119,00;75 Min.
Stoßdämpfer;389,00;3 Std.
Reifeneinlagerung;49,00;
Steinschlagreparatur;95,00;40 Min.
Scheinwerfer einstellen;24,00;15 Min.
Kupplung erneuern;1.299,00;8 Std.
Wäsche normal;12,00;
Wäsche komplett;25,00;
Wipers;35,00;10 Min.
""",
    "zeiten.csv": "Tag;Geöffnet\nMontag bis Freitag;08:00–18:00 Uhr\nSamstag;09:00–13:00 Uhr\n",
    "info.md": "## Durchgefallen\n\nNach der Reparatur kostet die Nachprüfung 27 €.\n",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder, index = tmp_path_factory.mktemp("chatty"), Index(None)
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
        index.put(name, "", read_passages(folder / name, name))
    yield lambda question, after="": search(index.scope(""), None, question, after)
    index.close()


@pytest.mark.parametrize("case", [str, str.lower])
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Wie lange braucht ihr für nen Ölwechsel", "30 Min."),
        ("Guten Morgen, was berechnen Sie für den Ölwechsel?", "89,00"),
        ("Was muss ich normalerweise für einen Ölwechsel einplanen?", "89,00"),
        ("Bei meinem Golf ist der Ölwechsel fällig, wie viel wäre das?", "89,00"),
        ("Ölwechsel steht an. Was kostet das für meinen Golf?", "89,00"),
        ("Wie hoch ist der Ölwechsel?", "89,00"),
        ("Was kostet ein Ölwechsel? Ist ein Corsa", "89,00"),
        ("Stossdämpfer wechseln Preis ca", "389,00"),
        ("Bremsbeläge hinten tauschen wieviel", "119,00"),
        ("Hab keinen Platz im Keller. Was kostet es, die Reifen einzulagern?", "49,00"),
        ("Das Auto schaukelt, ich bräuchte Stoßdämpfer. Preis?", "389,00"),
        ("Der Ölwechsel ist gemacht, was kostet jetzt eine Kupplung?", "1.299,00"),
        ("Scheinwerfer müssten eingestellt werden, was zahl ich da?", "24,00"),
        ("Was kostet die Wäsche komplett?", "25,00"),
        ("Wann habt ihr auf?", "08:00–18:00"),
        ("Wann macht ihr morgen zu?", "08:00–18:00"),
        ("Bis wann seid ihr Samstag da?", "09:00–13:00"),
        ("It keeps raining and I need Wipers, what do you usually charge?", "35,00"),
    ],
)
def test_a_chatty_question_is_found(ask, question, answer, case):
    finding = ask(case(question))
    assert (finding.outcome, finding.question) == (SearchOutcome.FOUND, case(question))
    assert answer in finding.matches[0].excerpt


@pytest.mark.parametrize("case", [str, str.lower])
@pytest.mark.parametrize(
    "question",
    [
        "Was kostet ein Auspuffwechsel?",
        "Ölwechsel ist durch, was kostet jetzt der Auspuff?",
        "Ölwechsel ist gemacht, was nehmt ihr für den Auspuff?",
        "Was kostet Bremsbeläge lackieren",
        "Was berechnen Sie, um die Stoßdämpfer zu prüfen?",
        "Ölwechsel Getriebe Preis",
        "Ölwechsel, Getriebe, Preis?",
        "Was kostet ein Ölwechsel am Getriebe?",
        "Ölwechsel ist fällig. Was kostet das? Es geht ums Getriebe.",
        "Ich habe ein Automatikgetriebe. Was kostet da ein Ölwechsel?",
        "Mein Auspuff hat ein Loch, was kostet die Reparatur?",
        "Scheinwerfer wechseln, wie viel wäre das?",
        "Der Anlasser spinnt, Stoßdämpfer sind neu. Was kostet das?",
        "Der Kühler leckt, ich brauche keinen Ölwechsel. Preis?",
        "Wie lange hält ein Ölwechsel?",
        "Wie oft brauche ich einen Ölwechsel?",
        "Wann macht ihr das Dach auf?",
        "Ich muss zur Zulassungsstelle, wann hat die offen?",
    ],
)
def test_a_near_miss_is_declined(ask, question, case):
    assert ask(case(question)).outcome is SearchOutcome.NOTHING


@pytest.mark.parametrize(
    "text",
    [
        "Stoßdämpfer bezahlen",
        "brauche Stoßdämpfer",
        "Ölwechsel kostet normalerweise 89 Euro",
        "Ich will eine Notiz anlegen. Was kostet ein Ölwechsel?",
        "Erinnerst du mich daran, was ich für Stoßdämpfer zahlen muss?",
    ],
)
def test_another_request_is_not_sure(ask, text):
    assert not ask(text).sure


def test_chatter_alone_leaves_it_sure(ask):
    assert ask("was kostet normalerweise ein ölwechsel").sure


def test_a_follow_up_goes_on_from_the_gist(ask):
    before = "Mein Wagen quietscht. Was kosten Bremsbeläge vorne?"
    assert "119,00" in ask("und hinten?", before).matches[0].excerpt
    assert "60 Min." in ask("wie lange braucht ihr dafür?", before).matches[0].excerpt
    before = "Mein Auspuff hat ein Loch, was kostet die Reparatur?"
    assert not ask("wie lange dauert das?", before).matches
