"""`lists.clear`: emptying or deleting a list, after showing what that takes away."""

from dataclasses import replace
from functools import partial

from skills.core.call import Args, Call
from skills.core.reply import Text
from skills.core.skill import Ask, Preview, Result
from skills.lists import access, choosing, saying, store, writes
from skills.lists.names import name_of
from skills.lists.sentences import read
from skills.lists.store import List


async def understand(call: Call) -> Args | Ask | Result:
    args = choosing.given(call)
    args.pop("items", None)
    if not args.keys() & {"list", "list_id"} and (lists := await _several(call)):
        which = choosing.which_list(call, lists, args)
        return replace(which, text=Text.join((_one_at_a_time(call), which.text), " "))
    target = await choosing.one_list(call, args)
    if target is None:
        return saying.no_such_list(call, name_of(str(args.get("list", ""))).shown)
    return target if isinstance(target, Ask | Result) else choosing.settled_on(target, args)


async def preview(call: Call) -> Preview | Result:
    shown = await _preview(call)
    if await _several(call):
        return replace(shown, text=Text.join((shown.text, _one_at_a_time(call))))
    return shown


async def _several(call: Call) -> list[List]:
    """The lists, if the request speaks of more than one and there are more."""
    reading = read(call.text)
    lists = await access.every_list(call) if reading and reading.several else []
    return lists if len(lists) > 1 else []


def _one_at_a_time(call: Call) -> Text:
    return call.language.say("lists.one_at_a_time")


async def _preview(call: Call) -> Preview | Result:
    say, deletes = call.language.say, call.args.get("whole")
    target = await access.by_id(call, int(call.args["list_id"]))
    if target is None or target.removed:
        return saying.out_of_reach(call)
    items = await store.open_items(call.database, [target.id], call.request)
    title = saying.title(call, target)
    if not items:
        if deletes:
            return Preview(say("lists.would_delete_empty", list=title), [])
        return Result(say("lists.empty", list=title))
    key = "lists.would_delete" if deletes else "lists.would_clear"
    lines = Text.bullets(item.text for item in items)
    text = Text.join((say(key, list=title, count=len(items)), lines))
    return Preview(text, [item.id for item in items])


async def run(call: Call) -> Result:
    say, deletes = call.language.say, call.args.get("whole")
    target = await access.by_id(call, int(call.args["list_id"]))
    if target is None or target.removed:
        return saying.out_of_reach(call)
    items = await store.open_items(call.database, [target.id])
    shown = [item.id for item in items if item.id in call.state]
    newer = [item.text for item in items if item.id not in call.state]
    title = saying.title(call, target)
    spared = say("lists.spared", items=saying.series(newer)) if newer else ""
    deleting = [target.id] if deletes and not newer else []
    if not (shown or deleting):
        return Result(Text.join((say("lists.already_cleared", list=title), spared)))
    done = say("lists.deleted" if deleting else "lists.cleared", list=title, count=len(shown))
    write = partial(writes.remove, call=call, ids=shown, deleting=deleting)
    return Result(Text.join((done, spared, say("lists.undo_hint"))), write)
