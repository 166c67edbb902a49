"""Lead times in a request: reading them, adding them to a reminder, and a sender's default."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from skills.core.call import Call
from skills.core.storage import OWN, Reader, Table, Writer
from skills.language.reply import Text
from skills.language.times.leads import Lead, read_leads
from skills.language.times.schedule import is_after
from skills.language.vocabulary import any_listed, is_negated
from skills.language.words import words_of
from skills.reminders.store import Reminder

TABLES = (Table("default_leads", moves_with_chat=False, personal=OWN),)

MOST_LEADS = 5
_WORDS_OF_AN_ANSWER = 8


def read(text: str, *, brief: bool = False) -> str:
    """Return the text's lead times as a reminder stores them."""
    return joined(read_leads(text)[0] or (read_leads(text, brief=True)[0] if brief else ()))


def is_unwanted(text: str) -> bool:
    """Whether it takes lead times away, as "keine Vorwarnung mehr" does."""
    words = words_of(text)
    is_off = any_listed((*words[:1], *words[-1:]), "reminder_off")
    return is_off or (is_negated(words) and not read(text))


def could_be_lead(text: str) -> bool:
    """Whether the text can answer "Wie lange vorher?"."""
    return len(words_of(text)) <= _WORDS_OF_AN_ANSWER and bool(
        read(text, brief=True) or is_unwanted(text)
    )


def joined(leads: Iterable[Lead | str]) -> str:
    return " ".join(dict.fromkeys(map(str, leads)))


def added(call: Call, reminder: Reminder, leads: str) -> Reminder | Text:
    """Return the reminder with these lead times too, or the reason why it cannot have them."""
    together = joined((*reminder.leads.split(), *leads.split()))
    if len(together.split()) > MOST_LEADS:
        return call.language.say("reminders.too_many_leads", most=MOST_LEADS)
    zone = reminder.zone if reminder.leads else str(call.now.tzinfo)
    if len(passed(call, replace(reminder, leads=leads, zone=zone))) == len(leads.split()):
        return call.language.say("reminders.lead_passed_ask")
    return replace(reminder, leads=together, zone=zone)


def passed(call: Call, reminder: Reminder) -> Sequence[Lead]:
    """Return the lead times that a one-off can no longer get, or that do not come before it."""
    if reminder.feed:
        return []
    moments = ((lead, lead.before(reminder.moment)) for lead in reminder.lead_times)
    return [
        lead
        for lead, moment in moments
        if not (is_after(reminder.moment, moment) and (reminder.rule or is_after(moment, call.now)))
    ]


def without(reminder: Reminder, leads: Sequence[Lead]) -> Reminder:
    return replace(reminder, leads=joined(one for one in reminder.lead_times if one not in leads))


async def default_of(database: Reader, sender: str) -> str:
    row = await database.row("SELECT leads FROM default_leads WHERE sender = ?", sender)
    return row["leads"] if row else ""


async def set_default(writer: Writer, sender: str, leads: str) -> None:
    await writer.execute("INSERT OR REPLACE INTO default_leads VALUES (?, ?)", sender, leads)
