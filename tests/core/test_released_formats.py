"""Each file in `released/` is a database as a release left it, after a short invented talk."""

import gzip
from datetime import timedelta
from pathlib import Path

import pytest

from bot.access import Access
from bot.app import DATABASE_FILE, open_app
from skills.core.message import Message
from tests.support.talk import START, config_for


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
