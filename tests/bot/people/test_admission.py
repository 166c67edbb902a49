"""Codes, letting people in and out, the rate limit and the token budget."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from bot.app import open_app
from bot.people.access import Access
from bot.people.codes import SHAPE
from bot.people.groups import move_chat
from bot.people.limits import RateLimit, RateStatus
from bot.serve import announce_pairing
from bot.tables import TABLES
from skills.core.message import Message
from tests.support.fake_telegram import FakeTelegram
from tests.support.matrix_people import eventually
from tests.support.program import serving
from tests.support.scripted_channel import ScriptedChannel, running
from tests.support.scripted_llm import ScriptedLlm
from tests.support.talk import START, Talk, config_for


async def said(talk, *arguments, **fields):
    return (await talk.say(*arguments, **fields)).text.plain


async def invitation(talk, role=""):
    return SHAPE.search(await said(talk, f"/einladen {role}", "admin"))[0]


async def is_served(talk, sender, group=None):
    return await said(talk, "danke", sender, group) == "Gern."


async def test_the_first_admin_pairs_with_the_code_in_the_terminal(tmp_path):
    log = tmp_path / "bot.log"
    async with FakeTelegram() as telegram, serving(tmp_path, telegram.config):
        anna, ben = telegram.person(4711), telegram.person(4712)
        await eventually(lambda: "!pair" in log.read_text())
        line = re.search(r"!pair \S+", log.read_text())[0]
        assert "Du bist jetzt Admin" in (await anna.ask(line)).text
        assert "gilt nicht" in (await ben.ask(line)).text
        assert "telegram:4712" in (await anna.ask("/erlauben 4712")).text
        assert (await ben.ask("danke")).text == "Gern."


async def test_a_start_ends_the_last_code_and_shows_none_to_an_admin(tmp_path, capsys):
    async def start(then=None):
        async with open_app(config_for(tmp_path), Access([], [])) as app:
            await announce_pairing(app)
            shown = SHAPE.search(capsys.readouterr().out)
            texts = then(shown[0]) if then else ()
            for text, minutes, expected in texts:
                at = datetime.now(UTC) + timedelta(minutes=minutes)
                message = Message(sender="test:x", chat="test:x", text=text, at=at)
                assert expected in (await app.assistant.answer(message)).text.plain
            return shown and shown[0], app.access.welcomes("test:y", "test:room")

    old, welcomes = await start()
    assert welcomes
    await start(lambda new: [(old, 0, "gilt nicht"), (new, 31, "gilt nicht"), (new, 29, "Admin")])
    assert await start() == (None, False)


@pytest.mark.parametrize("form", ["{}", "/koppeln {}", "!pair {}", "/start {}"])
async def test_an_invitation_lets_one_person_in_for_good(form, tmp_path):
    async with Talk(tmp_path) as talk:
        text = form.format((await invitation(talk)).lower())
        assert "Willkommen" not in await said(talk, text, "carla", "club")
        assert "bleibt für jemand anderen" in await said(talk, f"/pair {SHAPE.search(text)[0]}")
        welcome = await talk.say(text, "carla")
        assert "test:carla" in welcome.notices[0].text.plain
        assert "gilt nicht" in await said(talk, text, "dirk")
        await talk.restart()
        assert (await is_served(talk, "carla"), await is_served(talk, "dirk")) == (True, False)
        assert "nur für Admins" in await said(talk, "/einladen", "carla")


async def test_a_code_expires_and_cannot_be_found_by_trying(tmp_path):
    async with Talk(tmp_path) as talk:
        code = await invitation(talk)
        replies = [await said(talk, f"/pair AAAA-AAAA-AAA{n}", "carla") for n in range(6)]
        assert "Fehlversuch" in replies[4]
        await talk.restart()
        assert [replies[5], await said(talk, code, "carla")] == ["", ""]
        talk.now += timedelta(days=1)
        assert "gilt nicht" in await said(talk, code, "carla")
        assert "gilt nicht" in await said(talk, code, "dirk", at=START, received=talk.now)


async def test_an_admin_lets_people_and_groups_in_and_out(tmp_path):
    async with Talk(tmp_path) as talk:
        assert "nur für Admins" in await said(talk, "/erlauben", "anna", "club")
        await talk.say("/erlauben", "admin", "club")
        assert await is_served(talk, "carla", "club")
        assert not await is_served(talk, "carla")
        assert "Notiert" not in await said(talk, "notiz: Milch", "guest", "club")
        assert "KENNUNG" in await said(talk, "/sperren", "admin", "club", quoted="Spam")
        await talk.say("/sperren anna", "admin")
        await talk.restart()
        assert not await is_served(talk, "anna")
        assert not await is_served(talk, "anna", "club")
        assert "Willkommen" not in await said(talk, await invitation(talk), "anna")
        await talk.say("/sperren", "admin", "club")
        assert not await is_served(talk, "ben", "club")
        listing = await said(talk, "/zugang", "admin")
        assert "test:anna: gesperrt" in listing
        assert "test:ben: hat Zugang (Konfiguration)" in listing
        assert "bleibt Admin" in await said(talk, "/sperren admin", "admin")
        assert "KENNUNG" in await said(talk, "/erlauben test:*", "admin")


async def test_a_blocked_admins_invitations_end_with_them(tmp_path):
    async with Talk(tmp_path) as talk:
        await talk.say(f"/pair {await invitation(talk, 'admin')}", "ben")
        code = SHAPE.search(await said(talk, "/einladen admin", "ben"))[0]
        await talk.say("/sperren ben", "admin")
        assert "gilt nicht" in await said(talk, code, "carla")


def test_the_rate_limit_goes_by_when_messages_were_written():
    limit = RateLimit(per_minute=3)

    def take(seconds, sender="test:anna"):
        at = START + timedelta(seconds=seconds)
        return limit.take(Message(sender=sender, chat=sender, text="", at=at))

    assert [take(0) for _ in range(5)] == [
        *[RateStatus.FINE] * 3,
        RateStatus.TOO_FAST,
        RateStatus.STILL_TOO_FAST,
    ]
    assert take(0, "test:ben") is RateStatus.FINE
    assert {take(seconds) for seconds in range(20, 2000, 20)} == {RateStatus.FINE}


async def test_a_flood_is_told_once_and_holds_up_nobody(tmp_path):
    channel = ScriptedChannel()
    async with running(tmp_path, channel):
        await channel.intake.accept(
            [channel.message("danke", chat="test:family", group=True) for _ in range(80)], {}
        )
        await channel.say("hallo", chat="test:family", group=True, sender="test:ben")
        texts = [await channel.text() for _ in range(62)]
    assert texts[:60] == ["Gern."] * 60
    assert "höchstens 60 in der Minute" in texts[60]
    assert texts[61].startswith("Hallo")


async def test_past_the_token_budget_the_bot_works_on_without_the_model(tmp_path):
    async with ScriptedLlm() as llm:
        settings = {"base_url": llm.base_url, "model": "scripted", "daily_tokens": 1}
        async with Talk(tmp_path, llm=settings) as talk:
            for _ in range(2):
                llm.answer('{"skill": "unknown", "confidence": 1}')
            first = await talk.say("Xylophon blubb")
            assert "Tagesbudget" in first.notices[0].text.plain
            await talk.restart()
            second = await talk.say("Zebra blubb", "ben")
            assert (second.llm_calls, second.notices) == (0, ())
            assert "Tagesbudget" in second.text.plain
            assert await said(talk, "notiz: Milch") == "Notiert: Milch"
            talk.now += timedelta(hours=10)
            assert (await talk.say("Zebra blubb")).llm_calls == 1


async def test_an_admins_notices_follow_their_private_chat(tmp_path):
    async with Talk(tmp_path) as talk:
        code = await invitation(talk)
        async with talk.app.database.transaction() as writer:
            await move_chat(writer, TABLES, "test:admin", "test:upgraded")
        [notice] = (await talk.say(code, "carla")).notices
        assert notice.chat == "test:upgraded"
