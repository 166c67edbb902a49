"""Which items a request to tick off means: by number in what was shown, or by name."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from skills.core import displays
from skills.core.call import Args, Call
from skills.core.skill import Ask, Result
from skills.lists import access, choosing, saying, store
from skills.lists.items import MOST_AT_ONCE, key_of, matching, numbers_in, split, terms_of
from skills.lists.store import Item

# Enough of a word to find its plural, or its singular.
_SEARCHED_LETTERS = 4


@dataclass(frozen=True, slots=True)
class Picked:
    ids: list[int] = field(default_factory=list)
    doubtful: list[Item] = field(default_factory=list)
    """Several fit one name."""
    missing: list[str] = field(default_factory=list)


def by_number(numbers: Sequence[int], shown: Sequence[int]) -> Picked:
    return Picked(
        ids=[shown[n - 1] for n in numbers if 0 < n <= len(shown)],
        missing=[str(n) for n in numbers if not 0 < n <= len(shown)],
    )


def by_name(text: str, *scopes: Sequence[Item]) -> Picked:
    """Each name is looked up in the first scope that has it."""
    # "Salz und Pfeffer" may be one item.
    is_one = any(item.key == key_of(text) for scope in scopes for item in scope)
    picked = Picked()
    for wanted in [text] if is_one else split(text):
        found = next(filter(None, (matching(wanted, scope) for scope in scopes)), [])
        if len(found) == 1:
            picked.ids.append(found[0].id)
        elif found:
            picked.doubtful.extend(item for item in found if item not in picked.doubtful)
        else:
            picked.missing.append(wanted)
    return picked


async def pick(call: Call, args: Args) -> Picked | Ask | Result:
    text = str(args["items"])
    if numbers := numbers_in(text):
        return await _shown(call, args, numbers)
    if len(split(text)) > MOST_AT_ONCE:
        return Result(call.language.say("lists.too_many", most=MOST_AT_ONCE), failed=True)
    if "list" not in args:
        return await anywhere(call, text)
    lists = await choosing.candidates(call, args)
    if not lists:
        return saying.no_such_list(call, str(args["list"]))
    items = await store.open_items(call.database, (one.id for one in lists), call.request)
    used = await choosing.just_used(call) if len(lists) > 1 else None
    return by_name(text, [item for item in items if item.list == used], items)


async def anywhere(call: Call, text: str) -> Picked:
    """On the list just used, else on any that the sender can reach."""
    wanted = split(text)[:MOST_AT_ONCE]
    parts = {max(terms_of(w), key=len, default=key_of(w))[:_SEARCHED_LETTERS] for w in wanted}
    holding = await store.lists_holding(call.database, parts, call.request)
    lists = await access.reachable(call, holding)
    items = await store.open_items(call.database, (one.id for one in lists), call.request)
    used = await choosing.just_used(call) if len(lists) > 1 else None
    return by_name(text, [item for item in items if item.list == used], items)


async def _shown(call: Call, args: Args, numbers: Sequence[int]) -> Picked | Result:
    seen = await displays.seen(call, choosing.DISPLAY)
    if seen is None:
        return Result(call.language.say("lists.nothing_shown"))
    picked = by_number(numbers, seen.display.items)
    if "list" in args:
        # The numbers of one list must not tick off another's items.
        meant = {one.id for one in await choosing.candidates(call, args)}
        items = await store.items_with_ids(call.database, picked.ids)
        if any(item.list not in meant for item in items):
            return Result(call.language.say("lists.nothing_shown"))
    return picked
