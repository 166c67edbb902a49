"""The `lists.add` skill, and the handling of corrections for all list skills."""

from collections.abc import Sequence
from functools import partial

from skills.core.call import Args, Call, Value
from skills.core.skill import Ask, Result
from skills.language.numbers import read_selection
from skills.language.reply import Text
from skills.language.words import shorten, words_of
from skills.lists import replies, select, store, writes
from skills.lists.items import (
    LONGEST_ITEM,
    MOST_AT_ONCE,
    MOST_ON_A_LIST,
    is_pronoun,
    key_of,
    looks_like_items,
    split,
    terms_of,
)
from skills.lists.match import core_of
from skills.lists.parser import read
from skills.lists.store import List
from skills.lists.words import LONGEST_NAME, name_of

_SHORTEST_SHARED = 4


async def understand(call: Call) -> Args | Ask | Result:
    args, reading = select.given(call), read(call.text)
    if "items" not in args and not args.get("whole"):
        found = (call.quoted or "") if reading else (core_of(call.text) or call.quoted)
        if found:
            args["items"] = found
    texts = split(str(args.get("items", "")))
    if any(map(is_pronoun, texts)):
        del args["items"]
        texts = []
    if refusal := _past_limits(call, texts):
        return refusal
    # What goes on "meine Liste" is not for a group to see.
    own = reading is not None and reading.mine
    target = await (
        _to_create(call, args) if args.get("whole") else select.one_list(call, args, own=own)
    )
    if isinstance(target, Ask | Result):
        return target
    outcome = select.settled_on(target, args) if target else _with_new_name(call, args)
    if isinstance(outcome, dict) and not (texts or args.get("whole")):
        question = call.language.say("lists.what_to_add", list=outcome["list"])
        return Ask(question, "items", outcome)
    return outcome


async def run(call: Call) -> Result:
    say, args = call.language.say, call.args
    target: List | str | None = str(args.get("list", ""))
    if "list_id" in args:
        target = await select.by_id(call, int(args["list_id"]))
    if not target:
        return replies.out_of_reach(call)
    items = [] if isinstance(target, str) else await store.open_items(call.database, [target.id])
    # A correction runs before the undo of its first attempt is committed.
    present = {item.key: item.text for item in items if item.request != call.request}
    is_new = isinstance(target, str) or target.removed or target.request == call.request
    wanted: dict[str, str] = {}
    for text in split(str(args.get("items", ""))):
        wanted.setdefault(key_of(text), text)
    new = [text for key, text in wanted.items() if key not in present]
    old = [present[key] for key in wanted if key in present]
    title = replies.title(call, target)
    if new and len(present) + len(new) > MOST_ON_A_LIST:
        return Result(say("lists.full", list=title, most=MOST_ON_A_LIST), failed=True)
    lines = (
        say("lists.created", list=title) if is_new else "",
        say("lists.exists", list=title) if not (is_new or wanted) else "",
        say("lists.added", list=title, items=replies.series(new), count=len(new)) if new else "",
        say("lists.already_on", list=title, items=replies.series(old)) if old else "",
    )
    write = partial(writes.add, call=call, target=target, texts=new)
    return Result(Text.join(lines), write if new or is_new else None)


async def undo(call: Call) -> Result:
    say, change = call.language.say, call.state
    found = await select.items_by_list(call, change["items"])
    created = await select.by_ids(call, change["lists"])
    if not (found or created):
        return Result(say("lists.nothing_to_undo"))
    lines = [
        say("lists.unadded", list=replies.title(call, one), items=replies.series(texts))
        for one, items in found.items()
        if (texts := [item.text for item in items if item.is_open])
    ]
    for one in created:
        others = {item.id for item in await store.open_items(call.database, [one.id])}
        if not one.removed and others <= set(change["items"]):
            lines.append(say("lists.uncreated", list=replies.title(call, one)))
    text = Text.join((say("lists.undone"), *lines), " ") if lines else say("lists.nothing_to_undo")
    return Result(text, partial(writes.undo_add, call=call, change=change))


def _past_limits(call: Call, texts: Sequence[str]) -> Result | None:
    say = call.language.say
    if len(texts) > MOST_AT_ONCE:
        return Result(say("lists.too_many", most=MOST_AT_ONCE), failed=True)
    if long := next((text for text in texts if len(text) > LONGEST_ITEM), None):
        return Result(say("lists.too_long", text=shorten(long, 40), most=LONGEST_ITEM), failed=True)
    return None


async def _to_create(call: Call, args: Args) -> List | None:
    """Return this chat's existing list of the name to be created, or None.

    Other groups' lists are ignored: a new list belongs to this chat, even if a group has one of
    that name.
    """
    name = name_of(str(args.get("list", "")))
    own = await store.lists_in(call.database, call.chat) if name.key else []
    return next((one for one in own if name.fits(name_of(one.name))), None)


def _with_new_name(call: Call, args: Args) -> dict[str, Value] | Ask:
    name = name_of(str(args.get("list", "")))
    known = {key: value for key, value in args.items() if key not in ("list", "offered")}
    if not name.key:
        return Ask(call.language.say("lists.what_name"), "list", known)
    if len(name.shown) > LONGEST_NAME:
        return Ask(call.language.say("lists.name_too_long", most=LONGEST_NAME), "list", known)
    return known | {"list": name.shown}


async def amend_list(call: Call, meant: str) -> Args | None:
    """Return the request's arguments for the list that `meant` names, or None if it names none."""
    reading = read(meant)
    if reading and reading.list:
        return _only(call.args, "items", "whole") | _only(reading.args, "items", "list")
    if not reading and await select.named(call, meant):
        return _only(call.args, "items", "whole") | {"list": meant}
    return None


async def amend_add(call: Call, meant: str) -> Args | None:
    if args := await amend_list(call, meant):
        return args
    if read(meant) or not looks_like_items(meant):
        return None
    old = split(str(call.args.get("items", "")))
    if call.args.get("whole") and not old:
        return {"whole": 1, "list": meant}
    items = _replaced(old, meant.strip(" .!"))
    return {**call.args, "items": items} if items else None


async def amend_remove(call: Call, meant: str) -> Args | None:
    if read_selection(meant):
        return {"items": meant}
    if not read(meant):
        picked = await select.anywhere(call, meant)
        if picked.ids or picked.doubtful:
            return {"items": meant}
    return await amend_list(call, meant)


def _only(args: Args, *names: str) -> dict[str, Value]:
    return {name: args[name] for name in names if name in args}


def _replaced(old: Sequence[str], meant: str) -> str | None:
    """Return the items after a correction, or None if it is unclear which to replace.

    Of several items, only the one that resembles the new one is replaced.
    """
    if [word.is_number for word in words_of(meant)] == [True]:
        return _with_amount(old, meant)
    if len(old) <= 1 or len(split(meant)) > 1:
        return meant
    like = [text for text in old if _share_a_word(text, meant)]
    return "\n".join(meant if text in like else text for text in old) if len(like) == 1 else None


def _with_amount(old: Sequence[str], amount: str) -> str | None:
    text = "\n".join(old)
    numbers = [word for word in words_of(text) if word.is_number]
    return text[: numbers[0].start] + amount + text[numbers[0].end :] if len(numbers) == 1 else None


def _share_a_word(one: str, other: str) -> bool:
    """Whether the texts have words that end alike, such as "Hafermilch" and "Vollmilch"."""
    first, second = (
        {term[-_SHORTEST_SHARED:] for term in terms_of(text) if len(term) >= _SHORTEST_SHARED}
        for text in (one, other)
    )
    return not first.isdisjoint(second)
