"""The `lists.remove` and `lists.clear` skills: ticking off items, clearing or deleting a list.

Both share one undo.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from skills.core import contacts, copies
from skills.core.call import Args, Call, Value
from skills.core.skill import Ask, Notification, Preview, Proposal, Result, Support
from skills.core.slots import Tagged
from skills.core.values import Ids, Items
from skills.language.numbers import read_selection
from skills.language.reply import Text
from skills.language.vocabulary import any_listed, word_list
from skills.language.words import shorten, words_of
from skills.lists import replies, select, store, writes
from skills.lists.arguments import Intent, given
from skills.lists.items import MOST_AT_ONCE, as_items, means_all, mentioned
from skills.lists.names import any_is, name_of
from skills.lists.select import ItemSelection
from skills.lists.store import Item, List

_LONGEST_ECHO = 300


async def propose_remove(call: Call) -> Proposal:
    args = await _to_remove(call)
    if "items" not in args:
        return Proposal(complete=False)
    picked = await select.pick(call, args)
    if not (isinstance(picked, ItemSelection) and (picked.ids or picked.doubtful)):
        return Proposal(support=Support.NONE)
    items = [*await store.items_with_ids(call.database, picked.ids), *picked.doubtful]
    action = call.language.say("lists.action_remove", items=_series(items))
    return Proposal(action, Support.MATCH if picked.ids else Support.OPEN)


async def is_open(call: Call, text: str) -> bool:
    """Whether the text names an item that could be ticked off."""
    picked = await select.anywhere(call, as_items(text))
    return bool(picked.ids or picked.doubtful)


async def understand_remove(call: Call) -> Args | Ask | Result:
    if "ids" in call.args and "doubtful" not in call.args:
        return await _described(call, call.args)
    args = await _to_remove(call)
    if not args.get("items"):
        return Ask(call.language.say("lists.what_to_remove"), "items", args)
    picked = await (_answer(call, args) if "doubtful" in args else select.pick(call, args))
    if not isinstance(picked, ItemSelection):
        return picked
    settled: dict[str, Value] = {name: args[name] for name in ("items", "list") if name in args}
    settled["ids"] = Ids((*Ids.of(args.get("ids")).numbers, *picked.ids))
    if missing := [*filter(None, [str(args.get("missing", ""))]), *picked.missing]:
        settled["missing"] = shorten(replies.series(missing), _LONGEST_ECHO)
    if picked.doubtful:
        return await _which_item(call, picked.doubtful[:MOST_AT_ONCE], settled)
    return await _described(call, settled)


async def run_remove(call: Call) -> Result:
    say, ids = call.language.say, Ids.of(call.args.get("ids")).numbers
    found = await select.items_by_list(call, ids)
    lines, ticked = [], []
    for one, items in found.items():
        title = replies.title(call, one)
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
        key = "lists.no_such_number" if read_selection(str(missing)) else "lists.not_found"
        lines.append(say(key, text=missing))
    write = partial(writes.remove, call=call, ids=ticked)
    named = str(call.args.get("items", ""))
    copied = (i for items in found.values() for i in items if i.text not in call.text)
    authors = {item.sender for item in copied if item.text in named} - {call.sender}
    record = partial(copies.record, request=call.request, authors=authors)
    done = [item for items in found.values() for item in items if item.id in ticked]
    return Result(
        Text.join(lines),
        write if ticked else None,
        record=record if authors else None,
        notifications=await _tell_givers(call, done),
    )


async def _tell_givers(call: Call, done: Sequence[Item]) -> tuple[Notification, ...]:
    """Tell whoever gave someone a to-do that it is ticked off."""
    given = [item for item in done if item.assignee and item.sender != call.sender]
    name = await contacts.own_name(call) if given else ""
    return tuple(
        Notification(item.sender, None, "reminders.done_by", {"name": name, "text": item.text})
        for item in given
    )


async def undo(call: Call) -> Result:
    """Restore the items and lists that `lists.remove` or `lists.clear` removed."""
    say, change = call.language.say, call.state
    found: dict[List, list[Item]] = {one: [] for one in await select.by_ids(call, change["lists"])}
    found |= await select.items_by_list(call, change["items"])
    if not found:
        return Result(say("lists.nothing_to_undo"))
    lines = (
        say("lists.restored", list=replies.title(call, one), items=_series(items))
        if items
        else say("lists.undeleted", list=replies.title(call, one))
        for one, items in found.items()
    )
    allowed = writes.ListChange(
        items=[item.id for items in found.values() for item in items],
        lists=[one.id for one in found],
    )
    text = Text.join((say("lists.undone"), *lines), " ")
    return Result(text, partial(writes.undo_remove, change=allowed))


def _series(items: Sequence[Item]) -> str:
    return replies.series(item.text for item in items)


async def _to_remove(call: Call) -> dict[str, Value]:
    """Return the arguments, with the items that the text names or leaves after "alles außer"."""
    args = await given(call, Intent.REMOVE)
    if "items" in call.args:
        return args
    tagged = await call.tagged(Intent.REMOVE)
    if (start := _exceptions_from(tagged)) is not None:
        items, tail = await select.open_items(call, args), call.text[start:]
        named = select.by_name(as_items(", ".join(tagged.values("except", "item"))), items)
        staying = {*named.ids, *(item.id for item in (*named.doubtful, *mentioned(tail, items)))}
        # With an exception that is not understood, or several lists, too much could go.
        is_clear = staying and not named.missing and len({item.list for item in items}) == 1
        items = [item for item in items if is_clear and item.id not in staying]
    elif "items" in args:
        return args
    elif parted := await select.name_and_items(call, str(args.get("list", ""))):
        return args | parted
    else:
        items = mentioned(call.text, await select.open_items(call, args))
    args.pop("items", None)
    texts = tuple(item.text for item in items)
    return args | ({"items": Items(texts, "\n".join(texts))} if texts else {})


def _exceptions_from(tagged: Tagged) -> int | None:
    """Return where the exceptions start, if the text says "alles außer" or the like."""
    words = words_of(tagged.text)
    starts = [slot.start for slot in tagged.named("except")]
    starts += [word.end for word in words if word.folded in word_list("except")]
    return min(starts) if starts and any_is(words, "all") else None


async def _described(call: Call, args: Args) -> Args:
    """Add the item and list names, which a button press or a request without a list lacks."""
    found = await select.items_by_list(call, Ids.of(args["ids"]).numbers)
    if len(found) != 1:
        return args
    [(one, items)] = found.items()
    named = Items(tuple(item.text for item in items), _series(items))
    return {"items": named, **args, "list": one.name}


async def _answer(call: Call, args: Args) -> ItemSelection:
    """Return the items chosen in answer to "Welchen Eintrag?", by that question's own numbers."""
    offered, answer = Ids.of(args["doubtful"]).numbers, as_items(args["items"])
    if means_all(answer.words):
        return ItemSelection(list(offered))
    if numbers := read_selection(answer.words):
        return select.by_number(numbers, offered)
    found = await select.items_by_list(call, offered)
    return select.by_name(answer, [item for items in found.values() for item in items])


