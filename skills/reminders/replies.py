"""Words reminders for replies, and for the message that is sent when one is due."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time, timedelta

from skills.core.call import Call, Viewer
from skills.core.displays import ButtonAction, Display
from skills.core.values import PlainValue, SettledTime
from skills.language.reply import Text
from skills.language.times.format import explain, spell, spell_lead, spell_rule, spell_span
from skills.language.times.leads import Lead
from skills.language.times.schedule import plus
from skills.language.words import shorten
from skills.reminders.occurrences import Occasion, occasion
from skills.reminders.store import Reminder

LISTED = "reminders"
"""The kind of display."""
MOST_SHOWN = 50
_LONGEST_IN_A_LIST = 200
DUE = "due"
"""The kind of display."""
ELSEWHERE = 0
"""The id behind a listed entry that cannot be changed from this chat."""


def when(viewer: Viewer, reminder: Reminder) -> Text:
    if reminder.feed:
        return viewer.language.say("feeds.each_date")
    language, start = viewer.language, reminder.moment.astimezone(viewer.now.tzinfo)
    first = spell(start, language)
    if reminder.length:
        first = spell_span(start, plus(start, timedelta(seconds=reminder.length)), language)
    if not reminder.rule:
        return Text.of(first)
    rule = spell_rule(reminder.schedule, language)
    return language.say("reminders.recurring", when=first, rule=rule)


def line(viewer: Viewer, reminder: Reminder, group: str | None = None) -> Text:
    """Return a reminder's time, text and details. `group` is a title, if seen from outside."""
    say = viewer.language.say
    lost = reminder.send_at is None and not reminder.delivered
    text = Text.join(
        (
            shorten(reminder.text, _LONGEST_IN_A_LIST),
            details(viewer, reminder),
            say("reminders.in_group", group=group) if group else "",
            say("reminders.in_some_group") if group == "" else "",
        ),
        " ",
    )
    key = "reminders.line_undelivered" if lost else "reminders.line"
    return say(key, when=when(viewer, reminder), text=text)


def details(viewer: Viewer, reminder: Reminder) -> Text:
    """Return, in brackets, whom it is for or from, its lead times and whether it repeats."""
    say = viewer.language.say
    person = say("reminders.for", name=reminder.recipient_name) if reminder.recipient else ""
    if reminder.recipient == viewer.sender and not viewer.group:
        person = say("reminders.from", name=reminder.sender_name)
    repeats = say("reminders.until_done") if reminder.until_done else ""
    parts = Text.join((person, spelled_leads(viewer, reminder.leads), repeats), "; ")
    return Text.join(("(", parts, ")"), "") if parts else parts


def spelled_leads(viewer: Viewer, leads: str) -> str:
    return ", ".join(spell_lead(Lead.parse(lead), viewer.language) for lead in leads.split())


def numbered(viewer: Viewer, reminders: Sequence[Reminder]) -> tuple[Text, Display]:
    return numbered_lines(viewer, [(one.id or ELSEWHERE, line(viewer, one)) for one in reminders])


def numbered_lines(viewer: Viewer, lines: Sequence[tuple[int, Text]]) -> tuple[Text, Display]:
    """Number the lines, each of which comes with its reminder's id."""
    shown, hidden = lines[:MOST_SHOWN], len(lines) - MOST_SHOWN
    texts = [Text.join((f"{n}.", text), " ") for n, (_, text) in enumerate(shown, 1)]
    more = viewer.language.say("reminders.more", count=hidden) if hidden > 0 else ""
    return Text.join((*texts, more)), Display(LISTED, tuple(number for number, _ in shown))


def counted(call: Call, key: str, reminders: Sequence[Reminder]) -> Text:
    lines = Text.bullets(line(call, reminder) for reminder in reminders)
    return Text.join((call.language.say(key, count=len(reminders)), lines))


def remarks(call: Call, settled: SettledTime, default_time: time) -> Text:
    """Return the sentences that explain what was assumed about the time."""
    return Text.join(explain(note, call.language, default_time) for note in settled.notes)


def announcement(viewer: Viewer, reminder: Reminder, *, late: bool) -> tuple[Text, Display | None]:
    """Return the message for a reminder that is to be sent now. A lead time takes no answer."""
    say, ids, reason = viewer.language.say, str(reminder.id), occasion(reminder, viewer.now)
    names = {"sender": reminder.sender_name, "recipient": reminder.recipient_name}
    origin = say("reminders.set_by", **names) if reminder.recipient else ""
    if reason is Occasion.LEAD:
        moment = when(viewer, replace(reminder, rule=""))
        return Text.join((say("reminders.ahead", text=reminder.text, when=moment), origin)), None
    lines = [say(f"reminders.{reason.name.lower()}", text=reminder.text), origin]
    if late and reason is Occasion.DUE:
        due = spell(reminder.moment.astimezone(viewer.now.tzinfo), viewer.language)
        lines.append(say("reminders.late", when=due))
    lines.append(say("reminders.due_hint").italic())
    actions = (
        ButtonAction(
            "yes", "reminders.cancel", {"ids": ids, "done": DUE}, say("button.done").plain
        ),
        ButtonAction(
            "later", "reminders.move", {"ids": ids, "later": 1}, say("button.later").plain
        ),
    )
    about: dict[str, PlainValue] = {"due": reminder.due} if reason is Occasion.DUE else {}
    return Text.join(lines), Display(DUE, (int(ids),), actions, about)
