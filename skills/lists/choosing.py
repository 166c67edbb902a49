"""Which list a request means."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from skills.core import displays
from skills.core.call import Args, Call, Value
from skills.core.reply import Text
from skills.core.skill import Ask, Result
from skills.core.text import words_of
from skills.lists import access, saying, store
from skills.lists.items import numbers_in
from skills.lists.names import Name, name_of, names_group, with_group
from skills.lists.sentences import read
from skills.lists.store import List
from skills.lists.words import any_is

DISPLAY = "list"
JUST_USED = timedelta(minutes=30)


def packed(ids: Iterable[int]) -> str:
    """Arguments are scalars."""
    return ",".join(map(str, ids))


def unpacked(value: Value | None) -> list[int]:
    return [int(part) for part in str(value or "").split(",") if part]


def given(call: Call) -> dict[str, Value]:
    """The arguments, and what the text says of those that the way here left out."""
    args = dict(call.args)
    reading = None if "list_id" in args else read(call.text)
    if reading is None or (reading.list and reading.list in str(args.get("items", ""))):
        return args
    return reading.args | args


def settled_on(target: List, args: Args) -> dict[str, Value]:
    kept = {name: value for name, value in args.items() if name != "offered"}
    return kept | {"list": target.name, "list_id": target.id}


async def just_used(call: Call) -> int | None:
    """The list that the message replies to, else the one last seen or changed."""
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
    """The lists that the arguments may mean. Without a name, the one just used, or else all."""
    if "list_id" in args:
        return await access.by_ids(call, [int(args["list_id"])])
    text = str(args.get("list", ""))
    if picked := await _picked(call, text, unpacked(args.get("offered"))):
        return picked
    if name_of(text).key:
        return await named(call, text)
    used = await just_used(call)
    target = await access.by_id(call, used) if used else None
    return [target] if target and not target.removed else await access.every_list(call)


async def named(call: Call, text: str) -> list[List]:
    lists = await _called(call, name_of(text))
    if lists or (qualified := with_group(text)) is None:
        return lists
    name, title = qualified
    lists = await (_called(call, name) if name.key else access.every_list(call))
    if call.group:
        here = await call.groups.joined_by(call.sender, [call.chat])
        return lists if any(names_group(title, group.title) for group in here) else []
    return [one for one in lists if names_group(title, one.group or "")]


async def one_list(call: Call, args: Args, *, own: bool = False) -> List | Ask | Result | None:
    """For a write. None if no list fits. With `own`, a group's fits only if the group is named."""
    lists = await candidates(call, args)
    if own and "list_id" not in args:
        _, title = with_group(str(args.get("list", ""))) or (None, "")
        lists = [one for one in lists if one.group is None or names_group(title, one.group)]
    if "list_id" in args and not lists:
        return saying.out_of_reach(call)
    if is_stray_number(args) and not lists:
        return which_list(call, await access.by_ids(call, unpacked(args["offered"])), args)
    if len(lists) <= 1:
        return next(iter(lists), None)
    used = await just_used(call)
    return next((one for one in lists if one.id == used), None) or which_list(call, lists, args)


def is_stray_number(args: Args) -> bool:
    return "offered" in args and bool(numbers_in(str(args.get("list", ""))))


def which_list(call: Call, lists: Sequence[List], args: Args) -> Ask:
    offered = lists[: saying.MOST_LISTS_NAMED]
    lines = saying.numbered(call, (saying.title(call, one) for one in offered))
    known = {name: value for name, value in args.items() if name != "list"}
    question = Text.join((call.language.say("lists.which_list"), lines))
    return Ask(question, "list", known | {"offered": packed(one.id for one in offered)})


async def _called(call: Call, name: Name) -> list[List]:
    stored = await store.lists_with_stem(call.database, call.chat, name.stem)
    fitting = [one for one in stored if name.fits(name_of(one.name))]
    lists = await access.reachable(
        call, [one for one in fitting if one.chat == call.chat or not name.private]
    )
    exact = {one.chat for one in lists if name_of(one.name).key == name.key}
    return [one for one in lists if one.chat not in exact or name_of(one.name).key == name.key]


async def _picked(call: Call, answer: str, offered: Sequence[int]) -> list[List]:
    """The answer to "Welche Liste?" may be a number, a group's title or "privat"."""
    if not offered:
        return []
    if numbers := numbers_in(answer):
        return await access.by_ids(call, [offered[n - 1] for n in numbers if 0 < n <= len(offered)])
    lists, name = await access.by_ids(call, offered), name_of(answer)
    if any(name.fits(name_of(one.name)) for one in lists):
        return []
    if any_is(words_of(answer), "private", "mine") and not name.key:
        return [one for one in lists if one.group is None]
    return [one for one in lists if names_group(answer, one.group or "")]
