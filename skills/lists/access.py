"""Which lists a sender may read and change, right now."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from skills.core.call import Call
from skills.lists import store
from skills.lists.store import Item, List


async def reachable(call: Call, lists: Sequence[List]) -> list[List]:
    """This chat's first. A private chat also reaches the groups that its sender is in."""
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
    """Deleted ones too. An id proves nothing: its holder may have left the group since."""
    return await reachable(call, await store.lists_with_ids(call.database, ids))


async def by_id(call: Call, list_id: int) -> List | None:
    return next(iter(await by_ids(call, [list_id])), None)


async def items_by_list(call: Call, ids: Iterable[int]) -> dict[List, list[Item]]:
    items = await store.items_with_ids(call.database, ids)
    lists = await by_ids(call, {item.list for item in items})
    return {one: [item for item in items if item.list == one.id] for one in lists}
