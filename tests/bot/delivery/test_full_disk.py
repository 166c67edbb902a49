"""A real database whose files the kernel does not let grow."""

import resource

import pytest

from bot.channels.base import RetryLaterError
from bot.storage.database import DATABASE_FILE, StorageUnavailableError
from skills.core.skill import Result, Risk, Skill, Wording
from skills.language.reply import Text
from tests.bot.delivery.test_reminders import overdue
from tests.support.matrix_people import eventually
from tests.support.scripted_channel import Slow, running
from tests.support.stored import query


class Disk:
    def __init__(self, folder, caplog):
        self._log_file = folder / f"{DATABASE_FILE}-wal"
        self._limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        self._caplog = caplog

    def fill(self):
        """Every commit appends to the write-ahead log."""
        size = self._log_file.stat().st_size
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, self._limits[1]))

    def make_room(self):
        resource.setrlimit(resource.RLIMIT_FSIZE, self._limits)

    async def stays_full_for_a_while(self):
        await eventually(lambda: self._caplog.text.count("Cannot write to the database") >= 8)
        self.make_room()


@pytest.fixture
def disk(tmp_path, caplog):
    disk = Disk(tmp_path, caplog)
    yield disk
    disk.make_room()
    assert query(tmp_path, "PRAGMA integrity_check") == [("ok",)]


async def test_what_was_acknowledged_waits_and_what_is_new_is_refused(channel, disk, tmp_path):
    slow = Slow()
    async with running(tmp_path, channel, [slow.skill]):
        await channel.say("lange warten", "notiz: Milch")
        await slow.in_hand()
        disk.fill()
        slow.release.set()
        later = [channel.message("notiz: Tee")]
        with pytest.raises(StorageUnavailableError):
            await channel.intake.accept(later, {"cursor": "3"})
        assert await channel.intake.state() == {}
        await disk.stays_full_for_a_while()
        assert not channel.attempts

        await channel.intake.accept(later, {"cursor": "3"})
        texts = [await channel.text() for _ in range(3)]
    assert texts == ["fertig", "Notiert: Milch", "Notiert: Tee"]
    assert query(tmp_path, "SELECT text FROM notes ORDER BY id") == [("Milch",), ("Tee",)]


async def test_an_outside_effect_is_not_repeated(channel, disk, tmp_path):
    calls = []

    async def book(call):
        calls.append(call)
        disk.fill()
        return Result(Text.of("gebucht"))

    wordings = {"de": Wording(names=("Buchung",), rules=("buchen",))}
    skill = Skill(key="book", wordings=wordings, risk=Risk.WRITES, run=book, acts_outside=True)
    async with running(tmp_path, channel, [skill]):
        await channel.say("buchen")
        await disk.stays_full_for_a_while()
        assert "ob es gewirkt hat" in await channel.text()
    assert len(calls) == 1


@pytest.mark.parametrize("kind", ["reply", "reminder"])
@pytest.mark.parametrize("faults", [[], [RetryLaterError("cut", uncertain=True)]])
async def test_nothing_is_sent_again_because_recording_it_fails(
    kind, faults, channel, disk, tmp_path, monkeypatch
):
    monkeypatch.setattr("skills.reminders.occurrences._RETRY_PAUSES", (0,))
    channel.faults.extend(faults)
    send = channel.send

    async def send_as_the_disk_fills(outgoing):
        if not channel.attempts:
            disk.fill()
        return await send(outgoing)

    channel.send = send_as_the_disk_fills
    if kind == "reminder":
        await overdue(tmp_path)
    async with running(tmp_path, channel):
        if kind == "reply":
            await channel.say("notiz: Tee")
        await disk.stays_full_for_a_while()
        assert len(channel.attempts) == 1
        assert "Tee" in await channel.text()
        await channel.say("danke")
        assert await channel.text() == "Gern."
    assert len(channel.attempts) == 2 + len(faults)
