"""Reply fragments that the four list skills share."""

from collections.abc import Iterable

from skills.core.call import Call
from skills.core.skill import Result
from skills.language.reply import Text
from skills.language.words import shorten
from skills.lists.store import List

MOST_LISTS_NAMED = 50


def title(call: Call, target: List | str) -> Text:
    if isinstance(target, str):
        return call.language.say("lists.title", name=target)
    if target.group is None:
        return call.language.say("lists.title", name=target.name)
    key = "lists.title_in_group" if target.group else "lists.title_in_some_group"
    return call.language.say(key, name=target.name, group=target.group)


def series(texts: Iterable[str]) -> str:
    texts = list(texts)
    return ("; " if any(", " in text for text in texts) else ", ").join(texts)


def numbered(call: Call, lines: Iterable[Text | str], first: int = 1) -> Text:
    say = call.language.say
    return Text.join(say("lists.line", number=n, text=line) for n, line in enumerate(lines, first))


def out_of_reach(call: Call) -> Result:
    """Return the one reply for both a deleted list and one that the sender may no longer see."""
    return Result(call.language.say("lists.out_of_reach"))


def no_such_list(call: Call, name: str) -> Result:
    key = "lists.no_such_list" if name else "lists.none_at_all"
    return Result(call.language.say(key, name=shorten(name)))
