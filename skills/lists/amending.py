"""The arguments after "nein, ich meinte ...", if those words are another list or other items."""

from collections.abc import Sequence

from skills.core.call import Args, Call, Value
from skills.core.text import words_of
from skills.lists import choosing, picking
from skills.lists.items import looks_like_items, numbers_in, split, terms_of
from skills.lists.sentences import read

_SHORTEST_SHARED = 4


async def amend_list(call: Call, meant: str) -> Args | None:
    """The same request for another list."""
    reading = read(meant)
    if reading and reading.list:
        return _only(call.args, "items", "whole") | _only(reading.args, "items", "list")
    if not reading and await choosing.named(call, meant):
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
    if numbers_in(meant):
        return {"items": meant}
    if not read(meant):
        picked = await picking.anywhere(call, meant)
        if picked.ids or picked.doubtful:
            return {"items": meant}
    return await amend_list(call, meant)


def _only(args: Args, *names: str) -> dict[str, Value]:
    return {name: args[name] for name in names if name in args}


def _replaced(old: Sequence[str], meant: str) -> str | None:
    """Of several items only the one that is like the new one goes. None if that is unclear."""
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
    """ "Hafermilch" and "Vollmilch" do, by their ends."""
    first, second = (
        {term[-_SHORTEST_SHARED:] for term in terms_of(text) if len(term) >= _SHORTEST_SHARED}
        for text in (one, other)
    )
    return not first.isdisjoint(second)
