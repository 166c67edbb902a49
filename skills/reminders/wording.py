"""Reminders and their times in a reply."""

from collections.abc import Sequence
from datetime import time

from skills.core.call import Call
from skills.core.displays import Display
from skills.core.reply import Text
from skills.core.text import shorten
from skills.reminders.store import Reminder
from skills.times.reading import Note
from skills.times.wording import explain, spell, spell_rule

LISTED = "reminders"
"""The kind of display."""
MOST_SHOWN = 50
_LONGEST_IN_A_LIST = 200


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


def remarks(call: Call, default_time: time) -> Text:
    """What was assumed about the time."""
    notes = str(call.args.get("notes", "")).split()
    return Text.join(explain(Note(note), call.language, default_time) for note in notes)
