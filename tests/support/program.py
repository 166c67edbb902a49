"""The real `gemerkt` command as a child process."""

import asyncio
import contextlib
import os
import sys

GEMERKT = [sys.executable, "-m", "bot"]


def clean_environment(**extra):
    return {k: v for k, v in os.environ.items() if not k.startswith("GEMERKT_")} | extra


@contextlib.asynccontextmanager
async def serving(folder, config):
    """`gemerkt run` with this config text. Its data and `bot.log` stay in the folder."""
    (folder / "config.toml").write_text(config, encoding="utf-8")
    with (folder / "bot.log").open("ab") as log:
        process = await asyncio.create_subprocess_exec(
            *GEMERKT,
            *("run", "--config", "config.toml", "--data", "data"),
            cwd=folder,
            env=clean_environment(GEMERKT_LEARNING__ENCODER="none"),
            stdout=log,
            stderr=log,
        )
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
