"""Every table, as the module that owns it declares it."""

from bot import (
    access,
    changes,
    codes,
    counters,
    effects,
    groups,
    hand_offs,
    held_questions,
    limits,
    people,
)
from bot.delivery import inbox, outbox
from bot.tasks import checkpoints
from learning import dialogue, lessons, requests
from learning.repair import incidents, marks, memory
from learning.similarity import examples, guesses, versions
from skills.core import displays
from skills.core.storage import Table, Writer
from skills.lists import store as lists
from skills.notes import store as notes
from skills.reminders import store as reminders
from skills.workflows import traces

# In the order of erasing and expiring: a table stands before any that its statements look at in
# erasing, and after those that they look at in expiring.
_OWNERS = (
    access,
    codes,
    counters,
    limits,
    effects,
    checkpoints,
    people,
    dialogue,
    traces,
    incidents,
    memory,
    marks,
    groups,
    requests,
    displays,
    changes,
    inbox,
    outbox,
    lessons,
    examples,
    guesses,
    versions,
    notes,
    lists,
    reminders,
    hand_offs,
    held_questions,
)
TABLES = (
    *(table for owner in _OWNERS for table in owner.TABLES),
    Table("compactions_due", moves_with_chat=False, personal=None),
)


async def move_chat(writer: Writer, old: str, new: str) -> None:
    for table in TABLES:
        if table.moves_with_chat:
            await writer.execute(
                f"UPDATE OR REPLACE {table.name} SET chat = ? WHERE chat = ?", new, old
            )
    await access.record_move(writer, old, new)
