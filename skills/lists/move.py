"""The part of `lists.edit` that moves items to another list."""

from dataclasses import replace
from functools import partial

from skills.core.call import Args, Call
from skills.core.skill import Ask, Proposal, Result, Support
from skills.core.storage import Writer
from skills.core.values import Ids
from skills.lists import add, remove, replies, select, store, writes
from skills.lists.arguments import Intent, given, list_in
from skills.lists.items import MOST_ON_A_LIST, as_items
from skills.lists.select import ItemSelection
from skills.lists.store import List


async def propose(call: Call) -> Proposal:
    args = await given(call, Intent.EDIT)
    picked = await select.anywhere(call, as_items(args.get("items")))
    if not (picked.ids and "list" in args):
        return Proposal(support=Support.NONE)
    action = call.language.say("lists.action_move", items=args["items"], list=args["list"])
    return Proposal(action, Support.MATCH)


async def understand(call: Call) -> Args | Ask | Result:
    say, args = call.language.say, await given(call, Intent.EDIT)
    if "items" not in args:
        return Ask(say("lists.what_to_move"), "items", args)
    if "ids" not in args:
        source = list_in(await call.tagged(Intent.EDIT), "from")
        picked = await select.pick(
            call, {"items": args["items"]} | ({"list": source} if source else {})
        )
        if not isinstance(picked, ItemSelection):
            return picked
        if picked.doubtful or not picked.ids:
            return Result(say("lists.not_one_to_move", text=args["items"]))
        args["ids"] = Ids(tuple(picked.ids))
    if not args.keys() & {"list", "list_id"}:
        return Ask(say("lists.where_to"), "list", args)
    target = await select.one_list(call, args)
    if isinstance(target, Ask | Result):
        return target
    return select.settled_on(target, args) if target else add.with_new_name(call, args)


async def run(call: Call) -> Result:
    say = call.language.say
    target: List | str | None = str(call.args["list"])
    if "list_id" in call.args:
        target = await select.settled(call, call.args)
    found = await select.items_by_list(call, Ids.of(call.args["ids"]).numbers)
    items = [item for items in found.values() for item in items if item.is_open]
    if not (target and items):
        return replies.out_of_reach(call)
    title = replies.title(call, target)
    present = [] if isinstance(target, str) else await store.open_items(call.database, [target.id])
    if len(present) + len(items) > MOST_ON_A_LIST:
        return Result(say("lists.full", list=title, most=MOST_ON_A_LIST), failed=True)
    texts = [item.text for item in items]

    async def write(writer: Writer, target: List | str) -> dict[str, writes.ListChange]:
        removed = await writes.remove(writer, call, [item.id for item in items])
        return {"removed": removed, "added": await writes.add(writer, call, target, texts)}

    moved = say("lists.moved", list=title, items=replies.series(texts))
    return Result(moved, partial(write, target=target))


async def undo(call: Call) -> Result:
    restored = await remove.undo(replace(call, state=call.state["removed"]))
    if (restore := restored.write) is None:
        return restored

    async def write(writer: Writer) -> None:
        await writes.undo_add(writer, call, call.state["added"])
        await restore(writer)

    return Result(restored.text, write)
