"""The list of all database tables, collected from the modules that own them."""

from bot.assistant import checkpoints, counters, journal
from bot.assistant.handoff import live_chats
from bot.assistant.handoff import store as handoffs
from bot.calendars import feeds, subscriptions
from bot.delivery import inbox, outbox
from bot.people import access, codes, groups, limits, links, profiles
from bot.privacy import saved_answers
from learning import dialogue, lessons, requests
from learning.repair import incidents, patches
from learning.similarity import examples, guesses
from skills.core import contacts, copies, displays
from skills.core.storage import Table
from skills.lists import store as lists
from skills.notes import store as notes
from skills.reminders import completions, leads
from skills.reminders import store as reminders
from skills.workflows import traces

# Erasure and expiry run in this order. A table must come before the tables that its erasure
# statements read, and after the tables that its expiry condition reads.
_OWNERS = (
    access,
    codes,
    counters,
    limits,
    links,
    checkpoints,
    profiles,
    dialogue,
    traces,
    incidents,
    patches,
    groups,
    requests,
    displays,
    journal,
    copies,
    inbox,
    outbox,
    lessons,
    examples,
    guesses,
    notes,
    lists,
    reminders,
    completions,
    leads,
    feeds,
    subscriptions,
    contacts,
    handoffs,
    live_chats,
    saved_answers,
)
TABLES = (
    *(table for owner in _OWNERS for table in owner.TABLES),
    Table("compactions_due", moves_with_chat=False, personal=None),
)
