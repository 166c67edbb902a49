"""`lists.add`: putting items on a list, and starting one."""

from collections.abc import Sequence
from functools import partial

from skills.core.call import Args, Call, Value
from skills.core.reply import Text
from skills.core.skill import Ask, Result
from skills.core.text import shorten
from skills.lists import access, choosing, saying, store, writes
from skills.lists.items import LONGEST_ITEM, MOST_AT_ONCE, MOST_ON_A_LIST, is_pronoun, key_of, split
from skills.lists.names import LONGEST_NAME, name_of
from skills.lists.sentences import read
from skills.lists.shorthand import core_of
from skills.lists.store import List


async def understand(call: Call) -> Args | Ask | Result:
    args, reading = choosing.given(call), read(call.text)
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
        _to_create(call, args) if args.get("whole") else choosing.one_list(call, args, own=own)
    )
    if isinstance(target, Ask | Result):
        return target
    outcome = choosing.settled_on(target, args) if target else _with_new_name(call, args)
    if isinstance(outcome, dict) and not (texts or args.get("whole")):
        question = call.language.say("lists.what_to_add", list=outcome["list"])
        return Ask(question, "items", outcome)
    return outcome


async def run(call: Call) -> Result:
    say, args = call.language.say, call.args
    target: List | str | None = str(args.get("list", ""))
    if "list_id" in args:
        target = await access.by_id(call, int(args["list_id"]))
    if not target:
        return saying.out_of_reach(call)
    items = [] if isinstance(target, str) else await store.open_items(call.database, [target.id])
    # A correction runs before the undo of its first attempt is committed.
    present = {item.key: item.text for item in items if item.request != call.request}
    is_new = isinstance(target, str) or target.removed or target.request == call.request
    wanted: dict[str, str] = {}
    for text in split(str(args.get("items", ""))):
        wanted.setdefault(key_of(text), text)
    new = [text for key, text in wanted.items() if key not in present]
    old = [present[key] for key in wanted if key in present]
    title = saying.title(call, target)
    if new and len(present) + len(new) > MOST_ON_A_LIST:
        return Result(say("lists.full", list=title, most=MOST_ON_A_LIST), failed=True)
    lines = (
        say("lists.created", list=title) if is_new else "",
        say("lists.exists", list=title) if not (is_new or wanted) else "",
        say("lists.added", list=title, items=saying.series(new), count=len(new)) if new else "",
        say("lists.already_on", list=title, items=saying.series(old)) if old else "",
    )
    write = partial(writes.add, call=call, target=target, texts=new)
    return Result(Text.join(lines), write if new or is_new else None)


async def undo(call: Call) -> Result:
    say, change = call.language.say, call.state
    found = await access.items_by_list(call, change["items"])
    created = await access.by_ids(call, change["lists"])
    if not (found or created):
        return Result(say("lists.nothing_to_undo"))
    lines = [
        say("lists.unadded", list=saying.title(call, one), items=saying.series(texts))
        for one, items in found.items()
        if (texts := [item.text for item in items if item.is_open])
    ]
    for one in created:
        others = {item.id for item in await store.open_items(call.database, [one.id])}
        if not one.removed and others <= set(change["items"]):
            lines.append(say("lists.uncreated", list=saying.title(call, one)))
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
    """A new list is this chat's, even if a group has one of that name."""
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
