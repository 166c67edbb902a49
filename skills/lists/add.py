"""The `lists.add` skill, and the handling of corrections for all list skills."""

from collections.abc import Sequence
from functools import partial

from skills.core.call import Args, Call, Value
from skills.core.skill import Ask, Proposal, Result
from skills.core.slots import Tagged
from skills.language.numbers import read_selection
from skills.language.reply import Text
from skills.language.words import LONGEST_SENTENCE, is_overlong, shorten, words_of
from skills.lists import replies, select, store, writes
from skills.lists.arguments import Intent, arguments_in, given, is_about_tasks, pasted_in
from skills.lists.items import (
    LONGEST_ITEM,
    MOST_AT_ONCE,
    MOST_ON_A_LIST,
    as_items,
    is_item,
    is_pronoun,
    key_of,
    split,
    terms_of,
)
from skills.lists.names import LONGEST_NAME, any_is, head_of, is_name, name_of
from skills.lists.store import List

_SHORTEST_SHARED = 4
_DEFAULT_NAMES = ("lists.shopping", "lists.to_do")


async def propose(call: Call) -> Proposal:
    say, tagged = call.language.say, await call.tagged(Intent.ADD)
    args = arguments_in(tagged, Intent.ADD)
    name = name_of(str(args.get("list", ""))).shown or _default_name(call, tagged)
    if items := replies.series(as_items(args.get("items")).texts):
        return Proposal(
            say("lists.action_add", items=items, list=name), confidence=tagged.confidence
        )
    is_new = bool(args.get("whole") and "list" in args)
    return Proposal(say("lists.action_create", list=name) if is_new else Text(), complete=is_new)


async def understand(call: Call) -> Args | Ask | Result:
    tagged = await call.tagged(Intent.ADD)
    if is_overlong(call.text) and not ("items" in call.args or pasted_in(tagged)):
        return Result(call.language.say("workflow.too_long", most=LONGEST_SENTENCE), failed=True)
    args = await given(call, Intent.ADD)
    if "items" not in args and not args.get("whole"):
        args |= await select.name_and_items(call, str(args.get("list", "")))
    if "items" not in args and not args.get("whole") and call.quoted:
        args["items"] = as_items(call.quoted)
    texts = as_items(args.get("items")).texts
    if any(map(is_pronoun, texts)):
        del args["items"]
        texts = ()
    if refusal := past_limits(call, texts):
        return refusal
    # What goes on "meine Liste" is not for a group to see.
    own = _says_mine(call.text)
    if not args.keys() & {"list", "list_id", "whole"}:
        args, own = args | await _unnamed_list(call, tagged, mine=own), True
        args |= {"_unnamed": 1} if "list" in args else {}
    target = await (
        _to_create(call, args) if args.get("whole") else select.one_list(call, args, own=own)
    )
    if isinstance(target, Ask | Result):
        return target
    outcome = select.settled_on(target, args) if target else with_new_name(call, args)
    if isinstance(outcome, dict) and not (texts or args.get("whole")):
        question = call.language.say("lists.what_to_add", list=outcome["list"])
        return Ask(question, "items", outcome)
    return outcome


async def run(call: Call) -> Result:
    say, args = call.language.say, call.args
    target: List | str | None = str(args.get("list", ""))
    if "list_id" in args:
        target = await select.settled(call, args)
    if not target:
        return replies.out_of_reach(call)
    items = [] if isinstance(target, str) else await store.open_items(call.database, [target.id])
    # A correction runs before the undo of its first attempt is committed.
    present = {item.key: item.text for item in items if item.request != call.request}
    is_new = isinstance(target, str) or target.removed or target.request == call.request
    wanted: dict[str, str] = {}
    for text in as_items(args.get("items")).texts:
        wanted.setdefault(key_of(text), text)
    new = [text for key, text in wanted.items() if key not in present]
    old = [present[key] for key in wanted if key in present]
    title = replies.title(call, target)
    if new and len(present) + len(new) > MOST_ON_A_LIST:
        return Result(say("lists.full", list=title, most=MOST_ON_A_LIST), failed=True)
    was_deleted = is_new and await store.was_deleted(
        call.database, call.chat, str(args["list"]), call.request
    )
    lines = (
        say("lists.recreated" if was_deleted else "lists.created", list=title) if is_new else "",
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


async def _unnamed_list(call: Call, tagged: Tagged, *, mine: bool) -> dict[str, Value]:
    """Return the list for a request that names none, or nothing if the sender has to choose.

    A group's list is taken from a private chat only if the sender has just used it there.
    """
    default = _default_name(call, tagged)
    means_a_list = any_is(tagged.other_words(), "nouns", "onto")
    used = await select.by_id(call, await select.just_used(call) or 0)
    is_usable = used and not used.removed and not (mine and used.group is not None)
    if used and is_usable and (means_a_list or name_of(used.name).fits(name_of(default))):
        return select.settled_on(used, {})
    own = await store.lists_in(call.database, call.chat) if means_a_list else []
    defaults = [name_of(call.language.say(key).plain) for key in _DEFAULT_NAMES]
    others = [one for one in own if not any(name_of(one.name).fits(name) for name in defaults)]
    if not others:
        return {"list": default}
    return select.settled_on(own[0], {}) if len(own) == 1 else {}


def _default_name(call: Call, tagged: Tagged) -> str:
    return call.language.say(_DEFAULT_NAMES[is_about_tasks(tagged)]).plain


def _says_mine(text: str) -> bool:
    """Whether it says "meine Liste", "my shopping list" or "meine private Einkaufsliste"."""
    words = words_of(text)
    nouns = (at for at, word in enumerate(words) if head_of(word) is not None)
    return any(any_is(words[max(at - 3, 0) : at], "mine") for at in nouns)


def past_limits(call: Call, texts: Sequence[str]) -> Result | None:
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


def with_new_name(call: Call, args: Args) -> dict[str, Value] | Ask:
    name = name_of(str(args.get("list", "")))
    known = {key: value for key, value in args.items() if key not in ("list", "offered")}
    if not name.key:
        return Ask(call.language.say("lists.what_name"), "list", known)
    if len(name.shown) > LONGEST_NAME:
        return Ask(call.language.say("lists.name_too_long", most=LONGEST_NAME), "list", known)
    return known | {"list": name.shown}


async def amend_list(call: Call, meant: str) -> Args | None:
    """Return the request's arguments for the list that `meant` names, or None if it names none."""
    if await select.named(call, meant) or is_name(meant):
        return _only(call.args, "items", "whole") | {"list": meant}
    if _mentions_a_list(meant):
        found = arguments_in(await call.tagger.tag(Intent.ADD, meant), Intent.ADD)
        if "list" in found:
            return _only(call.args, "items", "whole") | _only(found, "items", "list")
    return None


async def amend_add(call: Call, meant: str) -> Args | None:
    if args := await amend_list(call, meant):
        return args
    if _mentions_a_list(meant) or not all(map(is_item, split(meant))):
        return None
    old = as_items(call.args.get("items")).texts
    if call.args.get("whole") and not old:
        return {"whole": 1, "list": meant}
    items = _replaced(old, meant.strip(" .!"))
    return {**call.args, "items": items} if items else None


async def amend_remove(call: Call, meant: str) -> Args | None:
    if read_selection(meant):
        return {"items": meant}
    if not _mentions_a_list(meant):
        picked = await select.anywhere(call, as_items(meant))
        if picked.ids or picked.doubtful:
            return {"items": meant}
    return await amend_list(call, meant)


def _mentions_a_list(text: str) -> bool:
    return any(head_of(word) is not None for word in words_of(text))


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
