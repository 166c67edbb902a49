"""Checks the calendar feeds by fetching and reading each. It stores nothing."""

import asyncio
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.calendars.feeds import left_out
from bot.calendars.source import fetch
from bot.config.calendar_schema import FeedSettings
from bot.config.loader import Config
from bot.ops.checks.result import CheckResult, fault, ok, warning
from skills.documents.text import DocumentError
from skills.reminders.ics_reader import read_calendar


async def check_calendars(config: Config) -> list[CheckResult]:
    feeds = config.settings.calendar.labelled()
    return await asyncio.gather(*(_check(config, label, feed) for label, feed in feeds))


async def _check(config: Config, label: str, feed: FeedSettings) -> CheckResult:
    now = datetime.now(ZoneInfo(config.settings.timezone))
    try:
        calendar = await read_calendar(await fetch(feed, config.folder), now)
    except DocumentError as error:
        return fault(f"{label}: {error}; mend or remove it")
    if calendar.left_out:
        return warning(f"{label}: {left_out(calendar.left_out)}; mend them in the calendar")
    if ahead := sum(event.end >= now.timestamp() for event in calendar.events):
        return ok(f"{label}: dates ahead: {ahead:,}")
    return warning(f"{label}: has no dates ahead; get this year's calendar")
