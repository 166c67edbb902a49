"""`gemerkt run` with many reminders pending: its idle load, and how soon a due one leaves.

The real program and python-telegram-bot talk to the tests' fake Bot API on loopback.
"""

import argparse
import asyncio
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from bot.storage.database import DATABASE_FILE, open_database
from skills.reminders import store
from skills.reminders.store import Reminder
from tests.support.fake_telegram import FakeTelegram
from tests.support.program import serving

CHATS = 1000
DAY = 86_400


async def add(folder: Path, dues: list[tuple[int, float]]) -> None:
    async with open_database(folder / DATABASE_FILE) as database, database.transaction() as writer:
        for number, due in dues:
            chat = f"telegram:{number}"
            reminder = Reminder(
                chat=chat,
                thread="",
                sender=chat,
                request="",
                text="Blumen gießen",
                due=due,
                send_at=due,
                changed_at=0,
            )
            await store.save(writer, reminder)


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text(encoding="ascii").rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def main(folder: Path, pending: int, idle: int, samples: int) -> None:
    dice, data = random.Random(0), folder / "data"
    data.mkdir()
    far = [(1 + n % CHATS, time.time() + dice.uniform(DAY, 365 * DAY)) for n in range(pending)]
    await add(data, far)
    async with FakeTelegram() as telegram:
        config = f'[access]\nallow = ["telegram:*"]\n{telegram.config}'
        async with serving(folder, config) as process:
            await telegram.person(1).ask("danke")
            before = processor_seconds(process.pid)
            await asyncio.sleep(idle)
            load = (processor_seconds(process.pid) - before) / idle
            people = [telegram.person(2 + n) for n in range(samples)]
            dues = sorted(time.time() + dice.uniform(2, 20) for _ in people)
            await add(data, [(p.chat.number, due) for p, due in zip(people, dues, strict=True)])
            delays = []
            for person, due in zip(people, dues, strict=True):
                await person.chat.reply()
                delays.append(time.time() - due)
    print(f"{pending:,} pending: {load:.2%} of a core over {idle} s")
    print(f"{samples} due: median {statistics.median(delays):.2f} s late, most {max(delays):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pending", type=int, default=100_000)
    parser.add_argument("--idle", type=int, default=60, help="seconds")
    parser.add_argument("--samples", type=int, default=100)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch), arguments.pending, arguments.idle, arguments.samples))
