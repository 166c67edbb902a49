"""Formats reminders for replies and announcements, and computes their state after delivery.

That state covers retries after a failure and the next occurrence of a series.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time

from skills.core.call import Call
from skills.core.displays import ButtonAction, Display
from skills.core.values import SettledTime
from skills.language.locale import Locale
from skills.language.reply import Text
from skills.language.times.format import explain, spell, spell_rule
from skills.language.words import shorten
from skills.reminders.store import Reminder

LISTED = "reminders"
"""The kind of display."""
MOST_SHOWN = 50
_LONGEST_IN_A_LIST = 200
DUE = "due"
"""The kind of display."""
# In seconds. Showing a reminder twice is better than losing it, but not for ever.
_RETRY_PAUSES = (2, 10, 60, 600, 3600, 6 * 3600)


def when(call: Call, reminder: Reminder) -> Text:
    first = spell(reminder.moment.astimezone(call.now.tzinfo), call.language)
    if not reminder.rule:
        return Text.of(first)
    rule = spell_rule(reminder.schedule, call.language)
    return call.language.say("reminders.recurring", when=first, rule=rule)


def line(call: Call, reminder: Reminder) -> Text:
    lost = reminder.send_at is None and not reminder.delivered
    return call.language.say(
        "reminders.line_undelivered" if lost else "reminders.line",
        when=when(call, reminder),
        text=shorten(reminder.text, _LONGEST_IN_A_LIST),
    )


def counted(call: Call, key: str, reminders: Sequence[Reminder]) -> Text:
    lines = Text.bullets(line(call, reminder) for reminder in reminders)
    return Text.join((call.language.say(key, count=len(reminders)), lines))


def numbered(call: Call, reminders: Sequence[Reminder]) -> tuple[Text, Display]:
    shown, hidden = reminders[:MOST_SHOWN], len(reminders) - MOST_SHOWN
    lines = [Text.join((f"{n}.", line(call, r)), " ") for n, r in enumerate(shown, 1)]
    more = call.language.say("reminders.more", count=hidden) if hidden > 0 else ""
    return Text.join((*lines, more)), Display(LISTED, tuple(r.id or 0 for r in shown))


def remarks(call: Call, settled: SettledTime, default_time: time) -> Text:
    """Return the sentences that explain what was assumed about the time."""
    return Text.join(explain(note, call.language, default_time) for note in settled.notes)


def announcement(
    reminder: Reminder, now: datetime, language: Locale, *, late: bool
) -> tuple[Text, Display]:
    say, ids = language.say, str(reminder.id)
    lines = [say("reminders.due", text=reminder.text)]
    if late:
        lines.append(
            say("reminders.late", when=spell(reminder.moment.astimezone(now.tzinfo), language))
        )
    lines.append(say("reminders.due_hint").italic())
    actions = (
        ButtonAction(
            "yes", "reminders.cancel", {"ids": ids, "done": DUE}, say("button.done").plain
        ),
        ButtonAction(
            "later", "reminders.move", {"ids": ids, "later": 1}, say("button.later").plain
        ),
    )
    return Text.join(lines), Display(DUE, (int(ids),), actions, {"due": reminder.due})


def after_delivery(reminder: Reminder, now: datetime) -> Reminder:
    return advanced(reminder, now) or replace(reminder, send_at=None, delivered=True)


def after_failure(reminder: Reminder, now: datetime) -> Reminder:
    if reminder.attempts >= len(_RETRY_PAUSES):
        return given_up(reminder, now)
    send_at = now.timestamp() + _RETRY_PAUSES[reminder.attempts]
    return replace(reminder, send_at=send_at, attempts=reminder.attempts + 1)


def given_up(reminder: Reminder, now: datetime) -> Reminder:
    """Return the reminder after its delivery has been given up.

    A series advances; a one-off stays in the list, marked as not delivered.
    """
    return advanced(reminder, now) or replace(reminder, send_at=None)


def advanced(reminder: Reminder, now: datetime) -> Reminder | None:
    """Return the reminder at its next occurrence, or None if it has none.

    All missed occurrences count as one.
    """
    following = reminder.schedule.after(max(now, reminder.moment)) if reminder.rule else None
    return at(reminder, following) if following else None


def at(reminder: Reminder, moment: datetime) -> Reminder:
    due = moment.timestamp()
    return replace(reminder, due=due, send_at=due, attempts=0, delivered=False)
