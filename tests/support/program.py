"""The real `gemerkt` command as a child process."""

import asyncio
import contextlib
import os
import sys

from tests.support.forking import fork

GEMERKT = [sys.executable, "-m", "bot"]
FORKING = False
"""Whether `serving` skips the imports. The tests turn it on; the benchmarks time a real start."""


def clean_environment(**extra):
    return {k: v for k, v in os.environ.items() if not k.startswith("GEMERKT_")} | extra


@contextlib.asynccontextmanager
async def serving(folder, config):
    """`gemerkt run` with this config text. Its data and `bot.log` stay in the folder."""
    (folder / "config.toml").write_text(config, encoding="utf-8")
    process = await _start(folder)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
        try:
            await asyncio.wait_for(process.wait(), 20)
        except TimeoutError:
            process.kill()
            await process.wait()
            raise


async def _start(folder):
    arguments = ("run", "--config", "config.toml", "--data", "data")
    environment, log = clean_environment(GEMERKT_LEARNING__ENCODER="none"), folder / "bot.log"
    with log.open("ab") as output:
        if FORKING:
            return await fork(arguments, folder, environment, log)
        return await asyncio.create_subprocess_exec(
            *GEMERKT, *arguments, cwd=folder, env=environment, stdout=output, stderr=output
        )
