"""`lists.edit`: changes an item's amount or text, renames a list, or has `move` move items."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from skills.core.call import Args, Call, Value
from skills.core.skill import Ask, Proposal, Result, Support
from skills.core.storage import Writer
from skills.core.values import Ids
from skills.language.numbers import read_digits, read_words
from skills.language.words import Word, as_typed, words_of
from skills.lists import add, arguments, move, replies, select, store, writes
from skills.lists.arguments import Intent, Label, list_in
from skills.lists.items import as_items, key_of, terms_of
from skills.lists.names import LONGEST_NAME, any_is, name_of
from skills.lists.select import ItemSelection
from skills.lists.store import Item

_KIND = "_change"
_WORDS_OF_AN_AMOUNT = 2


async def _propose_change(call: Call) -> Proposal:
    args = await _arguments(call, Label.CHANGE)
    item = await _item(call, args)
    if not isinstance(item, Item):
        return Proposal(support=Support.NONE, args=args)
    new = changed(item.text, str(args["new"])) if "new" in args else "…"
    action = call.language.say("lists.action_change", old=item.text, new=new)
    return Proposal(action, Support.MATCH, args, complete="new" in args)


async def _propose_rename(call: Call) -> Proposal:
    args = await _arguments(call, Label.RENAME)
    if not (lists := await select.candidates(call, args)):
        return Proposal(support=Support.NONE, args=args)
    action = call.language.say("lists.action_rename", list=lists[0].name, new=args.get("new", "…"))
    return Proposal(action, Support.MATCH if "list" in args else Support.OPEN, args)


PROPOSERS: dict[str, Callable[[Call], Awaitable[Proposal]]] = {
    Intent.EDIT: move.propose,
    Label.CHANGE: _propose_change,
    Label.RENAME: _propose_rename,
}


async def understand(call: Call) -> Args | Ask | Result:
    label, say = await _label(call), call.language.say
    if label == Intent.EDIT:
        return await move.understand(call)
    args = await _arguments(call, label) | dict(call.args)
    if label == Label.RENAME:
        target = await select.one_list(call, args)
        if target is None or isinstance(target, Ask | Result):
            return target or replies.no_such_list(call, str(args.get("list", "")))
        args = select.settled_on(target, args)
        is_named = name_of(str(args.get("new", ""))).key
        return args if is_named else Ask(say("lists.what_name"), "new", args)
    item = await _item(call, args)
    if not isinstance(item, Item):
        return item
    args["ids"] = Ids((item.id,))
    if "new" not in args and _is_other_amount(item.text, str(args.get("items", ""))):
        args["new"] = args["items"]
    return args if "new" in args else Ask(say("lists.what_instead", text=item.text), "new", args)


async def run(call: Call) -> Result:
    label = call.args.get(_KIND, Intent.EDIT)
    if label == Intent.EDIT:
        return await move.run(call)
    return await (_rename(call) if label == Label.RENAME else _change(call))


async def amend(call: Call, meant: str) -> Args | None:
    if _KIND not in call.args:
        return None
    return {**call.args, "new": meant.strip(" .!")}


async def lasting(call: Call) -> Args:
    if (label := await _label(call)) == Intent.EDIT:
        return await arguments.lasting(Intent.EDIT, call)
    return await _arguments(call, label)


async def undo(call: Call) -> Result:
    if "removed" in call.state:
        return await move.undo(call)
    state, number = call.state, call.state["id"]
    if "list" in state and await select.by_id(call, number):
        write = partial(writes.rename, list_id=number, name=(text := state["list"]))
    elif state.get("before") and await select.items_by_list(call, [number]):
        write = partial(writes.reword, item=number, text=(text := state["before"][0]["text"]))
    else:
        return Result(call.language.say("lists.nothing_to_undo"))
    return Result(call.language.say("lists.changed_back", text=text), write)


def changed(old: str, new: str) -> str:
    """Return an item's text with a new amount, or the new text with the old amount."""
    said, had = words_of(new), words_of(old)
    new_amount, old_amount = _amount(said), _amount(had)
    if said and len(new_amount) == len(said):
        # "10" keeps the "Liter" of "2 Liter Milch", and "500 g" replaces it.
        replaced = old_amount if len(new_amount) > 1 else old_amount[:1]
        rest = old[replaced[-1].end :] if replaced else f" {old}"
        return as_typed(new, said) + rest
    return f"{as_typed(old, old_amount)} {new}" if old_amount and not new_amount else new


