"""Each file in `released/` is a database as a release left it, after a short invented talk."""

import gzip
from datetime import timedelta
from pathlib import Path

import pytest

from bot.app import open_app
from bot.config.schema import Settings
from bot.knowledge_setup import defaults_of
from bot.people.access import Access
from bot.storage.database import DATABASE_FILE
from learning.repair.context import version_of
from skills.core.message import Message
from skills.workflows.loader import shipped
from tests.learning.repair.conftest import PRICES
from tests.learning.repair.support import OPTIONAL_LOOK_UP, reply
from tests.support.talk import START, Talk, config_for

RELEASED_FLOW = f'name = "preis"\nrules = ["preis …"]\nstart = "find"\n{OPTIONAL_LOOK_UP}'


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).with_name("released").iterdir()), ids=lambda f: f.name
)
async def test_a_released_database_opens_whole(file, tmp_path):
    (tmp_path / DATABASE_FILE).write_bytes(gzip.decompress(file.read_bytes()))
    async with open_app(config_for(tmp_path), Access([], ["terminal:*"])) as app:

        async def say(text, sender, chat=None):
            ids = {"sender": f"terminal:{sender}", "chat": f"terminal:{chat or sender}"}
            at = START + timedelta(minutes=1)
            return await app.assistant.answer(Message(text=text, at=at, group=bool(chat), **ids))

        taught = await say("Und Kaiser?", "anna")
        assert taught.via == "learned"
        assert taught.text.plain.startswith("Notes on “Kaiser”")
        assert "Kaiser zurückrufen" in taught.text.plain
        assert (await say("Dübel kaufen", "ben")).text.plain == "Notiert: Dübel kaufen"
        assert "wieder weg: Grillkohle" in (await say("rückgängig", "ben", "#family")).text.plain
        assert (await say("Setz Senf auf die Einkaufsliste", "ben", "#family")).status == "done"
        if file.name != "format-2.db.gz":
            assert "Eier" in (await say("2 erledigt", "carla")).text.plain
            assert "dann jeden Montag: Tonne" in (await say("Erinnerungen", "carla")).text.plain
            assert "privat" in (await say("hilfe", "dirk")).text.plain
        if file.name == "format-18.db.gz":
            agenda = (await say("Zeig meine Erinnerungen", "frida")).text.plain
            assert "15:00 Uhr bis 16:00 Uhr: Zahnarzt (1 Stunde vorher)" in agenda
            assert "Paket (von Gustav)" in agenda
        if file.name in ("format-11.db.gz", "format-18.db.gz"):
            assert "wieder weg" in (await say("rückgängig", "emil", "#shop")).text.plain
            assert "14:10 Uhr: Reis" in (await say("Reis ticktack", "ben", "#shop")).text.plain
            assert "17:30" in (await say("Erinnere mich zum Feierabend an Brot", "emil")).text.plain


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).with_name("released").iterdir()), ids=lambda f: f.name
)
async def test_a_released_databases_notes_get_vectors(file, tmp_path, encoder):
    (tmp_path / DATABASE_FILE).write_bytes(gzip.decompress(file.read_bytes()))
    async with Talk(tmp_path) as talk:
        notes = await talk.column("SELECT id FROM notes ORDER BY 1")
        assert notes
        assert await talk.column("SELECT note FROM note_vectors") == []
        await talk.app.use(encoder)
        for table in ("note_vectors", "note_word_vectors"):
            assert await talk.column(f"SELECT note FROM {table} ORDER BY 1") == notes


async def test_released_patches_still_apply_and_show(tmp_path):
    file = Path(__file__).with_name("released") / "format-9.db.gz"
    (tmp_path / DATABASE_FILE).write_bytes(gzip.decompress(file.read_bytes()))
    (tmp_path / "flows").mkdir()
    (tmp_path / "flows" / "preis.toml").write_text(RELEASED_FLOW, encoding="utf-8")
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "preise.csv").write_text(PRICES, encoding="utf-8")
    folders = {
        "knowledge": {"folder": tmp_path / "files"},
        "workflows": {"folder": tmp_path / "flows"},
    }
    async with Talk(tmp_path, **folders) as talk:
        await talk.repair()
        assert "35,00 €" in await reply(talk, "frage: Was kostet ein Leihwagen?")
        assert "89,00 €" in await reply(talk, "preis Ölwechsel", "ben")
        assert await talk.column("SELECT DISTINCT operator FROM patches ORDER BY 1") == [
            "add_alias",
            "add_tool_requirement",
            "append_constraint",
            "change_transition",
            "rewrite_instruction",
        ]
        shown = [await reply(talk, f"/reparatur {number}", "admin") for number in (1, 2)]
    assert "Gestoppter Entwurf: Das kostet 95 €." in shown[0]
    assert "bekommt die Anweisung „Be brief.“" in shown[0]
    assert "Frage: Was kostet ein Leihwagen?" in shown[1]


@pytest.mark.parametrize(
    ("key", "released"), [("knowledge.ask", "767f6b4ee249ced9"), ("task", "6a2625ddedabfff8")]
)
def test_an_unchanged_workflow_keeps_its_released_version(key, released):
    """Stored patches hold it. It covers the graph's class names, so a rename would recheck all."""
    assert version_of(shipped(key, defaults_of(Settings()))) == released
