"""A person whose client is matrix-js-sdk, as in Element, and excludes unsigned devices."""

import asyncio
import contextlib
import json
from collections import Counter
from pathlib import Path

from tests.support.environments import node_environment
from tests.support.matrix_people import PATIENCE

SCRIPT = Path(__file__).with_suffix(".mjs")


class StrictPerson:
    def __init__(self, account, process, log_file):
        self.id = account.id
        self.sender = f"matrix:{account.id}"
        self._process = process
        self._log_file = log_file
        self._heard = Counter()

    async def command(self, *command):
        self._process.stdin.write(json.dumps(command).encode() + b"\n")
        line = b""
        with contextlib.suppress(TimeoutError):
            line = await asyncio.wait_for(self._process.stdout.readline(), PATIENCE)
        assert line, f"No answer to {command[0]}:\n{self._log_file.read_text()[-4000:]}"
        return json.loads(line)

    async def room_with(self, bot):
        return await self.command("roomWith", bot.id)

    async def sees_signed(self, bot, device):
        await self.command("seesSigned", bot.id, device)

    async def say(self, room, text, extra=None):
        content = {"msgtype": "m.text", "body": text} | (extra or {})
        return await self.command("send", room, "m.room.message", content)

    async def react(self, room, event_id, key):
        relation = {"rel_type": "m.annotation", "event_id": event_id, "key": key}
        return await self.command("send", room, "m.reaction", {"m.relates_to": relation})

    async def reactions_to(self, event_id, at_least):
        return await self.command("reactionsTo", event_id, at_least)

    async def hear(self, room, bot):
        """The bot's next encrypted message: `id`, `thread`, and `content` or else `failure`."""
        self._heard[room] += 1
        return await self.command("message", room, bot.id, self._heard[room] - 1)


@contextlib.asynccontextmanager
async def strict_person(url, account, log_file):
    with log_file.open("wb") as log:
        process = await asyncio.create_subprocess_exec(
            "node",
            SCRIPT,
            cwd=node_environment("strict_client"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
        )
    try:
        person = StrictPerson(account, process, log_file)
        await person.command("logIn", url, account.id, account.password)
        yield person
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        process.stdin.close()
        await process.communicate()