def _is_other_amount(old: str, said: str) -> bool:
    amounts = [[word.folded for word in _amount(words_of(text))] for text in (old, said)]
    return bool(amounts[1]) and amounts[0] != amounts[1]


def _amount(words: list[Word]) -> list[Word]:
    """Return the leading number, with its unit if it has one."""
    if not words or not (read_digits(words[0].text) or read_words([words[0].folded])):
        return []
    return words[: _WORDS_OF_AN_AMOUNT if any_is(words[1:2], "units") else 1]


async def _change(call: Call) -> Result:
    say = call.language.say
    found = await select.items_by_list(call, Ids.of(call.args["ids"]).numbers)
    if not found:
        return Result(say("lists.item_out_of_reach"), failed=True)
    [(target, [item])] = found.items()
    # After a correction, the first try is about to be taken back.
    state = await call.earlier_change(Intent.EDIT)
    old = state["before"][0]["text"] if state.get("before") else item.text
    new, title = changed(old, str(call.args["new"])), replies.title(call, target)
    if refusal := add.past_limits(call, [new]):
        return refusal
    others = [one for one in await store.open_items(call.database, [target.id]) if one != item]
    if any(one.key == key_of(new) for one in others):
        return Result(say("lists.already_on", list=title, items=new), failed=True)

    async def write(writer: Writer) -> dict[str, Any]:
        await writes.reword(writer, item.id, new)
        return {"id": item.id, "before": [{"sender": item.sender, "text": old}]}

    return Result(say("lists.changed", list=title, old=old, new=new), write)


async def _rename(call: Call) -> Result:
    say, name = call.language.say, name_of(str(call.args["new"]))
    if (target := await select.settled(call, call.args)) is None or target.removed:
        return replies.out_of_reach(call)
    if len(name.shown) > LONGEST_NAME:
        return Result(say("lists.name_too_long", most=LONGEST_NAME), failed=True)
    lists = await store.lists_in(call.database, target.chat)
    if any(name.fits(name_of(one.name)) for one in lists if one.id != target.id):
        return Result(say("lists.name_taken", name=name.shown), failed=True)
    old = (await call.earlier_change(Intent.EDIT)).get("list", target.name)

    async def write(writer: Writer) -> dict[str, Any]:
        await writes.rename(writer, target.id, name.shown)
        return {"id": target.id, "list": old}

    return Result(say("lists.renamed", list=replies.title(call, old), new=name.shown), write)


async def _label(call: Call) -> str:
    if _KIND in call.args:
        return str(call.args[_KIND])
    if "new" in call.args:
        return Label.CHANGE if "items" in call.args else Label.RENAME
    return Intent.EDIT if call.args else await call.likeliest(list(PROPOSERS))


async def _arguments(call: Call, label: str) -> dict[str, Value]:
    tagged = await call.tagged(label)
    found = {
        _KIND: str(label),
        "items": tagged.stretch("item", "task") if label == Label.CHANGE else "",
        "list": list_in(tagged) if tagged.named("list") else "",
        "new": tagged.stretch("new").strip("„“\"'"),
    }
    return {name: value for name, value in found.items() if value}


async def _item(call: Call, args: Args) -> Item | Ask | Result:
    """Return the one item that is meant. "doch 10 Eier" names it only in its new form."""
    say, named = call.language.say, str(args.get("items") or args.get("new", ""))
    if "ids" in args:
        picked: ItemSelection | Ask | Result = ItemSelection(list(Ids.of(args["ids"]).numbers))
    elif "items" in args or terms_of(named):
        picked = await select.pick(call, {**args, "items": as_items(named)})
    else:
        return Ask(say("lists.what_to_change"), "items", args)
    if not isinstance(picked, ItemSelection):
        return picked
    items = [*await store.items_with_ids(call.database, picked.ids), *picked.doubtful]
    if not items:
        # "aus den Eiern" has a case ending, which the stemmer leaves on so short a word.
        said = {term[:-1] for term in terms_of(named) if term.isalpha()}
        items = [one for one in await select.open_items(call, args) if said & terms_of(one.text)]
    if len(items) != 1:
        return Result(say("lists.not_one_to_change", text=named), failed=True)
    return items[0]
