"""`lists.show`: a list with its numbers and buttons, or the names of all lists."""

from collections import Counter
from collections.abc import Sequence

from skills.core.call import Args, Call
from skills.core.displays import Action, Display
from skills.core.reply import Text
from skills.core.skill import Result
from skills.core.text import shorten
from skills.lists import access, choosing, saying, store
from skills.lists.items import MOST_AT_ONCE, matching, split
from skills.lists.names import name_of
from skills.lists.readings import Intent
from skills.lists.shorthand import core_of
from skills.lists.store import Item, List

MOST_BUTTONS = 30
_LONGEST_LABEL = 24


async def understand(call: Call) -> Args:
    args = choosing.given(call)
    if not args and (name := core_of(call.text)) and await choosing.named(call, name):
        args["list"] = name
    if args.get("whole") and not name_of(str(args.get("list", ""))).key:
        return {"whole": 1}
    args.pop("whole", None)
    lists = await choosing.candidates(call, args)
    return choosing.settled_on(lists[0], args) if len(lists) == 1 else args


async def run(call: Call) -> Result:
    name = name_of(str(call.args.get("list", "")))
    lists = [] if call.args.get("whole") else await choosing.candidates(call, call.args)
    lists = [one for one in lists if not one.removed]
    if len(lists) == 1 or (lists and name.key):
        return await _contents(call, lists)
    if lists and "items" in call.args:
        items = await store.open_items(call.database, (one.id for one in lists))
        return Result(_whether_on(call, lists, items))
    missing = saying.no_such_list(call, name.shown if name.key else "").text
    if not (lists := lists or await access.every_list(call)):
        return Result(missing)
    return Result(Text.join((missing if name.key else "", await _overview(call, lists))))


async def _contents(call: Call, lists: Sequence[List]) -> Result:
    """Lists of one name are numbered through, so that a number still means one item."""
    say = call.language.say
    items = await store.open_items(call.database, (one.id for one in lists))
    shown: list[Item] = []
    blocks = [_whether_on(call, lists, items)]
    for one in lists:
        own = [item for item in items if item.list == one.id]
        heading = say("lists.heading" if own else "lists.empty", list=saying.title(call, one))
        lines = saying.numbered(call, (item.text for item in own), len(shown) + 1)
        blocks.append(Text.join((heading, lines)))
        shown += own
    actions = (
        Action(str(n), Intent.REMOVE, {"ids": item.id}, shorten(f"✓ {item.text}", _LONGEST_LABEL))
        for n, item in enumerate(shown[:MOST_BUTTONS], 1)
    )
    display = Display(
        choosing.DISPLAY,
        tuple(item.id for item in shown),
        tuple(actions),
        {"list": lists[0].id} if len(lists) == 1 else {},
    )
    return Result(Text.join(blocks, "\n\n"), display=display)


def _whether_on(call: Call, lists: Sequence[List], items: Sequence[Item]) -> Text:
    say, lines = call.language.say, []
    for wanted in split(str(call.args.get("items", "")))[:MOST_AT_ONCE]:
        found = matching(wanted, items)
        for one in lists:
            if texts := [item.text for item in found if item.list == one.id]:
                title = saying.title(call, one)
                lines.append(say("lists.is_on", list=title, items=saying.series(texts)))
        if not found:
            lines.append(say("lists.is_not_on", text=shorten(wanted)))
    return Text.join(lines)


async def _overview(call: Call, lists: Sequence[List]) -> Text:
    say, named = call.language.say, lists[: saying.MOST_LISTS_NAMED]
    items = await store.open_items(call.database, (one.id for one in named))
    counts = Counter(item.list for item in items)
    lines = (say("lists.count", list=saying.title(call, o), count=counts[o.id]) for o in named)
    more = say("lists.more", count=len(lists) - len(named)) if len(lists) > len(named) else ""
    return Text.join((say("lists.overview"), Text.bullets(lines), more))
