"""Keeps the feeds up to date, with the last good copy of each, and says who sees them."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from bot.background import in_background
from bot.calendars import subscriptions
from bot.calendars.source import fetch
from bot.config.calendar_schema import FeedSettings
from bot.config.loader import Config
from bot.people.access import Access
from bot.people.links import Links
from bot.storage.database import Database
from skills.core.feeds import Event, Feed
from skills.core.message import Address
from skills.core.storage import Table
from skills.documents.text import DocumentError
from skills.reminders import store
from skills.reminders.ics_reader import Calendar, read_calendar

log = logging.getLogger(__name__)

TABLES = (Table("feed_copies", moves_with_chat=False, personal=None),)

_TICK = timedelta(minutes=1)
_URL_EVERY, _RETRY = timedelta(hours=1), timedelta(minutes=10)
# Even an unchanged feed is read again, since the span of its occurrences moves on.
_EXPAND_EVERY = timedelta(days=7)


@dataclass(slots=True)
class _State:
    """A configured feed, its last good copy, and how the last try went."""

    settings: FeedSettings
    label: str
    feed: Feed | None = None
    content: bytes = b""
    expanded_at: float = 0
    left_out: int = 0
    tried_at: datetime | None = None
    failure: str = ""

    def is_due(self, now: datetime) -> bool:
        usual = _URL_EVERY if self.settings.is_url else _TICK
        return not self.tried_at or abs(now - self.tried_at) >= (_RETRY if self.failure else usual)

    @property
    def problem(self) -> str:
        if self.failure:
            kept = " (its last good copy is in use)" if self.feed else ""
            return f"{self.label}: {self.failure}{kept}"
        return f"{self.label}: {left_out(self.left_out)}" if self.left_out else ""


def left_out(count: int) -> str:
    return f"events left out because they are damaged or repeat too often: {count:,}"


class Feeds:
    """The feeds of `calendar.feeds`."""

    def __init__(self, config: Config, database: Database, access: Access, links: Links) -> None:
        self._links = links
        self._config, self._database, self._access = config, database, access
        self._offset = 0.0
        """How far the caller's clock is ahead: a script sets its own."""
        self._zone = ZoneInfo(config.settings.timezone)
        feeds = config.settings.calendar.labelled()
        self._states = [_State(settings, label) for label, settings in feeds]

    @property
    def problems(self) -> list[str]:
        return [state.problem for state in self._states if state.problem]

    def visible_to(self, address: Address, *, group: bool) -> list[Feed]:
        """Return the feeds that this account may look into from this chat."""
        sees = partial(subscriptions.may_see, self._access, address=address, group=group)
        return [state.feed for state in self._states if state.feed and sees(state.settings)]

    def reaching(self, person: str, chat: str, *, group: bool) -> list[Feed]:
        """Return the feeds for a person's reminders, which their linked accounts share."""
        ways = subscriptions.addresses(self._links, person, chat)
        return list(dict.fromkeys(f for way in ways for f in self.visible_to(way, group=group)))

    async def load(self) -> None:
        """Take up the stored copies, and delete those of feeds that are no longer configured."""
        keys = json.dumps([state.settings.key for state in self._states])
        unused = "FROM feed_copies WHERE feed NOT IN (SELECT value FROM json_each(?))"
        if await self._database.row(f"SELECT 1 {unused}", keys):
            async with self._database.transaction() as writer:
                await writer.execute(f"DELETE {unused}", keys)
        for state in self._states:
            row = await self._database.row(
                "SELECT content, CAST(calendar AS BLOB), expanded_at FROM feed_copies"
                " WHERE feed = ?",
                state.settings.key,
            )
            try:
                if row:
                    name, events, skipped = json.loads(row[1])
                    calendar = Calendar(name, [Event(*event) for event in events], skipped)
                    await self._use(state, row[0], calendar, row[2])
            except (ValueError, TypeError):
                log.warning("%s: its stored copy is damaged", state.label)

    async def refresh(self, now: datetime) -> None:
        """Do what is due. Never raises: what fails is tried again later."""
        await self.subscribe(now)
        self._offset = now.timestamp() - time.time()
        for state in self._states:
            if state.is_due(now):
                before = state.problem
                await self._refresh(state, now.astimezone(self._zone))
                if state.problem not in ("", before):
                    log.warning("%s", state.problem)

    async def subscribe(self, now: datetime) -> None:
        """Give the configured lead times to the chats that have not had them. Never raises."""
        try:
            await subscriptions.update(
                self._database, self._config.settings, self._access, self._links, now
            )
        except Exception:
            log.exception("Could not update the lead times of the calendar feeds")

    async def _refresh(self, state: _State, now: datetime) -> None:
        state.tried_at, failure = now, ""
        try:
            content = await fetch(state.settings, self._config.folder)
            if content != state.content or not content:
                await self._read(state, content, now)
        except DocumentError as error:
            failure = str(error)
        except Exception as error:
            failure = f"could not be updated ({type(error).__name__})"
        state.failure = failure
        if (
            state.content
            and abs(now.timestamp() - state.expanded_at) > _EXPAND_EVERY.total_seconds()
        ):
            try:
                await self._read(state, state.content, now)
            except Exception as error:
                state.failure = failure or f"could not be read again ({type(error).__name__})"

    async def _read(self, state: _State, content: bytes, now: datetime) -> None:
        calendar = await read_calendar(content, now)
        stored = await asyncio.to_thread(json.dumps, calendar)
        async with self._database.transaction() as writer:
            await writer.execute(
                "INSERT OR REPLACE INTO feed_copies VALUES (?, ?, ?, ?)",
                *(state.settings.key, content, stored, now.timestamp()),
            )
        await self._use(state, content, calendar, now.timestamp())
        async with self._database.transaction() as writer:
            await store.wake_feed_leads(writer, time.time() + self._offset)

    async def _use(self, state: _State, content: bytes, calendar: Calendar, at: float) -> None:
        name, hour = (
            state.settings.name or calendar.name,
            self._config.settings.reminders.default_time,
        )
        state.feed = await asyncio.to_thread(Feed, state.settings.key, name, calendar.events, hour)
        state.content, state.expanded_at, state.left_out = content, at, calendar.left_out


@asynccontextmanager
async def keep_fresh(feeds: Feeds) -> AsyncIterator[None]:
    """Refresh the feeds in the background for the duration of the block."""

    async def work() -> None:
        while True:
            await feeds.refresh(datetime.now(UTC))
            await asyncio.sleep(_TICK.total_seconds())

    async with in_background(work()):
        yield
