"""Random conversations of two people in a group, checked against what must always hold."""

import random
from datetime import timedelta

import pytest

from bot.assistant.response import Status
from tests.support.talk import Talk

NAMES = ["Kaiser", "Müller"]
REQUESTS = [
    "Und {}?",
    "{} ist erledigt",
    "Neues von {}?",
    "Lösch die Notiz zu {}",
    "notiz: {} kommt",
]
TALK = [
    *["1", "2", "3", "9", "ja", "ja", "ja", "nein", "ja, aber", "andere", "keins", "abbrechen"],
    *["falsch", "nein, ich meinte Notizen löschen", "nein, ich meinte Notizen finden"],
    *["vergiss das", "vergiss alles", "vergiss 2", "warum?", "hilfe", "danke", "/gelernt", ""],
]


async def lessons_of(talk, sender):
    sql = f"SELECT id || ' ' || hits FROM lessons WHERE active AND sender = 'test:{sender}'"
    return await talk.column(sql)


@pytest.mark.parametrize("seed", range(8))
async def test_what_holds_in_every_conversation(seed, tmp_path):
    dice = random.Random(seed)
    last = {}
    deletions = notes_said = 0
    async with Talk(tmp_path) as talk:
        for _ in range(250):
            sender, other = (
                dice.sample(["anna", "ben"], 2) if dice.random() < 0.2 else ("anna", "ben")
            )
            text = dice.choice(dice.choice([REQUESTS, TALK, TALK])).format(dice.choice(NAMES))
            if any(r.status is Status.CONFIRM for r in last.values()) and dice.random() < 0.4:
                text = "ja"
            forwarded = dice.random() < 0.05
            if dice.random() < 0.03:
                talk.now += timedelta(minutes=dice.choice([3, 11, 31]))
            notes = set(await talk.column("SELECT id FROM notes"))
            own, foreign = await lessons_of(talk, sender), await lessons_of(talk, other)

            response = await talk.say(text, sender, "family", forwarded=forwarded)

            assert response.text
            assert response.status is not Status.ERROR
            assert await lessons_of(talk, other) == foreign
            if notes - set(await talk.column("SELECT id FROM notes")):
                undone = "Rückgängig gemacht" in response.text.plain
                confirmed = text == "ja" and last[sender].status is Status.CONFIRM
                assert not forwarded
                assert confirmed or undone
                deletions += confirmed
            newest = await talk.column(
                "SELECT id || ' ' || hits FROM lessons ORDER BY id DESC LIMIT 1"
            )
            if "Gemerkt:" in response.text.plain:
                notes_said += 1
                assert not forwarded
                assert newest[0] in set(await lessons_of(talk, sender)) - set(own)
            last[sender] = response
    assert deletions
    assert notes_said


@pytest.mark.parametrize("seed", range(5))
async def test_a_phrase_goes_where_the_last_note_said(seed, tmp_path):
    dice = random.Random(seed)
    skills = {"Notiz merken": "notes.add", "Notizen finden": "notes.search", "Hilfe": "help"}
    async with Talk(tmp_path) as talk:
        for _ in range(40):
            text = dice.choice([*REQUESTS[:3], "{}", "{} am Montag"]).format(dice.choice(NAMES))
            name = dice.choice(list(skills))
            await talk.say(f"/lerne {text}")
            assert f"ab jetzt {name}" in (await talk.say(name)).text.plain
            if dice.random() < 0.1:
                await talk.restart()
            response = await talk.say(text)
            assert (response.via, response.skill) == ("learned", skills[name])
