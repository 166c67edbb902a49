import pytest

PRICES = """Leistung;Preis;Dauer
Ölwechsel;89,00 €;30 Min.
Bremsbeläge vorne;139,00 €;60 Min.
Bremsbeläge hinten;119,00 €;75 Min.
Scheibenwischer;24,50 €;10 Min.
"""


@pytest.fixture
def folder(tmp_path):
    """An invented price list for everyone, and one for the staff."""
    (tmp_path / "files" / "public").mkdir(parents=True)
    (tmp_path / "files" / "public" / "preise.csv").write_text(PRICES, encoding="utf-8")
    staff = "Teil;Einkauf\nZündkerze;3,10 €\nKeilriemen;7,40 €\n"
    (tmp_path / "files" / "einkauf.csv").write_text(staff, encoding="utf-8")
    return tmp_path / "files"


@pytest.fixture
def settings(folder):
    return {"knowledge": {"folder": folder, "public": "public", "escalate": ["Unfall"]}}
