"""Texts too long to be interpreted whole are kept whole, or refused with their limit."""

import pytest

from tests.support.talk import Talk

PROSE = "Der Zaun am Beet ist grün gestrichen. " * 100 + "Ende"
LINES = "\n".join(f"Schraube {size} aus verzinktem Stahl mit Senkkopf" for size in range(1, 41))


async def chosen(talk, text):
    """The response to the text, or to the first choice if the bot asks what is meant."""
    response = await talk.say(text)
    return await talk.say("1") if response.choices else response


@pytest.mark.parametrize("opening", ["notiz: ", "Merk dir ", "Kannst du dir bitte notieren: "])
async def test_a_note_is_kept_to_its_end(opening, tmp_path):
    async with Talk(tmp_path) as talk:
        await talk.say(opening + PROSE)
        [note] = await talk.column("SELECT text FROM notes")
    assert note.endswith(PROSE)


@pytest.mark.parametrize("opening", ["Baumarktliste:\n", "Setz auf die Baumarktliste:\n"])
async def test_a_pasted_list_is_kept_to_its_end(opening, tmp_path):
    async with Talk(tmp_path) as talk:
        await chosen(talk, opening + LINES)
        assert await talk.column("SELECT text FROM list_items ORDER BY id") == LINES.splitlines()


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (f"Erinnere mich morgen um 9 an den Zaun. {PROSE}", "1000 Zeichen"),
        (f"Erinnerung: {PROSE} morgen um 9", "1000 Zeichen"),
        ("Setz auf die Einkaufsliste " + "Milch, Brot, " * 100, "1200 Zeichen"),
        ("Streich von der Einkaufsliste " + "Milch, Brot, " * 100, "1200 Zeichen"),
        ("Wenn ich Feierabend sage, setz auf die Liste " + "Milch, Brot, " * 100, "1.000 Zeichen"),
    ],
    ids=["reminder", "prefix", "adding", "ticking", "definition"],
)
async def test_a_request_is_refused_with_its_limit(text, limit, tmp_path):
    async with Talk(tmp_path) as talk:
        assert limit in (await chosen(talk, text)).text.plain
        for table in ("reminders", "list_items"):
            assert await talk.column(f"SELECT id FROM {table}") == []
