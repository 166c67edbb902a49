"""When a reminder is sent next: at a lead time, at its own time, or again until it is done."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from enum import Enum, auto

from skills.language.times.schedule import instant, is_after, plus
from skills.reminders.store import Reminder

# In seconds. Showing a reminder twice is better than losing it, but not for ever.
_RETRY_PAUSES = (2, 10, 60, 600, 3600, 6 * 3600)
_EARLY_REPEATS, _EARLY_PAUSE, _LATER_PAUSE = 4, timedelta(minutes=30), timedelta(hours=2)
FEED_RECHECK = 15 * 60
"""The seconds after which a standing lead time looks into its feeds again at the latest."""
_MORNING, _NIGHT = time(8), time(22)


class Occasion(Enum):
    """Why a reminder is sent."""

    LEAD = auto()
    DUE = auto()
    AGAIN = auto()
    """It has come, and is not marked done."""


def occasion(reminder: Reminder, now: datetime) -> Occasion:
    if not reminder.delivered and not is_after(reminder.moment, now):
        return Occasion.DUE
    return Occasion.AGAIN if reminder.unanswered else Occasion.LEAD


def lead_moments(reminder: Reminder) -> list[datetime]:
    moments = (lead.before(reminder.moment) for lead in reminder.lead_times)
    return [moment for moment in moments if is_after(reminder.moment, moment)]


def planned(reminder: Reminder, now: datetime) -> Reminder:
    """Return the reminder with the next time at which it is to be sent."""
    if reminder.feed:
        # Only the feeds can tell, and the delivery looks into them.
        return replace(reminder, send_at=now.timestamp(), attempts=0)
    moments = [_again_at(reminder, now)] if reminder.unanswered else []
    if not reminder.delivered:
        moments += [reminder.moment, *(m for m in lead_moments(reminder) if is_after(m, now))]
    return replace(
        reminder, send_at=min((m.timestamp() for m in moments), default=None), attempts=0
    )


def at(reminder: Reminder, moment: datetime, now: datetime) -> Reminder:
    """Return the reminder pending at this moment. Its lead times go along."""
    return planned(replace(reminder, due=moment.timestamp(), delivered=False, unanswered=0), now)


def advanced(reminder: Reminder, now: datetime) -> Reminder | None:
    """Return the reminder at its next occurrence, or None if it has none.

    All missed occurrences count as one.
    """
    if reminder.feed:
        return planned(reminder, now)
    after = now if is_after(now, reminder.moment) else reminder.moment
    following = reminder.schedule.after(after) if reminder.rule else None
    return at(reminder, following, now) if following else None


def answered(reminder: Reminder, now: datetime) -> Reminder:
    """Return the reminder so that it no longer repeats for the occurrence that has come."""
    return planned(replace(reminder, unanswered=0), now)


def after_delivery(reminder: Reminder, now: datetime) -> Reminder:
    if reminder.feed:
        return planned(replace(reminder, came_at=now.timestamp()), now)
    match occasion(reminder, now):
        case Occasion.DUE:
            following = advanced(reminder, now) or replace(reminder, delivered=True)
            repeats = reminder.until_done and not reminder.ends_when_done
            reminder = replace(following, came_at=now.timestamp(), unanswered=int(repeats))
        case Occasion.AGAIN:
            reminder = replace(reminder, unanswered=reminder.unanswered + 1)
    return planned(reminder, now)


def after_failure(reminder: Reminder, now: datetime) -> Reminder:
    if reminder.attempts >= len(_RETRY_PAUSES):
        return given_up(reminder, now)
    send_at = now.timestamp() + _RETRY_PAUSES[reminder.attempts]
    if occasion(reminder, now) is not Occasion.DUE and not reminder.delivered:
        send_at = min(send_at, reminder.due)
    return replace(reminder, send_at=send_at, attempts=reminder.attempts + 1)


def given_up(reminder: Reminder, now: datetime) -> Reminder:
    """Return the reminder after a delivery has been given up.

    A series advances; a one-off stays in the list, marked as not delivered.
    """
    if reminder.feed:
        return replace(after_delivery(reminder, now), send_at=now.timestamp() + FEED_RECHECK)
    if occasion(reminder, now) is not Occasion.DUE:
        return answered(reminder, now)
    return advanced(reminder, now) or replace(reminder, send_at=None)


def _again_at(reminder: Reminder, now: datetime) -> datetime:
    now = now.astimezone(reminder.moment.tzinfo)
    if reminder.unanswered <= _EARLY_REPEATS:
        return plus(now, _EARLY_PAUSE)
    later = plus(now, _LATER_PAUSE)
    if _MORNING <= later.time() <= _NIGHT:
        return later
    day = later.date() + timedelta(days=later.time() > _NIGHT)
    return instant(datetime.combine(day, _MORNING), now.tzinfo)
