"""The list skills' exact forms: "Packliste", "Packliste: Zelt", "2 erledigt" and "und Eier"."""

import re

from skills.core import displays
from skills.core.call import Args, Call
from skills.core.skill import Fit, RuleMatch
from skills.core.values import Items
from skills.language.numbers import read_selection
from skills.language.vocabulary import is_content
from skills.language.words import is_overlong, is_question, words_of
from skills.lists import select
from skills.lists.arguments import Intent
from skills.lists.items import is_item, is_small_talk, split
from skills.lists.names import (
    LONGEST_NAME,
    Line,
    any_is,
    head_of,
    is_a,
    is_name,
    name_of,
)

_LONGEST_SHORT_FORM = 200


async def claim_add(call: Call) -> RuleMatch | None:
    name, *rest = re.split(r"[:\n]", call.text, maxsplit=1)
    if rest and rest[0].strip() and await _is_name(call, name):
        args = {"list": name.strip(), "items": rest[0].strip()}
        return RuleMatch(Fit.FRAGMENT, f"{name.strip()}:", args)
    return _continued(call, Intent.ADD, _same_list(call))


async def claim_show(call: Call) -> RuleMatch | None:
    name = call.text.strip(" .!?:")
    if not await _is_name(call, name):
        return None
    is_missing = not await select.named(call, name)
    return RuleMatch(Fit.FRAGMENT, name, {"list": name}, unanswered=is_missing)


async def claim_remove(call: Call) -> RuleMatch | None:
    words = words_of(call.text[:_LONGEST_SHORT_FORM])
    numbers = call.text
    for verb in reversed([word for word in words if is_a(word, "ticking")]):
        numbers = numbers[: verb.start] + numbers[verb.end :]
    is_plain = not (numbers == call.text or is_overlong(numbers) or is_question(call.text))
    if not (is_plain and read_selection(numbers)):
        return _continued(call, Intent.REMOVE, {})
    seen = await displays.seen(call)
    is_ours = seen is None or seen.display.kind == select.DISPLAY
    args = {"items": numbers.strip(" ,.!")}
    return RuleMatch(Fit.FRAGMENT, call.text, args) if is_ours else RuleMatch(Fit.HINT)


async def _is_name(call: Call, text: str) -> bool:
    """Whether the text is only a list's name, by its form or because the chat has that list."""
    if len(text) > LONGEST_NAME or all(head_of(word) is None for word in words_of(text)):
        return False
    return is_name(text) or bool(name_of(text).key and await select.named(call, text))


def _continued(call: Call, intent: Intent, args: Args) -> RuleMatch | None:
    """ "und Eier", "außerdem noch Butter" or "Eier auch", right after a request of that kind."""
    follows = call.previous is not None and call.previous.skill == intent
    if not follows or len(call.text) > _LONGEST_SHORT_FORM or is_question(call.text):
        return None
    line = Line.of(call.text)
    start = line.skip(0, "continuing")
    end = line.skip_back(start, len(line), "also")
    if not (any_is(line.words[:start], "continuing") or any_is(line.words[end:], "also")):
        return None
    parts = split(line.between(start, end)) if start < end else []
    items = [part for part in parts if not is_small_talk(part)]
    if not (
        items and all(is_item(item) and all(map(is_content, words_of(item))) for item in items)
    ):
        return None
    return RuleMatch(
        Fit.FRAGMENT, call.text, {**args, "items": Items(tuple(items), ", ".join(items))}
    )


def _same_list(call: Call) -> Args:
    args = call.previous.args if call.previous else {}
    return {name: args[name] for name in ("list", "list_id") if name in args}
