"""The `lists.show` skill: shows a list with numbers and buttons, or the names of all lists."""

from collections import Counter
from collections.abc import Sequence

from skills.core.call import Args, Call
from skills.core.displays import ButtonAction, Display
from skills.core.skill import Proposal, Result, Support
from skills.language.reply import Text
from skills.language.words import shorten, words_of
from skills.lists import replies, select, store
from skills.lists.arguments import Intent, given
from skills.lists.items import MOST_AT_ONCE, as_items, matching, resembling
from skills.lists.names import any_is, name_of
from skills.lists.store import Item, List

MOST_BUTTONS = 30
_LONGEST_LABEL = 24


async def propose(call: Call) -> Proposal:
    args = await understand(call)
    name = name_of(str(args.get("list", "")))
    lists = await select.candidates(call, args)
    if not lists:
        return Proposal(support=Support.NONE, unanswered=bool(name.key))
    return Proposal(call.language.say("lists.action_show", list=name.shown) if name.key else Text())


async def understand(call: Call) -> Args:
    args = await given(call, Intent.SHOW)
    if not args.keys() & {"list", "list_id", "whole"} and (name := await _implied(call)):
        args["list"] = name
    if args.get("whole") and not name_of(str(args.get("list", ""))).key:
        return {"whole": 1}
    args.pop("whole", None)
    lists = await select.candidates(call, args)
    return select.settled_on(lists[0], args) if len(lists) == 1 else args


async def run(call: Call) -> Result:
    name = name_of(str(call.args.get("list", "")))
    lists = [] if call.args.get("whole") else await select.candidates(call, call.args)
    lists = [one for one in lists if not one.removed]
    if len(lists) == 1 or (lists and name.key):
        return await _contents(call, lists)
    if lists and "items" in call.args:
        items = await store.open_items(call.database, (one.id for one in lists))
        return Result(_whether_on(call, lists, items))
    missing = replies.no_such_list(call, name.shown if name.key else "").text
    if not (lists := lists or await select.every_list(call)):
        return Result(missing)
    return Result(Text.join((missing if name.key else "", await _overview(call, lists))))


async def _implied(call: Call) -> str:
    """Return the list that "Was müssen wir kaufen?" or "Was ist noch zu tun?" asks for, if any."""
    for kind in ("shopping", "to_do"):
        name = call.language.say(f"lists.{kind}").plain
        if any_is(words_of(call.text), f"about_{kind}") and await select.named(call, name):
            return name
    return ""


async def _contents(call: Call, lists: Sequence[List]) -> Result:
    """Return the reply that shows the lists' items.

    Numbering continues across lists of the same name, so that each number means one item.
    """
    say = call.language.say
    items = await store.open_items(call.database, (one.id for one in lists))
    shown: list[Item] = []
    blocks = [_whether_on(call, lists, items)]
    for one in lists:
        own = [item for item in items if item.list == one.id]
        heading = say("lists.heading" if own else "lists.empty", list=replies.title(call, one))
        lines = replies.numbered(call, (item.text for item in own), len(shown) + 1)
        blocks.append(Text.join((heading, lines)))
        shown += own
    actions = (
        ButtonAction(
            str(n), Intent.REMOVE, {"ids": item.id}, shorten(f"✓ {item.text}", _LONGEST_LABEL)
        )
        for n, item in enumerate(shown[:MOST_BUTTONS], 1)
    )
    display = Display(
        select.DISPLAY,
        tuple(item.id for item in shown),
        tuple(actions),
        {"list": lists[0].id} if len(lists) == 1 else {},
    )
    return Result(Text.join(blocks, "\n\n"), display=display)


def _whether_on(call: Call, lists: Sequence[List], items: Sequence[Item]) -> Text:
    say, lines = call.language.say, []
    for wanted in as_items(call.args.get("items")).texts[:MOST_AT_ONCE]:
        found = matching(wanted, items) or resembling(wanted, items)
        for one in lists:
            if texts := [item.text for item in found if item.list == one.id]:
                title = replies.title(call, one)
                lines.append(say("lists.is_on", list=title, items=replies.series(texts)))
        if not found:
            lines.append(say("lists.is_not_on", text=shorten(wanted)))
    return Text.join(lines)


async def _overview(call: Call, lists: Sequence[List]) -> Text:
    say, named = call.language.say, lists[: replies.MOST_LISTS_NAMED]
    items = await store.open_items(call.database, (one.id for one in named))
    counts = Counter(item.list for item in items)
    lines = (say("lists.count", list=replies.title(call, o), count=counts[o.id]) for o in named)
    more = say("lists.more", count=len(lists) - len(named)) if len(lists) > len(named) else ""
    return Text.join((say("lists.overview"), Text.bullets(lines), more))
