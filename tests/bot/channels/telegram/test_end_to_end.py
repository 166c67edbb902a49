"""The real program against the fake: how it starts, stops and gets over faults."""

import asyncio
import contextlib
from pathlib import Path

import pytest

from tests.support.fake_telegram import faults
from tests.support.fake_telegram.chats import PATIENCE
from tests.support.program import serving
from tests.support.reference import KAISER, play_reference

ACCESS = '[access]\nallow = ["telegram:4711", "telegram:4712", "telegram:-1001"]\n'


class Program:
    def __init__(self, folder, config):
        self._folder = folder
        self._config = config
        self._running = contextlib.AsyncExitStack()

    async def start(self):
        self._process = await self._running.enter_async_context(serving(self._folder, self._config))

    async def stop(self):
        await self._running.aclose()

    async def kill(self):
        self._process.kill()
        await self._process.wait()
        await self.stop()


@pytest.fixture
async def program(telegram, tmp_path):
    running = Program(tmp_path, ACCESS + telegram.config)
    await running.start()
    yield running
    await running.stop()


@pytest.mark.usefixtures("cold_start")
async def test_the_reference_conversation(program, telegram, anna, ben, tmp_path):
    def as_said_by(person):
        async def say(text):
            return (await person.ask(text)).text

        return say

    async def restart():
        await program.stop()
        await program.start()

    await play_reference(as_said_by(anna), as_said_by(ben), restart)

    assert "hilfe" in dict(telegram.menus[""])
    log = (tmp_path / "bot.log").read_text(encoding="utf-8")
    assert "Connected to Telegram" in log
    assert telegram.token.partition(":")[2] not in log
    assert "Kaiser" not in log


async def test_messages_across_a_kill_take_effect_and_are_answered_once(program, telegram, anna):
    # The bot gets a message, but can neither confirm nor answer it before it is killed.
    telegram.fail("getUpdates", lambda request, carry_out: carry_out(), faults.hang)
    telegram.fail("sendMessage", faults.hang)
    anna.say("notiz: Lager aufräumen")
    await telegram.until(
        lambda: telegram.requests["sendMessage"] and len(telegram.requests["getUpdates"]) == 2
    )
    await program.kill()
    anna.say("notiz: Lager streichen")
    await program.start()

    assert "Lager aufräumen" in (await anna.chat.reply()).text
    assert "Lager streichen" in (await anna.chat.reply()).text
    found = (await anna.ask("Notizen finden: Lager")).text
    assert (found.count("Lager aufräumen"), found.count("Lager streichen")) == (1, 1)


async def test_a_reply_outlasts_a_429_and_a_group_keeps_its_notes(program, telegram, anna):
    group = telegram.group(-1001, "group")
    telegram.fail("sendMessage", faults.flood(1))
    assert KAISER in (await anna.ask(f"@gemerkt_bot notiz: {KAISER}", chat=group)).text

    supergroup = telegram.migrate(group, -1002, by=anna)
    # Only the group's permission lets this person in.
    member = telegram.person(4713)
    assert KAISER in (await member.ask("@gemerkt_bot Notizen finden: Kaiser", chat=supergroup)).text


async def test_a_correction_becomes_a_patch_in_the_background(telegram, anna, tmp_path):
    folder = Path(__file__).parents[4] / "examples" / "garage" / "knowledge"
    config = f'[access]\nadmins = ["telegram:4711"]\n[knowledge]\nfolder = "{folder}"\n'
    async with serving(tmp_path, config + telegram.config):
        assert "35,00 €" not in (await anna.ask("frage: Was kostet ein Leihwagen?")).text
        await anna.ask("nein, ich meinte Ersatzwagen")
        assert "Nr. 1 (aktiv)" in (await anna.chat.reply()).text
        assert "35,00 €" in (await anna.ask("Wie teuer ist ein Leihwagen?")).text


@pytest.mark.usefixtures("cold_start")
async def test_a_refused_token_stops_it_with_one_line(telegram, tmp_path):
    admin = '[access]\nadmins = ["telegram:4711"]\n'
    config = admin + telegram.config.replace(telegram.token, "123456:mistyped")
    async with serving(tmp_path, config) as process:
        assert await asyncio.wait_for(process.wait(), PATIENCE) == 2
    [line] = (tmp_path / "bot.log").read_text(encoding="utf-8").splitlines()
    assert "telegram.token" in line
    assert "mistyped" not in line


async def test_a_reminder_comes_by_itself_and_its_buttons_work(program, telegram, anna):
    await anna.ask("hallo")
    assert "Tee" in (await anna.ask("Erinnere mich in 2 Sekunden an den Tee")).text
    due = await anna.chat.reply()
    assert "Erinnerung: Tee" in due.text
    assert "verspätet" not in due.text
    anna.press(due, "Später")
    assert "Verschoben" in (await anna.chat.reply()).text
    anna.press(due, "Erledigt")
    assert (await anna.chat.reply()).text == "Erledigt: Tee"


async def test_a_groups_list_is_reached_in_private_while_a_member(program, telegram, anna, ben):
    family = telegram.group()
    family.members = {anna.chat.number, ben.chat.number}
    request = f"@{telegram.me['username']} Setz Milch und Eier auf die Einkaufsliste"
    await anna.ask(request, chat=family)

    shown = await ben.ask("Einkaufsliste")
    ben.press(shown, "Milch")
    assert "Milch" in (await ben.chat.reply()).text

    family.members.remove(ben.chat.number)
    ben.press(shown, "Eier")
    assert "Eier" not in (await ben.chat.reply()).text
    assert "Eier" not in (await ben.ask("Einkaufsliste")).text
    left = (await anna.ask("Einkaufsliste")).text
    assert ("Eier" in left, "Milch" in left) == (True, False)
