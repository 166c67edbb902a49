"""Typed argument values in stored requests, and the strings that releases stored in their place."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from bot.privacy.personal_data import erase
from bot.storage.database import DATABASE_FILE
from bot.storage.migrate import migrations
from learning import requests
from skills.core.message import Message
from skills.core.values import Ids, Items, SettledTime
from skills.language.times.result import AppliedRule
from tests.support.talk import START, Talk

MONDAYS = "DTSTART;TZID=Europe/Berlin:20260330T090000\nRRULE:FREQ=WEEKLY;BYDAY=MO"
OPEN_ITEMS = "SELECT text FROM list_items WHERE removed_at IS NULL ORDER BY id"


@pytest.fixture
async def talk(tmp_path):
    async with Talk(tmp_path) as talk:
        yield talk


async def store_as_released(talk, response, **args):
    """Put these plain values in place of the request's typed ones."""
    async with talk.app.database.transaction() as writer:
        row = await writer.row("SELECT data FROM requests WHERE id = ?", response.request)
        data = json.loads(row["data"])
        data["args"] |= args
        assert not any(isinstance(value, dict) for value in data["args"].values())
        sql = "UPDATE requests SET data = ? WHERE id = ?"
        await writer.execute(sql, json.dumps(data), response.request)


async def test_typed_values_come_back_as_stored_and_are_shown_as_strings(talk):
    message = Message(sender="test:anna", chat="test:anna", text="egal", at=START)
    args = {
        "items": Items(("Salz", "Öl"), "Salz und Öl"),
        "offered": Ids((3, 4)),
        "ids": Ids((1, 2), separator=" "),
        "when": SettledTime(START, MONDAYS, (AppliedRule.DEFAULT_HOUR, AppliedRule.SKIPPED)),
        "list_id": 7,
        "_words": "2026-03-25",
    }
    request = replace(requests.request_from(message), args=args)
    async with talk.app.database.transaction() as writer:
        await requests.save(writer, message.chat, request)
    stored = await requests.own(talk.app.database, message, request.id)
    assert stored == request
    assert stored.shown_args == {
        "items": "Salz und Öl",
        "offered": "3,4",
        "ids": "1 2",
        "when": "2026-03-25T13:00:00+00:00",
        "repeats": MONDAYS,
        "notes": "default_hour skipped",
        "list_id": 7,
    }


async def test_a_released_question_for_an_item_is_answered(talk):
    await talk.say("Einkaufsliste: Brot, Hafermilch, Vollmilch")
    asked = await talk.say("Streich Brot und Milch von der Einkaufsliste")
    await store_as_released(talk, asked, items="Brot und Milch", ids="1", doubtful="2,3")
    assert (await talk.say("2")).args["ids"] == "1,3"
    assert await talk.column(OPEN_ITEMS) == ["Hafermilch"]


async def test_released_items_are_corrected_and_undone(talk):
    added = await talk.say("Einkaufsliste: Brot und Hafermilch")
    await store_as_released(talk, added, items="Brot und Hafermilch")
    await talk.say("nein, ich meinte Vollmilch")
    assert await talk.column(OPEN_ITEMS) == ["Brot", "Vollmilch"]
    await talk.say("rückgängig")
    assert await talk.column(OPEN_ITEMS) == ["Brot", "Hafermilch"]


async def test_a_released_time_is_answered_corrected_and_undone(talk):
    asked = await talk.say("Erinnere mich jeden Montag")
    released = {"when": "2026-03-30T09:00:00+02:00", "repeats": MONDAYS, "notes": "default_hour"}
    await store_as_released(talk, asked, **released)
    assert (await talk.say("Tonne")).args == released | {"text": "Tonne"}
    [first] = await talk.column("SELECT due FROM reminders")
    await talk.say("nein, um 10")
    assert await talk.column("SELECT due FROM reminders") == [first + 3600]
    await talk.say("rückgängig")
    assert await talk.column("SELECT due FROM reminders") == [first]
    assert await talk.column("SELECT rule FROM reminders") == [MONDAYS]


@pytest.mark.parametrize("released", [False, True])
async def test_erasure_finds_an_item_in_the_request_of_whoever_ticked_it_off(talk, released):
    await talk.say('Einkaufsliste: Rohr 3" lang', "anna", "family")
    await talk.say("Einkaufsliste: Zange", "ben", "family")
    ticked = await talk.say("Streich alles außer Zange von der Einkaufsliste", "ben", "family")
    assert ticked.args["items"] == 'Rohr 3" lang'
    if released:
        await store_as_released(talk, ticked, ids="1", items='Rohr 3" lang')
        with closing(sqlite3.connect(talk.config.data / DATABASE_FILE)) as database:
            database.executescript(f"DROP TABLE copies; {migrations()[11]}")
    async with talk.app.database.transaction() as writer:
        await erase(writer, requests.TABLES, "test:anna")
    [kept] = await talk.column(f"SELECT data FROM requests WHERE id = '{ticked.request}'")
    assert "Zange von der Einkaufsliste" in kept
    assert "Rohr" not in kept
