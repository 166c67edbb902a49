"""From the start of the process to its first answer, and its memory with both messengers.

The real program, without an encoder, talks to the tests' fake Bot API and to a real Synapse on
loopback. The message already waits when it starts. As in the Docker image, its modules are
compiled beforehand, here by a start that is not counted.
"""

import argparse
import asyncio
import json
import os
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from benchmarks.pending_reminders import processor_seconds
from benchmarks.throughput import resident_megabytes
from benchmarks.throughput_messages import LESSONS
from tests.support.fake_telegram import FakeTelegram
from tests.support.matrix_people import Account, Person, eventually, register
from tests.support.program import GEMERKT, clean_environment, serving
from tests.support.synapse import running_synapse

FIRST_MESSAGES = {
    "a rule": "notiz: Kaiser zurückrufen",
    "similarity": "Wie hoch fliegen Schwalben?",
}

Start = Callable[[str], Awaitable[tuple[float, float]]]
"""Seconds until the answer to this text: by the clock, and of the program's processor time."""


async def start_chat(folder: Path, text: str) -> tuple[float, float]:
    begun = time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        *(*GEMERKT, "chat", "--json", "--data", "chat"),
        cwd=folder,
        env=clean_environment(GEMERKT_LEARNING__ENCODER="none"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    process.stdin.write(json.dumps({"text": text}).encode() + b"\n")
    json.loads(await process.stdout.readline())
    seconds = time.perf_counter() - begun, processor_seconds(process.pid)
    await process.communicate(b"")
    return seconds


async def start_run(
    folder: Path, config: str, telegram: FakeTelegram, text: str
) -> tuple[float, float]:
    person = telegram.person(1)
    person.say(text)
    begun = time.perf_counter()
    async with serving(folder, config) as process:
        try:
            await person.chat.reply()
        except TimeoutError as error:
            error.add_note((folder / "bot.log").read_text(encoding="utf-8"))
            raise
        return time.perf_counter() - begun, processor_seconds(process.pid)


async def report(name: str, start: Start, repeats: int) -> None:
    for stage, text in FIRST_MESSAGES.items():
        walls, processors = zip(*[await start(text) for _ in range(repeats)], strict=True)
        print(
            f"{name}, answered by {stage}: median {statistics.median(walls):.2f} s,"
            f" most {max(walls):.2f} s, {statistics.median(processors):.2f} s CPU",
            flush=True,
        )


async def memory_in_use(
    folder: Path, config: str, telegram: FakeTelegram, anna: Person, bot: Account
) -> float:
    """After a conversation through each messenger, encrypted on Matrix, with lessons in it."""
    log = folder / "bot.log"
    log.unlink()
    async with serving(folder, config) as process:
        await eventually(lambda: b"Connected to Matrix" in log.read_bytes())
        room, ben = await anna.room_with(bot), telegram.person(2)
        for text in (*LESSONS, "Erinnere mich morgen um 15 Uhr an Tee", "Tee auf die Liste"):
            await asyncio.gather(anna.ask(room, text), ben.ask(text))
        return resident_megabytes(process.pid)


async def main(folder: Path, homeserver: str, repeats: int) -> None:
    await start_chat(folder, FIRST_MESSAGES["similarity"])
    await report("chat", partial(start_chat, folder), repeats)
    bot = await register(homeserver, "gemerkt")
    anna = await Person(homeserver, await register(homeserver, "anna")).log_in()
    try:
        async with FakeTelegram() as telegram:
            config = (
                f'[access]\nallow = ["telegram:*", "{anna.sender}"]\n{telegram.config}\n'
                f'[matrix]\nhomeserver = "{homeserver}"\n'
                f'user = "{bot.id}"\npassword = "{bot.password}"\n'
            )
            start = partial(start_run, folder, config, telegram)
            await start(FIRST_MESSAGES["a rule"])
            megabytes = await memory_in_use(folder, config, telegram, anna, bot)
            print(f"run: {megabytes:.0f} MB resident with both messengers", flush=True)
            await report("run", start, repeats)
    finally:
        await anna.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        tempfile.TemporaryDirectory() as server,
        running_synapse(Path(server)) as synapse,
    ):
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.setdefault("PYTHONPYCACHEPREFIX", f"{scratch}/compiled")
        asyncio.run(main(Path(scratch), synapse.url, arguments.repeats))
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
