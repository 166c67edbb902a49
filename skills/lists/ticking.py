"""`lists.remove`: ticking items off, and bringing them back."""

from collections.abc import Sequence
from functools import partial

from skills.core.call import Args, Call, Value
from skills.core.reply import Text
from skills.core.skill import Ask, Result
from skills.core.text import shorten
from skills.lists import access, choosing, picking, saying, shorthand, store, writes
from skills.lists.choosing import packed, unpacked
from skills.lists.items import MOST_AT_ONCE, means_all, numbers_in
from skills.lists.picking import Picked
from skills.lists.sentences import read
from skills.lists.store import Item, List

_LONGEST_ECHO = 300


async def understand(call: Call) -> Args | Ask | Result:
    if "ids" in call.args and "doubtful" not in call.args:
        return await _described(call, call.args)
    args = choosing.given(call)
    if "items" not in args and not read(call.text):
        args["items"] = _bare(call.text, otherwise=shorthand.core_of(call.text))
    if not args.get("items"):
        return Ask(call.language.say("lists.what_to_remove"), "items", args)
    picked = await (_answer(call, args) if "doubtful" in args else picking.pick(call, args))
    if not isinstance(picked, Picked):
        return picked
    settled: dict[str, Value] = {name: args[name] for name in ("items", "list") if name in args}
    settled["ids"] = packed([*unpacked(args.get("ids")), *picked.ids])
    if missing := [*filter(None, [str(args.get("missing", ""))]), *picked.missing]:
        settled["missing"] = shorten(saying.series(missing), _LONGEST_ECHO)
    if picked.doubtful:
        return await _which_item(call, picked.doubtful[:MOST_AT_ONCE], settled)
    return await _described(call, settled)


async def run(call: Call) -> Result:
    say, ids = call.language.say, unpacked(call.args.get("ids"))
    found = await access.items_by_list(call, ids)
    lines, ticked = [], []
    for one, items in found.items():
        title = saying.title(call, one)
        # A correction runs before the undo of its first attempt is committed.
        left = await store.open_items(call.database, [one.id], call.request)
        if due := [item for item in items if item in left]:
            count = len(left) - len(due)
            remaining = say("lists.remaining", count=count) if count else say("lists.all_done")
            lines.append(say("lists.ticked", list=title, items=_series(due), remaining=remaining))
        if gone := [item for item in items if item not in left]:
            lines.append(say("lists.already_ticked", list=title, items=_series(gone)))
        ticked += [item.id for item in due]
    if len(set(ids)) > sum(map(len, found.values())):
        lines.append(say("lists.item_out_of_reach"))
    if missing := call.args.get("missing"):
        key = "lists.no_such_number" if numbers_in(str(missing)) else "lists.not_found"
        lines.append(say(key, text=missing))
    write = partial(writes.remove, call=call, ids=ticked)
    return Result(Text.join(lines), write if ticked else None)


async def undo(call: Call) -> Result:
    """For clearing too."""
    say, change = call.language.say, call.state
    found: dict[List, list[Item]] = {one: [] for one in await access.by_ids(call, change["lists"])}
    found |= await access.items_by_list(call, change["items"])
    if not found:
        return Result(say("lists.nothing_to_undo"))
    lines = (
        say("lists.restored", list=saying.title(call, one), items=_series(items))
        if items
        else say("lists.undeleted", list=saying.title(call, one))
        for one, items in found.items()
    )
    allowed = writes.Change(
        items=[item.id for items in found.values() for item in items],
        lists=[one.id for one in found],
    )
    text = Text.join((say("lists.undone"), *lines), " ")
    return Result(text, partial(writes.undo_remove, change=allowed))


def _series(items: Sequence[Item]) -> str:
    return saying.series(item.text for item in items)


def _bare(text: str, otherwise: str) -> str:
    short = shorthand.ticking(text)
    return short.items if short else otherwise


async def _described(call: Call, args: Args) -> Args:
    """With the names that a button, or a request without a list, does not carry."""
    found = await access.items_by_list(call, unpacked(args["ids"]))
    if len(found) != 1:
        return args
    [(one, items)] = found.items()
    return {"items": _series(items), **args, "list": one.name}


async def _answer(call: Call, args: Args) -> Picked:
    """To "Welchen Eintrag?", whose numbers are its own."""
    offered, answer = unpacked(args["doubtful"]), _bare(str(args["items"]), str(args["items"]))
    if means_all(answer):
        return Picked(offered)
    if numbers := numbers_in(answer):
        return picking.by_number(numbers, offered)
    found = await access.items_by_list(call, offered)
    return picking.by_name(answer, [item for items in found.values() for item in items])


async def _which_item(call: Call, doubtful: Sequence[Item], args: Args) -> Ask:
    say = call.language.say
    lists = {one.id: one for one in await access.by_ids(call, {item.list for item in doubtful})}
    offered = [item for item in doubtful if item.list in lists]
    lines = (
        say("lists.item_on", text=item.text, list=saying.title(call, lists[item.list]))
        for item in offered
    )
    question = Text.join((say("lists.which_item"), saying.numbered(call, lines)))
    return Ask(question, "items", {**args, "doubtful": packed(item.id for item in offered)})
