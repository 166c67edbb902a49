"""`reminders.cancel`, which is "erledigt" too."""

from functools import partial

from skills.core.call import Args, Call
from skills.core.reply import Text
from skills.core.skill import Ask, Preview, Result
from skills.reminders import store, wording
from skills.reminders.due import DUE, advanced
from skills.reminders.selection import (
    Selected,
    as_ids,
    ask_which,
    ids_in,
    means_one_occurrence,
    select,
)
from skills.reminders.store import Reminder

_SKIPPED = "skipped"


async def understand(call: Call) -> Args | Ask | Result:
    if "ids" in call.args:
        return call.args
    kept = {"done": call.args["done"]} if "done" in call.args else {}
    selected = await select(call, str(call.args.get("which", call.text)), several=True)
    if isinstance(selected, Result):
        return selected
    if not selected.certain:
        return ask_which(call, "reminders.cancel_which", selected.reminders, kept)
    once = not kept and means_one_occurrence(call, call.text, selected.reminders)
    if isinstance(once, Result):
        return once
    return ({"done": _SKIPPED} if once else kept) | {"ids": as_ids(selected.reminders)}


async def amend(call: Call, meant: str) -> Args | None:
    selected = await select(call, meant, several=True)
    if not (isinstance(selected, Selected) and selected.certain):
        return None
    return {**call.args, "ids": as_ids(selected.reminders)}


async def run(call: Call) -> Result | Preview:
    say = call.language.say
    reminders = await store.with_ids(call.database, call.chat, call.state or ids_in(call.args))
    if not reminders:
        return Result(say("reminders.gone"))
    if len(reminders) > 1 and call.state is None:
        shown, spared = reminders[: wording.MOST_SHOWN], len(reminders) - wording.MOST_SHOWN
        rest = say("reminders.spared", count=spared) if spared > 0 else ""
        key = "reminders.tick" if "done" in call.args else "reminders.cancel"
        return Preview(Text.join((wording.counted(call, key, shown), rest)), [r.id for r in shown])
    if "done" in call.args:
        return await _done(call, reminders)
    put_off = [one for series in reminders for one in await _put_off(call, series)]
    text = Text.join(
        (wording.counted(call, "reminders.cancelled", reminders), say("reminders.undo"))
    )
    return Result(text, partial(store.change, chat=call.chat, removed=[*reminders, *put_off]))


async def _done(call: Call, reminders: list[Reminder]) -> Result:
    """Only this occurrence is done. A series goes on."""
    lines, saved, removed = [], [], []
    for reminder in reminders:
        key = "reminders.skipped" if call.args["done"] == _SKIPPED else "reminders.done"
        lines.append(call.language.say(key, text=reminder.text))
        has_come = call.args["done"] == DUE
        following = reminder if has_come and reminder.rule else advanced(reminder, call.now)
        if following is None:
            removed.append(reminder)
            continue
        saved.append(following)
        removed += await _put_off(call, reminder) if has_come else []
        lines.append(call.language.say("reminders.next", when=wording.when(call, following)))
    write = partial(store.change, chat=call.chat, saved=saved, removed=removed)
    return Result(Text.join(lines), write)


async def _put_off(call: Call, reminder: Reminder) -> list[Reminder]:
    return await store.put_off_from(call.database, reminder) if reminder.rule else []
