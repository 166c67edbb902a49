"""Linked accounts: what is stored, and where things arrive. See also the transcript `linking`."""

import asyncio
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.app import open_app
from bot.channels.base import UndeliverableError
from bot.cli.chat_json import Script
from bot.delivery.dispatcher import Dispatcher
from bot.delivery.reminders import POLL_SECONDS
from bot.people import codes
from bot.people.access import Access, AccessRole, grant
from bot.tables import TABLES
from learning.requests import request_from
from tests.support.scripted_channel import ScriptedChannel, Slow
from tests.support.talk import Talk, config_for


async def link(talk, first="anna", second="anna2"):
    code = codes.SHAPE.search((await talk.say("/verbinden", first)).text.plain)[0]
    await talk.say(f"/verbinden {code}", second)
    assert "Verbunden" in (await talk.say("ja", first)).text.plain


async def fill(talk, sender):
    for text in (
        f"notiz: Geheimnis von {sender}",
        "Setz Milch auf die Einkaufsliste",
        "Erinnere mich morgen um 8 an den Müll",
        "Wenn ich Teezeit sage, setz Tee auf die Einkaufsliste",
        f"/lerne Hokuspokus {sender}",
        "1",
    ):
        await talk.say(text, sender)
        await talk.say(text, sender, "family")


async def tables_naming(talk, account):
    found = set()
    for table in TABLES:
        for row in await talk.app.database.rows(f"SELECT * FROM {table.name}"):
            if any(value == account or f'"{account}"' in str(value) for value in row):
                found.add(table.name)
    return found


async def test_only_what_belongs_to_an_account_keeps_its_id(tmp_path):
    by_account = {table.name for table in TABLES if table.by_account}
    async with Talk(tmp_path) as talk:
        await fill(talk, "anna")
        await fill(talk, "anna2")
        await link(talk)
        assert await tables_naming(talk, "test:anna2") <= by_account
        examples = await talk.column("SELECT count(*) FROM examples")
        assert await talk.column("SELECT examples FROM learners") == examples != [0]

        await talk.say("/trennen", "anna2")
        await talk.say("ja", "anna2")
        assert await tables_naming(talk, "test:anna") <= by_account | {"people"}


@pytest.mark.parametrize("asking", ["anna", "anna2"])
async def test_export_and_erasure_cover_the_person(tmp_path, asking):
    async with Talk(tmp_path) as talk:
        await fill(talk, "anna")
        await fill(talk, "anna2")
        await link(talk)
        tables = json.loads((await talk.say("/export", asking)).file.content)["tables"]
        assert len(tables["notes"]) == 4
        assert {row["sender"] for row in tables["members"]} == {"test:anna", "test:anna2"}
        assert (await talk.say("/export anna2", "admin")).status == "confirm"
        await talk.say("nein", "admin")

        await talk.say("/datenloeschen", asking)
        await talk.say("ja", asking)
        assert not await tables_naming(talk, "test:anna") | await tables_naming(talk, "test:anna2")
        assert "mit keinem anderen" in (await talk.say("/trennen", "anna2")).text.plain


async def test_an_earlier_private_room_is_merged_too(tmp_path):
    async with Talk(tmp_path) as talk:
        message = ScriptedChannel().message(
            "notiz: alter Raum", "test:room", sender="test:anna2", at=talk.now
        )
        await talk.app.assistant.answer(message)
        await link(talk)
        assert "alter Raum" in (await talk.say("Notizen finden: Raum")).text.plain


async def test_a_message_in_hand_while_its_sender_is_linked_is_the_persons(tmp_path):
    slow = Slow()
    async with Talk(tmp_path, [slow.skill]) as talk:
        code = codes.SHAPE.search((await talk.say("/verbinden")).text.plain)[0]
        await talk.say(f"/verbinden {code}", "anna2")
        waiting = asyncio.create_task(talk.say("lange warten", "anna2"))
        await slow.in_hand()
        await talk.say("ja")
        slow.release.set()
        assert (await waiting).text.plain == "fertig"
        assert await talk.column("SELECT sender || chat FROM requests") == ["test:annatest:anna"]


async def test_an_admins_notice_goes_once_and_only_to_an_admins_account(tmp_path):
    async with Talk(tmp_path) as talk:
        await link(talk, "anna", "admin")

        async def chats():
            notices = await talk.app.assistant.notices_for_admins("repair.usage")
            return [notice.chat for notice in notices]

        assert await chats() == ["test:admin"]
        code = codes.SHAPE.search((await talk.say("/einladen admin", "admin")).text.plain)[0]
        await talk.say(f"/koppeln {code}")
        await talk.say("hallo")
        assert await chats() == ["test:anna"]


