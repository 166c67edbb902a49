"""Every table, as the module that owns it declares it."""

from bot import access, changes, counters, effects, groups, people
from bot.delivery import inbox, outbox
from learning import dialogue, lessons, requests
from learning.similarity import examples, guesses, versions
from skills.core import displays
from skills.core.storage import Writer
from skills.lists import store as lists
from skills.notes import store as notes
from skills.reminders import store as reminders

_OWNERS = (
    access,
    changes,
    counters,
    displays,
    effects,
    groups,
    people,
    inbox,
    outbox,
    dialogue,
    lessons,
    requests,
    examples,
    guesses,
    versions,
    notes,
    lists,
    reminders,
)
TABLES = tuple(table for owner in _OWNERS for table in owner.TABLES)


async def move_chat(writer: Writer, old: str, new: str) -> None:
    for table in TABLES:
        if table.moves_with_chat:
            await writer.execute(
                f"UPDATE OR REPLACE {table.name} SET chat = ? WHERE chat = ?", new, old
            )
    await access.record_move(writer, old, new)
