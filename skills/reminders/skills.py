"""The definitions of the four reminder skills, the code for listing, and their shared undo."""

from datetime import time
from functools import partial
from typing import Any

from skills.core.call import Call
from skills.core.skill import Argument, Result, Risk, Skill, built_in_wordings
from skills.language.reply import Text
from skills.reminders import change, replies, store
from skills.reminders.add import AddReminder
from skills.reminders.change import MoveReminder
from skills.reminders.match import claim
from skills.reminders.parser import Intent
from skills.reminders.replies import advanced
from skills.reminders.select import day_named, fitting
from skills.reminders.store import Reminder
from skills.reminders.time_argument import could_be_time


def reminder_skills(default_time: time) -> list[Skill]:
    adding, moving = AddReminder(default_time), MoveReminder(default_time)
    which = Argument(name="which", required=False)
    when = Argument(name="when", required=False, accepts=could_be_time)
    writing = partial(_skill, risk=Risk.WRITES, undo=_undo)
    return [
        writing(
            Intent.ADD,
            arguments=(Argument(name="text", required=False), when),
            understand=adding.understand,
            amend=adding.amend,
            run=adding.run,
        ),
        _skill(Intent.LIST, risk=Risk.READS, run=_list),
        writing(
            Intent.MOVE,
            arguments=(which, when),
            understand=moving.understand,
            amend=moving.amend,
            run=moving.run,
        ),
        writing(
            Intent.CANCEL,
            arguments=(which,),
            understand=change.understand,
            amend=change.amend,
            run=change.run,
        ),
    ]


def _skill(wish: Intent, **fields: Any) -> Skill:
    key = wish.value
    return Skill(key=key, wordings=built_in_wordings(key), claim=partial(claim, wish), **fields)


async def _list(call: Call) -> Result:
    say, pending = call.language.say, await store.pending(call.database, call.chat)
    if not pending:
        return Result(say("reminders.none"))
    reading = day_named(call, call.text)
    found = fitting(call, pending, reading)
    if found:
        heading = "reminders.all" if found == pending else "reminders.fitting"
    else:
        heading = "reminders.no_match" if reading.schedule else "reminders.all"
    listed, display = replies.numbered(call, found or pending)
    return Result(Text.join((say(heading), listed)), display=display)


async def _undo(call: Call) -> Result:
    before = [
        _back(call, Reminder(**fields | {"chat": call.chat})) for fields in call.state["before"]
    ]
    added = await store.with_ids(call.database, call.chat, call.state["added"])
    if not (before or added):
        return Result(call.language.say("reminders.gone"))
    gone = replies.counted(call, "reminders.unset", added) if added else ""
    back = replies.counted(call, "reminders.restored", before) if before else ""
    write = partial(store.change, chat=call.chat, saved=before, removed=added)
    return Result(Text.join((gone, back)), write)


def _back(call: Call, reminder: Reminder) -> Reminder:
    """Return the reminder to restore. A series skips the occurrences that have passed since."""
    return (reminder.moment < call.now and advanced(reminder, call.now)) or reminder
