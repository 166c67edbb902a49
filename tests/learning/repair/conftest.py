import pytest

from tests.support.scripted_llm import ScriptedLlm

PRICES = """Leistung;Preis;Dauer
Ölwechsel;89,00 €;30 Min.
Bremsbeläge vorne;139,00 €;60 Min.
Bremsbeläge hinten;119,00 €;75 Min.
Inspektion;ab 149,00 €;90 Min.
Räderwechsel;39,90 €;30 Min.
Reifenmontage;22,50 €;15 Min.
Ersatzwagen;35,00 €;
Unfallgutachten;240,00 €;
"""
ADVICE = """# Fragen

## Wann kommt der Prüfer?

Der Prüfer bringt dienstags die Plakette.
"""


@pytest.fixture
def folder(tmp_path):
    """An invented garage, with one list that guests must not see."""
    public = tmp_path / "files" / "public"
    public.mkdir(parents=True)
    (public / "preise.csv").write_text(PRICES, encoding="utf-8")
    (public / "fragen.md").write_text(ADVICE, encoding="utf-8")
    (public.parent / "einkauf.csv").write_text("Teil;Preis\nKeilriemen;7,40 €\n", encoding="utf-8")
    return public.parent


@pytest.fixture
def settings(folder, tmp_path):
    (tmp_path / "flows").mkdir()
    return {
        "knowledge": {"folder": folder, "public": "public", "escalate": ["Unfall"]},
        "workflows": {"folder": tmp_path / "flows"},
    }


@pytest.fixture
def flow(settings):
    """Writes a workflow that "NAME: ..." reaches."""

    def write(nodes, name="preis"):
        head = f'name = "{name}"\nrules = ["{name} …"]\nstart = "find"\n'
        (settings["workflows"]["folder"] / f"{name}.toml").write_text(head + nodes, "utf-8")

    return write


@pytest.fixture
async def llm(settings):
    async with ScriptedLlm() as llm:
        settings["llm"] = {"base_url": llm.base_url, "model": "scripted"}
        yield llm
