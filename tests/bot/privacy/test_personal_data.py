"""Export, erasure and expiry, checked against the database's files."""

import asyncio
import json
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.privacy import personal_data
from bot.storage.database import StorageUnavailableError
from bot.tables import TABLES
from tests.support.talk import Talk

ANNAS_WORDS = ("Zwetschge", "Quitte", "Mirabelle", "Holunder", "Sanddorn", "Xylophon", "Kürbis")


async def fill(talk):
    """Anna's words get into every table that can hold any, and into Ben's undo."""
    for text in (
        "notiz: Zwetschge ernten",
        "Und Zwetschge?",
        "nein, ich meinte Notizen finden",
        "Halte fest, dass Quitte blüht",
        "Erinnere mich morgen um 8 an Mirabelle",
        "Setz Holunder auf die Gartenliste",
        "Gartenliste",
        "Holunder erledigt",
        "Xylophon blubb",
        "/zeitzone Wien",
    ):
        await talk.say(text)
    await talk.say("notiz: Sanddorn schneiden", group="family")
    await talk.say("Setz Kürbis auf die Einkaufsliste", group="family")
    await talk.say("Erinnere uns morgen um 8 an Sanddorn", group="family")
    for text in (
        "Setz Senf auf die Einkaufsliste",
        "Einkaufsliste",
        "1 erledigt",
        "notiz: Grill putzen",
        "Lösch alle Notizen",
        "ja",
        "notiz: Kohle kaufen",
        "Erinnere uns morgen um 9 an Kohle",
        "Lösch die Erinnerung",
    ):
        await talk.say(text, "ben", "family")


def found_in_files(folder, words):
    stored = b"".join(file.read_bytes() for file in folder.iterdir()).lower()
    spellings = {
        w: (w.encode(), json.dumps(w)[1:-1].encode(), w.replace("ü", "ue").encode()) for w in words
    }
    return [word for word in words if any(s.lower() in stored for s in spellings[word])]


async def test_an_export_holds_all_of_ones_own_and_nothing_of_others(tmp_path):
    async with Talk(tmp_path) as talk:
        await fill(talk)
        in_group = await talk.say("/export", group="family")
        content = (await talk.say("/export")).file.content
    assert in_group.file is None
    assert [word for word in (*ANNAS_WORDS, "Europe/Vienna") if word not in content] == []
    assert [word for word in ("Senf", "Grill", "Kohle", "test:ben") if word in content] == []
    assert json.loads(content)["tables"]["reminders"][0]["due"] == "2026-03-26T07:00:00+00:00"


async def test_an_erasure_leaves_no_byte_in_the_files(tmp_path, encoder):
    sought = (*ANNAS_WORDS, "test:anna", "zwe")
    async with Talk(tmp_path, encoder=encoder) as talk:
        await fill(talk)
        assert found_in_files(tmp_path, sought) == list(sought)
        assert (await talk.say("/datenloeschen")).status == "confirm"
        await talk.say("nein")
        assert (await talk.say("Und Zwetschge?")).via == "learned"

        await talk.say("/datenloeschen")
        await talk.say("ja")

        assert found_in_files(tmp_path, sought) == []
        await talk.say("abbrechen", "ben", "family")
        assert "Senf" in (await talk.say("Einkaufsliste", "ben", "family")).text.plain
        assert "Kohle" in (await talk.say("suche: Kohle", "ben", "family")).text.plain
        assert (await talk.say("Und Zwetschge?")).via not in ("learned", "similar")


async def test_an_erasure_that_was_interrupted_is_finished_later(tmp_path, monkeypatch):
    async def full_disk():
        raise StorageUnavailableError("full")

    async with Talk(tmp_path) as talk:
        await talk.say("notiz: Zwetschge ernten")
        await talk.say("/datenloeschen")
        with monkeypatch.context() as patch:
            patch.setattr(talk.app.database, "compact", full_disk)
            await talk.say("ja")
        assert found_in_files(tmp_path, ["Zwetschge"])
        await talk.app.housekeeper.tidy_if_due(talk.now)
        assert not found_in_files(tmp_path, ["Zwetschge"])


@pytest.mark.parametrize(("days", "expired"), [(6, False), (8, True)])
async def test_history_expires_and_what_people_keep_does_not(days, expired, tmp_path):
    async with Talk(tmp_path, privacy={"history_days": 7}) as talk:
        await fill(talk)
        talk.now += timedelta(days=days)
        await talk.app.housekeeper.tidy_if_due(talk.now)
        for table in ("requests", "changes", "displays", "conversations", "list_uses"):
            assert bool(await talk.column(f"SELECT 1 FROM {table}")) != expired, table
        assert "Zwetschge ernten" in (await talk.say("Und Zwetschge?")).text.plain
        assert "Mirabelle" in (await talk.say("Zeig meine Erinnerungen")).text.plain


async def test_every_table_that_names_a_sender_is_exported_and_erased(tmp_path):
    async with Talk(tmp_path) as talk:
        for table in TABLES:
            columns = await talk.column(f"SELECT name FROM pragma_table_info('{table.name}')")
            assert table.personal or "sender" not in columns, table.name


