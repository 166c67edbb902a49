"""Lead times and series that fall due around the kills. They are stored while the bot is down."""

import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from bot.storage.database import DATABASE_FILE
from skills.language.times.schedule import Recurrence, Schedule, Unit, wall_of

NAME = re.compile(r"Termin\d+")
_SOONEST, _LATEST = 1, 6


class Appointments:
    def __init__(self, data, chance):
        self._file, self._chance = data / DATABASE_FILE, chance
        self.set = defaultdict(list)
        """The names in each chat."""

    def plant(self, side):
        """One appointment whose lead time comes within seconds, and one daily series."""
        zone = ZoneInfo("UTC")
        for is_series in (False, True):
            number = self._chance.randrange(len(side.senders))
            chat, name = side.chats[number], f"Termin{sum(map(len, self.set.values()))}"
            seconds = self._chance.randint(_SOONEST, _LATEST)
            soon = datetime.now(zone).replace(microsecond=0) + timedelta(seconds=seconds)
            daily = Schedule.repeating(Recurrence(Unit.DAY), wall_of(soon), zone).rule
            rule, leads, due = (
                (daily, "", soon) if is_series else ("", "60m", soon + timedelta(hours=1))
            )
            with closing(sqlite3.connect(self._file)) as database, database:
                database.execute(
                    "INSERT INTO reminders (chat, thread, sender, request, text, rule, leads, due,"
                    " send_at, attempts, delivered, changed_at)"
                    " VALUES (?, '', ?, ?, ?, ?, ?, ?, ?, 0, 0, 0)",
                    (
                        chat,
                        side.senders[number],
                        name,
                        name,
                        rule,
                        leads,
                        *map(datetime.timestamp, (due, soon)),
                    ),
                )
            self.set[chat].append(name)

    def count(self, chat, shown):
        """How many of the chat's were not shown, and how many more than once."""
        seen = Counter(name for text in shown for name in NAME.findall(text))
        return Counter(
            reminders=len(self.set[chat]),
            reminders_lost=sum(not seen[name] for name in self.set[chat]),
            reminders_twice=sum(times - 1 for times in seen.values()),
        )
