"""Finds the lists and items that a request means, among those that the sender may access."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from skills.core import displays
from skills.core.call import Args, Call, Value
from skills.core.skill import Ask, Result
from skills.core.values import Ids, Items
from skills.language.numbers import read_selection
from skills.language.reply import Text
from skills.language.words import words_of
from skills.lists import replies, store
from skills.lists.items import MOST_AT_ONCE, as_items, key_of, matching, resembling, terms_of
from skills.lists.names import LONGEST_NAME, Name, any_is, name_of, names_group, with_group
from skills.lists.store import Item, List

DISPLAY = "list"
JUST_USED = timedelta(minutes=30)
# Enough of a word to find its plural or its singular, or itself behind a late typo.
_SEARCHED_LETTERS = 3


def settled_on(target: List, args: Args) -> dict[str, Value]:
    kept = {name: value for name, value in args.items() if name != "offered"}
    return kept | {"list": target.name, "list_id": target.id}


async def settled(call: Call, args: Args) -> List | None:
    """Return the list that the arguments have settled on, if the sender may still access it."""
    return await by_id(call, int(str(args["list_id"])))


async def just_used(call: Call) -> int | None:
    """Return the id of the list replied to, else of the one last seen or changed, if recent."""
    now, uses = call.now.timestamp(), []
    seen = await displays.seen(call, DISPLAY)
    if seen and "list" in seen.display.about:
        if seen.replied_to:
            return int(seen.display.about["list"])
        uses.append((int(seen.display.about["list"]), now - seen.age.total_seconds()))
    if changed := await store.last_changed(call.database, call.chat, call.sender):
        uses.insert(0, changed)
    recent = [use for use in uses if now - use[1] <= JUST_USED.total_seconds()]
    return max(recent, key=lambda use: use[1])[0] if recent else None


async def candidates(call: Call, args: Args) -> list[List]:
    """Return the lists that the arguments may mean.

    Without a name, that is the list just used, or else all lists.
    """
    if "list_id" in args:
        return [one] if (one := await settled(call, args)) else []
    text = str(args.get("list", ""))
    if picked := await _picked(call, text, Ids.of(args.get("offered")).numbers):
        return picked
    if name_of(text).key:
        return await named(call, text)
    used = await just_used(call)
    target = await by_id(call, used) if used else None
    return [target] if target and not target.removed else await every_list(call)


async def named(call: Call, text: str) -> list[List]:
    lists = await _called(call, name_of(text))
    if lists or (qualified := with_group(text)) is None:
        return lists
    name, title = qualified
    lists = await (_called(call, name) if name.key else every_list(call))
    if call.group:
        here = await call.groups.joined_by(call.sender, [call.chat])
        return lists if any(names_group(title, group.title) for group in here) else []
    return [one for one in lists if names_group(title, one.group or "")]


async def exists(call: Call, text: str) -> bool:
    return bool(await named(call, text))


async def name_and_items(call: Call, text: str) -> dict[str, Value]:
    """Part "Urlaub Pass", which the tagger took for a name, behind that of an existing list."""
    for word in reversed(words_of(text[:LONGEST_NAME])):
        name, items = text[: word.end], text[word.end :].strip()
        if await named(call, name):
            return {"list": name, "items": as_items(items)} if items else {}
    return {}


async def one_list(call: Call, args: Args, *, own: bool = False) -> List | Ask | Result | None:
    """Return the list to write to, a question or refusal, or None if no list fits.

    With `own`, a group's list fits only if the group is named.
    """
    lists = await candidates(call, args)
    if own and "list_id" not in args:
        _, title = with_group(str(args.get("list", ""))) or (None, "")
        lists = [one for one in lists if one.group is None or names_group(title, one.group)]
    if "list_id" in args and not lists:
        return replies.out_of_reach(call)
    if is_stray_number(args) and not lists:
        return which_list(call, await by_ids(call, Ids.of(args["offered"]).numbers), args)
    if len(lists) <= 1:
        return next(iter(lists), None)
    used = await just_used(call)
    return next((one for one in lists if one.id == used), None) or which_list(call, lists, args)


def is_stray_number(args: Args) -> bool:
    return "offered" in args and bool(read_selection(str(args.get("list", ""))))


def which_list(call: Call, lists: Sequence[List], args: Args) -> Ask:
    offered = lists[: replies.MOST_LISTS_NAMED]
    lines = replies.numbered(call, (replies.title(call, one) for one in offered))
    known = {name: value for name, value in args.items() if name != "list"}
    question = Text.join((call.language.say("lists.which_list"), lines))
    return Ask(question, "list", known | {"offered": Ids(tuple(one.id for one in offered))})


async def _called(call: Call, name: Name) -> list[List]:
    stored = await store.lists_with_stem(call.database, call.chat, name.stem)
    fitting = [one for one in stored if name.fits(name_of(one.name))]
    lists = await reachable(
        call, [one for one in fitting if one.chat == call.chat or not name.private]
    )
    exact = {one.chat for one in lists if name_of(one.name).key == name.key}
    return [one for one in lists if one.chat not in exact or name_of(one.name).key == name.key]


async def _picked(call: Call, answer: str, offered: Sequence[int]) -> list[List]:
    """Return the lists chosen in answer to "Welche Liste?": by number, group title or "privat"."""
    if not offered:
        return []
    if numbers := read_selection(answer):
        return await by_ids(call, [offered[n - 1] for n in numbers if 0 < n <= len(offered)])
    lists, name = await by_ids(call, offered), name_of(answer)
    if any(name.fits(name_of(one.name)) for one in lists):
        return []
    if any_is(words_of(answer), "private", "mine") and not name.key:
        return [one for one in lists if one.group is None]
    return [one for one in lists if names_group(answer, one.group or "")]


@dataclass(frozen=True, slots=True)
class ItemSelection:
    """The ids of the items found, the ambiguous items, and the names or numbers not found."""

    ids: list[int] = field(default_factory=list)
    doubtful: list[Item] = field(default_factory=list)
    """The candidates for names that match several items."""
    missing: list[str] = field(default_factory=list)


def by_number(numbers: Sequence[int], shown: Sequence[int]) -> ItemSelection:
    return ItemSelection(
        ids=[shown[n - 1] for n in numbers if 0 < n <= len(shown)],
        missing=[str(n) for n in numbers if not 0 < n <= len(shown)],
    )


def by_name(said: Items, *scopes: Sequence[Item]) -> ItemSelection:
    """Select the items that are named, each from the first scope that has a match."""
    # "Salz und Pfeffer" may be one item.
    is_one = any(item.key == key_of(said.words) for scope in scopes for item in scope)
    picked = ItemSelection()
    for wanted in [said.words] if is_one else said.texts:
        found = next(filter(None, (matching(wanted, scope) for scope in scopes)), [])
        if len(found) == 1:
            picked.ids.append(found[0].id)
        elif found := found or resembling(wanted, scopes[-1]):
            picked.doubtful.extend(item for item in found if item not in picked.doubtful)
        else:
            picked.missing.append(wanted)
    return picked


async def pick(call: Call, args: Args) -> ItemSelection | Ask | Result:
    said = as_items(args["items"])
    if numbers := read_selection(said.words):
        return await _shown(call, args, numbers)
    if len(said.texts) > MOST_AT_ONCE:
        return Result(call.language.say("lists.too_many", most=MOST_AT_ONCE), failed=True)
    if "list" not in args:
        return await anywhere(call, said)
    lists = await candidates(call, args)
    if not lists:
        return replies.no_such_list(call, str(args["list"]))
    items = await store.open_items(call.database, (one.id for one in lists), call.request)
    used = await just_used(call) if len(lists) > 1 else None
    return by_name(said, [item for item in items if item.list == used], items)


async def anywhere(call: Call, said: Items) -> ItemSelection:
    """Select the named items from the list just used, else from any that the sender may access."""
    wanted = said.texts[:MOST_AT_ONCE]
    parts = {term[:_SEARCHED_LETTERS] for one in wanted for term in terms_of(one) or [key_of(one)]}
    holding = await store.lists_holding(call.database, parts, call.request)
    lists = await reachable(call, holding)
    items = await store.open_items(call.database, (one.id for one in lists), call.request)
    used = await just_used(call) if len(lists) > 1 else None
    return by_name(said, [item for item in items if item.list == used], items)


async def open_items(call: Call, args: Args) -> list[Item]:
    """Return the open items of the lists that the arguments may mean."""
    lists = await candidates(call, args)
    return await store.open_items(call.database, (one.id for one in lists), call.request)


async def _shown(call: Call, args: Args, numbers: Sequence[int]) -> ItemSelection | Result:
    seen = await displays.seen(call, DISPLAY)
    if seen is None:
        return Result(call.language.say("lists.nothing_shown"))
    picked = by_number(numbers, seen.display.items)
    if "list" in args:
        # The numbers of one list must not tick off another's items.
        meant = {one.id for one in await candidates(call, args)}
        items = await store.items_with_ids(call.database, picked.ids)
        if any(item.list not in meant for item in items):
            return Result(call.language.say("lists.nothing_shown"))
    return picked


async def reachable(call: Call, lists: Sequence[List]) -> list[List]:
    """Return the lists that the sender may access here, this chat's first.

    In a private chat, these include the lists of groups that the sender is in.
    """
    own = [one for one in lists if one.chat == call.chat]
    others = {one.chat for one in lists} - {call.chat}
    if call.group or not others:
        return own
    titles = {g.chat: g.title for g in await call.groups.joined_by(call.sender, sorted(others))}
    return own + [replace(one, group=titles[one.chat]) for one in lists if one.chat in titles]


async def every_list(call: Call) -> list[List]:
    if call.group:
        return await store.lists_in(call.database, call.chat)
    return await reachable(call, await store.all_lists(call.database))


async def by_ids(call: Call, ids: Iterable[int]) -> list[List]:
    """Return the accessible lists with these ids, including deleted ones.

    Access is checked again, because the sender may have left the group since getting the id.
    """
    return await reachable(call, await store.lists_with_ids(call.database, ids))


async def by_id(call: Call, list_id: int) -> List | None:
    return next(iter(await by_ids(call, [list_id])), None)


async def items_by_list(call: Call, ids: Iterable[int]) -> dict[List, list[Item]]:
    items = await store.items_with_ids(call.database, ids)
    lists = await by_ids(call, {item.list for item in items})
    return {one: [item for item in items if item.list == one.id] for one in lists}