async def _which_item(call: Call, doubtful: Sequence[Item], args: Args) -> Ask:
    say = call.language.say
    lists = {one.id: one for one in await select.by_ids(call, {item.list for item in doubtful})}
    offered = [item for item in doubtful if item.list in lists]
    lines = (
        say("lists.item_on", text=item.text, list=replies.title(call, lists[item.list]))
        for item in offered
    )
    question = Text.join((say("lists.which_item"), replies.numbered(call, lines)))
    return Ask(question, "items", {**args, "doubtful": Ids(tuple(item.id for item in offered))})


async def propose_clear(call: Call) -> Proposal:
    args = await given(call, Intent.CLEAR)
    lists = await select.candidates(call, args)
    if not lists or any_listed(words_of(call.text), "except"):
        return Proposal(support=Support.NONE)
    key = "lists.action_delete" if args.get("whole") else "lists.action_clear"
    return Proposal(call.language.say(key, list=lists[0].name) if len(lists) == 1 else Text())


async def understand_clear(call: Call) -> Args | Ask | Result:
    args = await given(call, Intent.CLEAR)
    args.pop("items", None)
    if not args.keys() & {"list", "list_id"} and (lists := await _several(call)):
        which = select.which_list(call, lists, args)
        return replace(which, text=Text.join((_one_at_a_time(call), which.text), " "))
    target = await select.one_list(call, args)
    if target is None:
        return replies.no_such_list(call, name_of(str(args.get("list", ""))).shown)
    return target if isinstance(target, Ask | Result) else select.settled_on(target, args)


async def preview(call: Call) -> Preview | Result:
    shown = await _preview(call)
    if await _several(call):
        return replace(shown, text=Text.join((shown.text, _one_at_a_time(call))))
    return shown


async def _several(call: Call) -> list[List]:
    """Return all reachable lists if the request speaks of several and several exist, else none."""
    lists = await select.every_list(call) if any_is(words_of(call.text), "plurals") else []
    return lists if len(lists) > 1 else []


def _one_at_a_time(call: Call) -> Text:
    return call.language.say("lists.one_at_a_time")


async def _preview(call: Call) -> Preview | Result:
    say, deletes = call.language.say, call.args.get("whole")
    target = await select.settled(call, call.args)
    if target is None or target.removed:
        return replies.out_of_reach(call)
    items = await store.open_items(call.database, [target.id], call.request)
    title = replies.title(call, target)
    if not items:
        if deletes:
            return Preview(say("lists.would_delete_empty", list=title), [])
        return Result(say("lists.empty", list=title))
    key = "lists.would_delete" if deletes else "lists.would_clear"
    lines = Text.bullets(item.text for item in items)
    text = Text.join((say(key, list=title, count=len(items)), lines))
    return Preview(text, [item.id for item in items])


async def run_clear(call: Call) -> Result:
    say, deletes = call.language.say, call.args.get("whole")
    target = await select.settled(call, call.args)
    if target is None or target.removed:
        return replies.out_of_reach(call)
    items = await store.open_items(call.database, [target.id])
    shown = [item.id for item in items if item.id in call.state]
    newer = [item.text for item in items if item.id not in call.state]
    title = replies.title(call, target)
    spared = say("lists.spared", items=replies.series(newer)) if newer else ""
    deleting = [target.id] if deletes and not newer else []
    if not (shown or deleting):
        return Result(Text.join((say("lists.already_cleared", list=title), spared)))
    done = say("lists.deleted" if deleting else "lists.cleared", list=title, count=len(shown))
    write = partial(writes.remove, call=call, ids=shown, deleting=deleting)
    return Result(Text.join((done, spared, say("lists.undo_hint"))), write)
