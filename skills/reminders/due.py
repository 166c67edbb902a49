"""What a due reminder says, and what becomes of it."""

from dataclasses import replace
from datetime import datetime

from skills.core.displays import Action, Display
from skills.core.language import Language
from skills.core.reply import Text
from skills.reminders.store import Reminder
from skills.times.wording import spell

DUE = "due"
"""The kind of display."""

# In seconds. Showing a reminder twice is better than losing it, but not for ever.
_RETRY_PAUSES = (2, 10, 60, 600, 3600, 6 * 3600)


def announcement(
    reminder: Reminder, now: datetime, language: Language, *, late: bool
) -> tuple[Text, Display]:
    say, ids = language.say, str(reminder.id)
    lines = [say("reminders.due", text=reminder.text)]
    if late:
        lines.append(
            say("reminders.late", when=spell(reminder.moment.astimezone(now.tzinfo), language))
        )
    lines.append(say("reminders.due_hint").italic())
    actions = (
        Action("yes", "reminders.cancel", {"ids": ids, "done": DUE}, say("button.done").plain),
        Action("later", "reminders.move", {"ids": ids, "later": 1}, say("button.later").plain),
    )
    return Text.join(lines), Display(DUE, (int(ids),), actions)


def after_delivery(reminder: Reminder, now: datetime) -> Reminder:
    return advanced(reminder, now) or replace(reminder, send_at=None, delivered=True)


def after_failure(reminder: Reminder, now: datetime) -> Reminder:
    if reminder.attempts >= len(_RETRY_PAUSES):
        return given_up(reminder, now)
    send_at = now.timestamp() + _RETRY_PAUSES[reminder.attempts]
    return replace(reminder, send_at=send_at, attempts=reminder.attempts + 1)


def given_up(reminder: Reminder, now: datetime) -> Reminder:
    """A one-off stays in the list, as not delivered."""
    return advanced(reminder, now) or replace(reminder, send_at=None)


def advanced(reminder: Reminder, now: datetime) -> Reminder | None:
    """At its next occurrence. All that were missed count as one."""
    following = reminder.schedule.after(max(now, reminder.moment)) if reminder.rule else None
    return at(reminder, following) if following else None


def at(reminder: Reminder, moment: datetime) -> Reminder:
    due = moment.timestamp()
    return replace(reminder, due=due, send_at=due, attempts=0, delivered=False)