async def test_a_linked_account_that_becomes_a_guest_reads_nothing(tmp_path):
    (tmp_path / "files" / "public").mkdir(parents=True)
    knowledge = {"folder": tmp_path / "files", "public": "public"}
    async with Talk(
        tmp_path, knowledge=knowledge, access={"guest_skills": ["notes.search"]}
    ) as talk:
        await talk.say("notiz: Der Schlüssel liegt im Schuppen")
        await link(talk)
        talk.app.access.guests += ("test:anna2",)
        for text in ("Notizen finden: Schlüssel", "/gelernt", "/trennen"):
            response = await talk.say(text, "anna2")
            assert response.status not in ("error", "confirm")
            assert "Schuppen" not in response.text.plain


async def test_a_limited_skill_stays_with_its_account(tmp_path):
    slow = Slow()
    slow.release.set()
    async with Talk(tmp_path, [replace(slow.skill, only_for=("test:anna",))]) as talk:
        await link(talk)
        assert (await talk.say("lange warten")).skill == "slow"
        assert (await talk.say("lange warten", "anna2")).skill != "slow"


async def test_others_have_one_contact_for_both_accounts(tmp_path):
    async with Talk(tmp_path) as talk:
        for sender in ("anna", "anna2", "ben"):
            await talk.say("hallo", sender, "family")
        await link(talk, "anna2", "anna")
        message = ScriptedChannel().message("hallo", "test:ben", sender="test:ben")
        call = (await talk.app.assistant.begin(message)).call(request_from(message))
        found = [(one.id, one.private_chat) for one in await call.groups.contacts(call)]
        assert found == [("test:anna2", "test:anna2"), ("test:ben", None)]


async def test_two_terminal_senders_link(tmp_path):
    async with open_app(config_for(tmp_path), Access(["terminal"], ["terminal:*"])) as app:
        script = Script(app)

        async def say(text, sender):
            response, _ = await script.answer(json.dumps({"text": text, "sender": sender}).encode())
            return response

        await say("notiz: Der Schlüssel liegt im Schuppen", "b")
        code = codes.SHAPE.search((await say("/link", "a")).text.plain)[0]
        [question] = (await say(f"/link {code}", "b")).notices
        assert "terminal:b" in question.text.plain
        await say("ja", "a")
        assert "Schuppen" in (await say("Notizen finden: Schlüssel", "a")).text.plain


class Messengers:
    """Two scripted channels behind the real dispatcher. Anna last wrote on `other`."""

    def __init__(self, app):
        self.app, self.first, self.other = app, ScriptedChannel(), ScriptedChannel()
        self.other.name = "other"

    async def say(self, text, sender, **fields):
        message = self.first.message(text, sender, sender=sender, **fields)
        return (await self.app.assistant.answer(message)).text.plain

    async def prepare(self):
        code = codes.SHAPE.search(await self.say("/verbinden", "test:anna"))[0]
        await self.say(f"/verbinden {code}", "other:anna")
        await self.say("ja", "test:anna")
        earlier = datetime.now(UTC) - timedelta(minutes=6)
        await self.say("Erinnere mich in 5 Minuten an Tee", "other:anna", at=earlier, thread="7")

    def serve(self, *channels):
        self.dispatcher = Dispatcher(self.app.assistant, channels)
        self.tasks = [asyncio.create_task(self.dispatcher.serve(one)) for one in channels]

    async def stop(self):
        for task in self.tasks:
            task.cancel()
        await asyncio.wait(self.tasks)
        await self.dispatcher.stop()


@pytest.fixture
async def messengers(tmp_path):
    async with open_app(config_for(tmp_path), Access(["test:admin"], ["*:anna"])) as app:
        both = Messengers(app)
        await both.prepare()
        yield both
        await both.stop()


@pytest.mark.parametrize("obstacle", ["blocked", "not configured", "refused"])
async def test_a_reminder_takes_the_other_account(messengers, obstacle, monkeypatch):
    first, other = messengers.first, messengers.other
    if obstacle == "blocked":
        async with messengers.app.database.transaction() as writer:
            await grant(writer, "other:anna", AccessRole.BLOCKED)
        await messengers.app.services.load_people()
    if obstacle == "refused":
        monkeypatch.setattr("skills.reminders.occurrences._RETRY_PAUSES", (0,))
        other.faults.append(UndeliverableError("the user has blocked the bot"))
    messengers.serve(*([first] if obstacle == "not configured" else [first, other]))

    sent = await first.reply()
    assert "Tee" in sent.reply.text.plain
    assert (sent.chat, sent.notify, sent.thread) == ("test:anna", "test:anna", "")
    assert other.sent.empty()


async def test_a_reminder_under_way_does_not_follow_to_the_other_chat(messengers):
    first, other = messengers.first, messengers.other
    begun, release, send = asyncio.Event(), asyncio.Event(), other.send

    async def slow_send(outgoing):
        begun.set()
        await release.wait()
        return await send(outgoing)

    other.send = slow_send
    messengers.serve(first, other)
    await begun.wait()
    await messengers.say("hallo", "test:anna")
    await asyncio.sleep(3 * POLL_SECONDS)
    release.set()

    assert "Tee" in await other.text()
    await first.say("/sprache")
    assert "Tee" not in await first.text()
