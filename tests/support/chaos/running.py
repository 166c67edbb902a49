"""The run itself. The seed fixes messages, faults and kills; the machine decides their timing."""

import asyncio
import contextlib
import json
import random
import time
from collections import Counter
from dataclasses import dataclass, field, replace

from tests.support.chaos.appointments import NAME, Appointments
from tests.support.chaos.checking import check
from tests.support.chaos.matrix import matrix_side
from tests.support.chaos.telegram import telegram_side
from tests.support.chaos.traffic import Traffic, bookings
from tests.support.program import serving
from tests.support.stored import query

EARLY_KILLS = 0.1
FAULTS_A_LIFE = 2


@dataclass(frozen=True)
class Size:
    messages: int
    """Like `senders` and `restarts`, for each messenger."""
    senders: int
    kills: int
    restarts: int
    patience: float = 150
    """Seconds without progress. The default is longer than the bot's longest pause."""


@dataclass
class Outcome:
    findings: dict = field(default_factory=dict)
    faults_met: dict = field(default_factory=dict)
    faults: dict = field(default_factory=dict)
    """Empty if every guarantee held."""
    kills_with_work: int = 0
    """Kills that left a message unhandled in the inbox, or a reply in the outbox."""
    integrity: str = ""


async def run(folder, synapse, size, seed, tell=lambda line: None):
    async with (
        telegram_side(size.senders) as telegram,
        matrix_side(synapse, size.senders) as matrix,
        bookings() as service,
    ):
        return await _Run(folder, (telegram, matrix), service, size, seed).play(tell)


class _Run:
    def __init__(self, folder, sides, service, size, seed):
        self._folder, self._service, self._size = folder, service, size
        self._chance = random.Random(seed)
        self._traffic = [Traffic(side, size.messages, self._chance) for side in sides]
        self._restarts = self._chance.sample(range(size.kills), size.restarts)
        self._outcome = Outcome()
        self._appointments = Appointments(folder / "data", random.Random(seed))
        allowed = json.dumps([sender for side in sides for sender in side.senders])
        self._config = f"[access]\nallow = {allowed}\nmessages_per_minute = 1000000\n" + "".join(
            part.config for part in (*sides, service)
        )

    async def play(self, tell):
        async with asyncio.TaskGroup() as tasks:
            writers = [tasks.create_task(traffic.write()) for traffic in self._traffic]
            for life in range(self._size.kills + 1):
                async with serving(self._folder, self._config) as process:
                    await self._live(life, process)
                handled = ", ".join(f"{t.side.name} {self._handled(t)}" for t in self._traffic)
                tell(f"life {life + 1}: {handled}")
            for writer in writers:
                writer.cancel()
        return await self._judge()

    async def _live(self, life, process):
        if life == 0:
            await self._meet(process)
        for traffic in self._traffic:
            traffic.release(self._size.messages * (life + 1) // (self._size.kills + 1))
        if life == self._size.kills:
            # What is still missing after that is for the check to find.
            with contextlib.suppress(TimeoutError):
                await self._until(process, self._is_done)
            return
        for traffic in self._traffic * FAULTS_A_LIFE:
            traffic.side.disturb(self._chance)
        await self._until_a_random_moment(life, process)
        process.kill()
        await process.wait()
        self._outcome.kills_with_work += self._has_work()
        for traffic in self._traffic:
            self._appointments.plant(traffic.side)

    async def _meet(self, process):
        log = self._folder / "bot.log"
        await self._until(process, lambda: log.read_bytes().count(b"Connected to") >= 2)
        for traffic in self._traffic:
            await traffic.side.meet()

    async def _until_a_random_moment(self, life, process):
        """Now and then during the start; else part of the way through one messenger's work."""
        early, share = self._chance.random() < EARLY_KILLS, self._chance.random()
        traffic = self._traffic[life % len(self._traffic)]
        before = self._handled(traffic)
        if life in self._restarts:
            await self._until(process, lambda: self._handled(traffic) > before)
            await asyncio.gather(*(each.side.restart() for each in self._traffic))
        elif early and life:
            await asyncio.sleep(3 * share)
            return
        goal = before + 1 + int(0.8 * share * (traffic.released - before - 1))
        await self._until(
            process,
            lambda: (
                (handled := self._handled(traffic)) >= goal
                and (self._has_work(traffic.side.name) or handled == traffic.released)
            ),
        )

    async def _until(self, process, condition):
        progress, since = None, time.monotonic()
        while not condition():
            assert process.returncode is None, (self._folder / "bot.log").read_text()[-4000:]
            if time.monotonic() - since > self._size.patience:
                now = [self._handled(traffic) for traffic in self._traffic]
                if now == progress:
                    raise TimeoutError(f"nothing moves after {now} messages")
                progress, since = now, time.monotonic()
            await asyncio.sleep(0.01)

    def _handled(self, traffic):
        sql = "SELECT count(*) FROM inbox WHERE message IS NULL AND chat LIKE ? || '%'"
        return self._query(sql, traffic.side.name)[0][0]

    def _has_work(self, messenger=""):
        sql = (
            "SELECT 1 FROM (SELECT chat FROM inbox WHERE message IS NOT NULL"
            " UNION ALL SELECT chat FROM outbox) WHERE chat LIKE ? || '%' LIMIT 1"
        )
        return bool(self._query(sql, messenger))

    def _is_done(self):
        soon = self._query("SELECT 1 FROM reminders WHERE send_at < ?", time.time() + 900)
        handled = all(self._handled(t) >= t.released for t in self._traffic)
        return handled and not (soon or self._has_work())

    def _query(self, sql, *parameters):
        return query(self._folder / "data", sql, *parameters)

    async def _judge(self):
        outcome = self._outcome
        for traffic in self._traffic:
            side, reminders = traffic.side, Counter()
            for number, chat in enumerate(traffic.chats):
                sql = "SELECT text FROM notes WHERE chat = ? ORDER BY id"
                chat.notes = [text for (text,) in self._query(sql, side.chats[number])]
                chat.calls = [
                    t for t in self._service.tickets if t.startswith(traffic.prefix(number))
                ]
                shown = await side.shown(number)
                chat.shown = [text for text in shown if not NAME.search(text)]
                reminders.update(self._appointments.count(side.chats[number], shown))
            findings = outcome.findings[side.name] = replace(check(traffic.chats), **reminders)
            outcome.faults_met[side.name] = side.faults_met
            if faults := findings.faults(may_show_twice=side.may_show_twice):
                outcome.faults[side.name] = faults
        outcome.integrity = "; ".join(line for (line,) in self._query("PRAGMA integrity_check"))
        if outcome.integrity != "ok":
            outcome.faults["database"] = outcome.integrity
        return outcome
