"""Nothing is lost, and nothing comes twice, whatever happens between two polls."""

from datetime import UTC, datetime

import pytest

from skills.language.reply import Button
from tests.bot.channels.telegram.running import (
    IMPATIENT,
    outgoing,
    received,
    receiving,
    started,
    texts_received,
    timings_for,
)
from tests.support.fake_telegram import FakeTelegram, faults
from tests.support.intake import MemoryIntake


class JournalIntake(MemoryIntake):
    """Records all that it is handed, repeats too, after failing a number of times."""

    def __init__(self, failures=0):
        super().__init__()
        self.failures = failures
        self.journal = []

    async def accept(self, messages, state):
        if self.failures:
            self.failures -= 1
            raise OSError("database or disk is full")
        self.journal += [message.text for message in messages]
        await super().accept(messages, state)

    async def move_chat(self, old, new):
        self.journal.append((old, new))


async def stop_between_commit_and_confirmation(telegram, intake):
    telegram.fail("getUpdates", lambda request, carry_out: carry_out(), faults.hang)
    async with receiving(telegram, intake):
        await telegram.until(lambda: len(telegram.requests["getUpdates"]) == 2)
    assert telegram.unconfirmed


async def test_an_update_is_confirmed_only_after_its_commit(telegram, anna, caplog):
    intake = JournalIntake(failures=3)
    anna.say("eins")
    async with receiving(telegram, intake):
        await telegram.all_confirmed()
    assert intake.journal == ["eins"]
    assert "disk is full" in caplog.text


async def test_what_was_committed_but_not_confirmed_comes_once(telegram, anna):
    intake = JournalIntake()
    anna.say("eins")
    await stop_between_commit_and_confirmation(telegram, intake)
    anna.say("zwei")
    async with receiving(telegram, intake):
        await telegram.all_confirmed()
    assert intake.journal == ["eins", "zwei"]


async def test_a_backlog_of_several_batches_keeps_its_order(telegram, intake, anna):
    backlog = [str(number) for number in range(250)]
    for text in backlog:
        anna.say(text)
    async with receiving(telegram, intake):
        assert await texts_received(telegram, intake) == backlog


async def test_a_lower_update_id_after_a_week_switched_off(telegram, intake, anna):
    anna.say("eins")
    await stop_between_commit_and_confirmation(telegram, intake)
    telegram.unconfirmed.clear()
    telegram.next_update_id = 7
    anna.say("zwei")
    async with receiving(telegram, intake):
        assert await texts_received(telegram, intake) == ["eins", "zwei"]


async def test_a_lower_update_id_after_a_quiet_week(telegram, intake, anna):
    polls = telegram.requests["getUpdates"]
    anna.say("eins")
    async with receiving(telegram, intake, timings=IMPATIENT):
        await telegram.until(lambda: len(polls) >= 3)
        telegram.next_update_id = 7
        anna.say("zwei")
        assert await texts_received(telegram, intake) == ["eins", "zwei"]


async def test_a_lower_update_id_after_a_week_offline(channel, telegram, intake, anna):
    anna.say("eins")
    await telegram.all_confirmed()
    await telegram.go_down()
    telegram.next_update_id = 7
    anna.say("zwei")
    await telegram.listen()
    assert await texts_received(telegram, intake) == ["eins", "zwei"]


async def test_another_bot_shares_neither_cursor_nor_message_ids(intake):
    for bot_id in (111, 222):
        async with FakeTelegram(bot_id=bot_id) as telegram, receiving(telegram, intake):
            telegram.person(4711).say("Hallo")
            assert await texts_received(telegram, intake) == ["Hallo"]


async def test_a_chat_moves_between_its_old_and_new_messages(telegram, anna):
    intake = JournalIntake()
    group = telegram.group(-5, "group")
    anna.say("vorher", chat=group)
    supergroup = telegram.migrate(group, -1005, by=anna)
    anna.say("nachher", chat=supergroup)
    async with receiving(telegram, intake):
        await telegram.all_confirmed()
    move = (group.id, supergroup.id)
    assert intake.journal == ["vorher", move, move, "nachher"]


async def test_a_supergroup_does_not_reuse_its_groups_message_ids(channel, telegram, intake, anna):
    anna.say("vorher", chat=telegram.group(-5, "group"))
    anna.say("nachher", chat=telegram.group(-1005))
    assert (await intake.next()).id != (await intake.next()).id


@pytest.mark.parametrize(
    ("fault", "logged"),
    [
        (faults.refusal(409, "Conflict: terminated by other getUpdates"), "another program"),
        (faults.refusal(409, "Conflict: can't use getUpdates while webhook is active"), "webhook"),
        (faults.refusal(401, "Unauthorized"), "refused the token"),
        (faults.refusal(500), "HTTP 500"),
        (faults.flood(1), "next attempt in 1 s"),
        (faults.page(502), "HTTP 502"),
        (faults.page(200), "not the Bot API's"),
        (faults.truncate, "not the Bot API's"),
        (faults.cut, "httpx."),
        (faults.hang, "no answer in time"),
        (faults.trickle, "no answer in time"),
    ],
)
async def test_polling_outlasts_a_fault_and_names_it(telegram, intake, anna, caplog, fault, logged):
    caplog.set_level("DEBUG", "bot")
    telegram.fail("getUpdates", fault)
    anna.say("Geheimnis")
    async with receiving(telegram, intake, timings=timings_for(fault)):
        assert await texts_received(telegram, intake) == ["Geheimnis"]
    assert logged in caplog.text
    assert telegram.token not in caplog.text
    assert "Geheimnis" not in caplog.text


async def test_pauses_grow_to_a_limit(telegram, intake, anna, caplog):
    telegram.fail("getUpdates", *[faults.refusal(500)] * 5)
    anna.say("eins")
    async with receiving(telegram, intake):
        await intake.next()
    pauses = [record.args[1] for record in caplog.records if "next attempt" in record.message]
    assert pauses == [0.01, 0.02, 0.04, 0.05, 0.05]


async def test_a_press_that_cannot_be_answered_holds_up_nothing(channel, telegram, intake, anna):
    telegram.fail("answerCallbackQuery", faults.hang, faults.refusal(400, "query is too old"))
    await channel.send(outgoing(anna.chat, "Löschen?", Button("Ja", "yes")))
    question = await anna.chat.reply()
    anna.press(question, "Ja")
    anna.press(question, "Ja")
    await telegram.until(lambda: len(telegram.requests["answerCallbackQuery"]) == 2)
    anna.say("weiter")
    assert await texts_received(telegram, intake) == ["yes", "yes", "weiter"]


async def test_a_press_in_a_backlog_is_as_old_as_the_next_message(telegram, intake, anna, ben):
    async with started(telegram, intake) as channel:
        await channel.send(outgoing(anna.chat, "Löschen?", Button("Ja", "yes")))
    question, begun = await anna.chat.reply(), datetime.now(UTC)
    shown = question.message["date"] = question.message["date"] - 3600
    ben.say("davor", date=shown + 10)
    anna.press(question, "Ja")
    ben.say("älter als der Knopf", date=shown - 5)
    ben.say("danach", date=shown + 60)
    anna.press(question, "Ja")

    async with receiving(telegram, intake):
        first, last = (m.at for m in await received(telegram, intake) if m.pressed)

    assert first.timestamp() == shown + 60
    assert last >= begun
