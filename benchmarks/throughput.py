"""Many chats at once, in one process, with an fsync before anything is acknowledged or said.

rate:   messages a second, for the mix and for each kind alone
memory: resident memory over a long run
model:  the other chats' latency while one waits for a scripted model
"""

import argparse
import asyncio
import os
import statistics
import time
from pathlib import Path

from benchmarks.throughput_chats import Chats, open_chats
from benchmarks.throughput_messages import MIX
from bot.assistant import counters
from tests.support.scripted_llm import ScriptedLlm

MEMORY_SAMPLES = 10
MODEL_WAIT = 30
UNHURRIED_RATE = 50
"""Messages a second. Near the limit, latency would only measure the queue."""


def resident_megabytes(pid: int | str = "self") -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text(encoding="ascii").split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


async def timed(chats: Chats, count: int, mix: dict[str, int]) -> str:
    before = await counters.totals(chats.app.database)
    wall, processor = time.perf_counter(), time.process_time()
    await chats.talk(count, mix)
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    totals = await counters.totals(chats.app.database) - before
    stages = ", ".join(
        f"{name.removeprefix('stage.')} {amount / count:.0%}"
        for name, amount in totals.most_common()
        if name.startswith("stage.")
    )
    return f"{count / wall:5.0f} a second, {processor / count * 1000:.2f} ms CPU each ({stages})"


async def rate(options: argparse.Namespace) -> None:
    count = options.messages or 5000
    print(f"Mix in per cent: {MIX}")
    async with open_chats(options.chats, options.encoder) as chats:
        print(f"{'mix':<11}{await timed(chats, count, MIX)}")
        for kind in MIX:
            print(f"{kind:<11}{await timed(chats, count // 5, {kind: 1})}")


async def memory(options: argparse.Namespace) -> None:
    step = (options.messages or 100_000) // MEMORY_SAMPLES
    async with open_chats(options.chats, options.encoder) as chats:
        for sample in range(1, MEMORY_SAMPLES + 1):
            speed = await timed(chats, step, MIX)
            print(f"{sample * step:>7,}: {resident_megabytes():5.1f} MB, {speed}", flush=True)


async def model(options: argparse.Namespace) -> None:
    # The others keep to what needs no model, so that the script's one wait meets the right chat.
    mix = {kind: share for kind, share in MIX.items() if kind != "similarity"}
    pause = options.chats / UNHURRIED_RATE

    async def report(name: str, seconds: float) -> None:
        latencies = await chats.talk(int((seconds - 2 * pause) * UNHURRIED_RATE), mix, pause)
        cuts = [1000 * cut for cut in statistics.quantiles(latencies, n=100)]
        print(f"{name:<7}{len(latencies)} messages, median {cuts[49]:.1f}, p99 {cuts[98]:.1f} ms")

    async with ScriptedLlm() as llm:
        llm.default = {"skill": None, "confidence": 0}
        endpoint = {"base_url": llm.base_url, "model": "scripted", "timeout": MODEL_WAIT}
        async with open_chats(options.chats, options.encoder, llm=endpoint) as chats:
            await report("before", MODEL_WAIT - 2)
            llm.hang()
            begun = time.perf_counter()
            waiting = asyncio.create_task(chats.ask("test:patient", "Wie hoch fliegen Schwalben?"))
            await llm.hanging.wait()
            await report("during", MODEL_WAIT - 2)
            overlapped = not waiting.done()
            await waiting
            print(f"One chat waited {time.perf_counter() - begun:.0f} s; throughout: {overlapped}")
            await report("after", MODEL_WAIT - 2)


if __name__ == "__main__":
    parts = {"rate": rate, "memory": memory, "model": model}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--chats", type=int, default=200)
    parser.add_argument("--messages", type=int, help="default: 5,000 for rate, 100,000 for memory")
    parser.add_argument("--encoder", default="none", help="as learning.encoder")
    arguments = parser.parse_args()
    asyncio.run(parts[arguments.part](arguments))
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
