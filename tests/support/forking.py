"""`gemerkt` as a fork of a process that has done its imports, which are most of a start."""

import asyncio
import gc
import multiprocessing
import os
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "bot.cli.main",
        "bot.serve",
        "bot.channels.matrix",
        "bot.channels.telegram",
        "learning.similarity.model",
    ]
)


class Fork:
    """As much of `asyncio.subprocess.Process` as the tests use."""

    def __init__(self, process):
        self._process = process
        self.pid, self.kill, self.terminate = process.pid, process.kill, process.terminate

    @property
    def returncode(self):
        return self._process.exitcode

    async def wait(self):
        while self.returncode is None:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return self.returncode


async def fork(arguments, folder, environment, log):
    process = _CONTEXT.Process(target=_run, args=(arguments, folder, environment, log))
    await asyncio.to_thread(process.start)
    return Fork(process)


def _run(arguments, folder, environment, log):
    from bot.cli.main import main

    # A collection would touch, and so copy, every page that the fork shares.
    gc.freeze()
    with log.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.exit(main(arguments))