async def test_someone_who_is_not_served_in_private_can_export_and_erase(tmp_path):
    async with Talk(tmp_path) as talk:
        await talk.say("/erlauben", "admin", "club")
        await talk.say("notiz: Zwetschge", "carla", "club")
        assert (await talk.say("/export", "dirk")).file is None
        assert "Zwetschge" in (await talk.say("/export", "carla")).file.content
        await talk.say("/datenloeschen", "carla")
        assert "Notiert" not in (await talk.say("notiz: Quitte", "carla")).text.plain
        await talk.say("ja", "carla")
        assert found_in_files(tmp_path, ["Zwetschge", "Quitte", "test:carla"]) == []


# Anna and Ben share a group; the admin shares nothing. All of them use the same few things.
PLACES = (("anna", None), ("anna", "family"), ("ben", None), ("ben", "family"), ("admin", None))
OTHERS = ("ben", "admin")
THINGS = ("Milch", "Milch und Brot", "Brot", "test:anna")
REQUESTS = (
    ["Einkaufsliste: {}"],
    ["{} gekauft"],
    ["Einkaufsliste", "1 erledigt"],
    ["Streich alles außer {} von der Einkaufsliste"],
    ["notiz: {}"],
    ["Lösch alle Notizen", "ja"],
    ["Erinnere mich morgen um 8 an {}"],
    ["Erinnere mich an {}"],
    ["Lösch alle Erinnerungen", "ja"],
    ["Einkaufsliste: {}", "nein, ich meinte die Baumarktliste"],
    ["rückgängig"],
)


async def exports_around_an_erasure(folder, steps):
    async with Talk(folder) as talk:
        for (sender, group), texts, thing in steps:
            for text in texts:
                await talk.say(text.format(thing), sender, group)

        async def exports():
            database = talk.app.database
            return [await personal_data.export(database, TABLES, f"test:{s}") for s in OTHERS]

        copying = await talk.column("SELECT request FROM copies WHERE author = 'test:anna'")
        before = await exports()
        await talk.say("/datenloeschen")
        await talk.say("ja")
        return before, await exports(), copying


@settings(max_examples=6, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(*map(st.sampled_from, (PLACES, REQUESTS, THINGS))), min_size=20, max_size=30)
)
def test_an_erasure_takes_from_others_only_the_erased_persons_entries(tmp_path_factory, steps):
    (ben, admin), after, copying = asyncio.run(
        exports_around_an_erasure(tmp_path_factory.mktemp("data"), steps)
    )
    for request in ben.get("requests", ()):
        if request["id"] in copying:
            assert request["data"]["skill"] == "lists.remove"
            request["data"]["args"].pop("items")
    # A list that held only Anna's items goes, and with it the mark that Ben last used it.
    for export in (ben, after[0]):
        export.pop("list_uses", None)
    assert after == [ben, admin]


async def test_an_erasure_keeps_the_undo_of_someone_who_wrote_the_same_words(tmp_path):
    async with Talk(tmp_path) as talk:
        await talk.say("Einkaufsliste: Milch")
        await talk.say("Einkaufsliste: Milch und Brot", "ben")
        await talk.say("/datenloeschen")
        await talk.say("ja")
        assert "Milch und Brot" in (await talk.say("warum?", "ben")).text.plain
        assert "Milch, Brot" in (await talk.say("rückgängig", "ben")).text.plain


async def test_an_undo_after_an_erasure_restores_everyone_elses_notes(tmp_path):
    async with Talk(tmp_path) as talk:
        await talk.say("notiz: Sanddorn schneiden", "anna", "family")
        for text in ("notiz: Grill putzen", "Lösch alle Notizen", "ja"):
            await talk.say(text, "ben", "family")
        await talk.say("/datenloeschen")
        await talk.say("ja")
        await talk.say("rückgängig", "ben", "family")
        assert await talk.column("SELECT text FROM notes") == ["Grill putzen"]


async def test_an_admin_exports_and_erases_someone_else_by_name(tmp_path):
    async with Talk(tmp_path) as talk:
        await talk.say("notiz: Zwetschge ernten")
        await talk.say("notiz: Grill putzen", "admin")
        for command in ("/export test:anna", "/datenloeschen test:anna"):
            refused = await talk.say(command, "ben")
            assert (refused.status, refused.file) == ("answered", None)
        assert "nichts gespeichert" in (await talk.say("/datenloeschen ana", "admin")).text.plain

        assert "test:anna" in (await talk.say("/export anna", "admin")).text.plain
        content = (await talk.say("ja", "admin")).file.content
        assert ("Zwetschge" in content, "Grill" in content) == (True, False)

        assert "test:anna" in (await talk.say("/datenloeschen test:anna", "admin")).text.plain
        await talk.say("ja", "admin")
        assert found_in_files(tmp_path, ["Zwetschge", "Grill"]) == ["Grill"]
