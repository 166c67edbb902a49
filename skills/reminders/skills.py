"""The definitions of the reminder skills, and the undo that they share."""

from dataclasses import replace
from datetime import time
from functools import partial
from typing import Any

from skills.core.call import Args, Call
from skills.core.skill import Argument, Result, Risk, Skill, built_in_wordings
from skills.core.storage import Writer
from skills.language.reply import Text
from skills.reminders import (
    agenda,
    change,
    completions,
    edit,
    export,
    match,
    preferences,
    replies,
    store,
)
from skills.reminders.add import AddReminder
from skills.reminders.arguments import Intent, Label
from skills.reminders.change import MoveReminder
from skills.reminders.occurrences import advanced, planned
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
            claim=match.claim_add,
            proposers={Intent.ADD: adding.propose, Label.BRIEFING: adding.propose_briefing},
            understand=adding.understand,
            amend=adding.amend,
            lasting=adding.lasting,
            run=adding.run,
        ),
        _skill(
            Intent.LIST,
            risk=Risk.READS,
            proposers={
                Intent.LIST: agenda.propose,
                Label.CHECK: agenda.propose_check,
                Label.EXPORT: export.propose,
            },
            run=agenda.run,
        ),
        writing(
            Intent.MOVE,
            arguments=(which, when),
            claim=match.claim_move,
            proposers={Intent.MOVE: moving.propose, change.SNOOZE: moving.propose_snooze},
            understand=moving.understand,
            amend=moving.amend,
            lasting=_from_text,
            run=moving.run,
        ),
        writing(
            Intent.CANCEL,
            arguments=(which,),
            claim=match.claim_cancel,
            proposers={Intent.CANCEL: change.propose, change.DONE: change.propose_done},
            understand=change.understand,
            amend=change.amend,
            lasting=change.lasting,
            run=change.run,
        ),
        writing(
            Intent.EDIT,
            arguments=edit.ARGUMENTS,
            proposers=edit.proposers(),
            understand=edit.understand,
            amend=edit.amend,
            lasting=_from_text,
            run=edit.run,
        ),
    ]


def _skill(intent: Intent, **fields: Any) -> Skill:
    key = intent.value
    # Adding has a lower limit of its own.
    takes_long_text = intent is Intent.ADD
    return Skill(
        key=key, wordings=built_in_wordings(key), takes_long_text=takes_long_text, **fields
    )


async def _from_text(_: Call) -> Args:
    """Which reminder is meant, and its new time, are read anew at each use of a lesson."""
    return {}


async def _undo(call: Call) -> Result:
    if "before" not in call.state:
        return await preferences.undo(call)
    before = [_back(call, Reminder(**fields)) for fields in call.state["before"]]
    added = await store.with_ids(call.database, call.chat, call.state["added"])
    if not (before or added):
        return Result(call.language.say("reminders.gone"))
    gone = replies.counted(call, "reminders.unset", added) if added else ""
    back = replies.counted(call, "reminders.restored", before) if before else ""

    async def write(writer: Writer) -> None:
        await store.change(writer, call.chat, saved=before, removed=added)
        await completions.delete(writer, call.state.get("completions", ()))

    return Result(Text.join((gone, back)), write)


def _back(call: Call, reminder: Reminder) -> Reminder:
    """Return the reminder to restore. A series skips the occurrences that have passed since."""
    if not reminder.origin:
        # The chat may have got a new id since.
        reminder = replace(reminder, chat=call.chat)
    if reminder.moment < call.now:
        return advanced(reminder, call.now) or reminder
    return planned(reminder, call.now)
