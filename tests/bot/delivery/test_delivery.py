"""The inbox, the outbox and the dispatcher, behind a scripted channel."""

import asyncio

import pytest

from bot.channels.base import ChatMovedError, FileRefusedError, RetryLaterError, UndeliverableError
from tests.support.scripted_channel import ScriptedChannel, Slow, running


@pytest.fixture
def channel():
    return ScriptedChannel()


async def test_a_chat_keeps_its_order_and_a_redelivery_does_nothing(channel, tmp_path):
    messages = [channel.message(f"notiz: Posten {number}") for number in range(20)]
    async with running(tmp_path, channel):
        await channel.intake.accept(messages, {"cursor": "20", "gone": "x"})
        await channel.intake.accept(messages[:5], {"gone": None})
        assert [await channel.text() for _ in messages] == [
            f"Notiert: Posten {n}" for n in range(20)
        ]
    async with running(tmp_path, channel):
        assert await channel.intake.state() == {"cursor": "20"}
        await channel.intake.accept([*messages, channel.message("danke")], {})
        assert await channel.text() == "Gern."


async def test_a_slow_chat_shows_typing_and_holds_up_no_other(channel, tmp_path):
    slow = Slow()
    async with running(tmp_path, channel, [slow.skill]):
        await channel.say("lange warten")
        await channel.typing.wait()
        await channel.say("danke", chat="test:family")
        assert await channel.text() == "Gern."
        slow.release.set()
        assert await channel.text() == "fertig"


async def test_stopping_finishes_what_is_in_hand_and_keeps_the_rest(channel, tmp_path):
    slow = Slow()
    async with running(tmp_path, channel, [slow.skill]) as dispatcher:
        await channel.say("lange warten", "danke")
        await slow.in_hand()
        asyncio.get_running_loop().call_soon(slow.release.set)
        await dispatcher.stop()
    assert await channel.text() == "fertig"
    assert channel.sent.empty()
    async with running(tmp_path, channel):
        assert await channel.text() == "Gern."


async def test_a_message_that_was_cut_off_is_handled_after_the_restart(channel, tmp_path):
    slow = Slow()
    async with running(tmp_path, channel, [slow.skill], grace=0):
        await channel.say("lange warten")
        await slow.in_hand()
    slow.release.set()
    async with running(tmp_path, channel, [slow.skill]):
        assert await channel.text() == "fertig"


@pytest.mark.parametrize(
    ("faults", "arrives"),
    [
        ([RetryLaterError("busy")] * 10, True),
        ([RetryLaterError("timed out", uncertain=True)] * 5, True),
        ([UndeliverableError("blocked")], False),
        ([ZeroDivisionError()] * 5, True),
    ],
)
async def test_no_fault_in_sending_blocks_the_next_reply(faults, arrives, channel, tmp_path):
    channel.faults.extend(faults)
    async with running(tmp_path, channel):
        await channel.say("notiz: Milch", "danke")
        expected = ["Notiert: Milch"] * arrives + ["Gern."]
        assert [await channel.text() for _ in expected] == expected
    assert len(channel.attempts) == len(faults) + len(expected)
    assert len({attempt.key for attempt in channel.attempts}) == 2


async def test_a_yes_that_came_before_the_question_confirms_nothing(channel, tmp_path):
    async with running(tmp_path, channel):
        await channel.say("notiz: Kaiser", "Lösch die Notiz zu Kaiser", "ja")
        texts = [await channel.text() for _ in range(3)]
        assert "vor meiner Frage" in texts[2]
        await channel.say("ja")
        assert "Gelöscht" in await channel.text()


async def test_a_reply_to_any_part_of_an_answer_corrects_its_request(channel, tmp_path):
    async with running(tmp_path, channel):
        await channel.say("merk dir " + "Kaiser " * 40, "notiz: Milch")
        first_part, _, last = [await channel.reply() for _ in range(3)]
        assert last.reply.text.plain == "Notiert: Milch"
        await channel.say("falsch", reply_to=first_part.key)
        assert "„merk dir Kaiser" in await channel.text()


async def test_a_moved_chat_keeps_its_reply_notes_and_permission(channel, tmp_path):
    ben = {"sender": "test:ben", "group": True}
    channel.faults.append(ChatMovedError("test:bigger"))
    async with running(tmp_path, channel):
        await channel.say("notiz: Kaiser anrufen", chat="test:family", **ben)
        resent = await channel.reply()
        assert (resent.chat, resent.reply_to) == ("test:bigger", None)
    async with running(tmp_path, channel):
        for chat in ("test:bigger", "test:family"):
            await channel.say("suche: Kaiser", chat=chat, **ben)
            assert "Kaiser anrufen" in await channel.text()


async def test_a_refused_file_is_reported_in_its_thread_and_its_persons_language(channel, tmp_path):
    async with running(tmp_path, channel):
        await channel.say("/sprache en", chat="test:room")
        await channel.reply()
        channel.faults.append(FileRefusedError("HTTP 413 M_TOO_LARGE", "text"))
        await channel.say("/export", "thanks", chat="test:room", thread="root")
        told, following = await channel.reply(), await channel.text()
    assert (told.chat, told.thread, told.reply.file) == ("test:room", "root", None)
    assert told.reply.text.plain.startswith("I could not send the file")
    assert following == "You're welcome."
    assert sum(attempt.reply.file is not None for attempt in channel.attempts) == 1
