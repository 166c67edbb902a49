"""A list skill's arguments, from the slots that the tagger finds in a request."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

import regex

from skills.core.call import Args, Call, Value
from skills.core.slots import Tagged
from skills.core.values import plain
from skills.language.vocabulary import is_content
from skills.language.words import is_overlong, words_of
from skills.lists.items import as_items, points_elsewhere, split
from skills.lists.names import Line, any_is, head_of, is_a, name_of

_ITEMS = ("item", "task")
_SUSPENDED = regex.compile(r"(?r)\p{L}++- (?P<joint>\p{L}++) ")


class Intent(StrEnum):
    """The list skills' keys, which are their labels in the training sentences too."""

    ADD = "lists.add"
    SHOW = "lists.show"
    REMOVE = "lists.remove"
    CLEAR = "lists.clear"
    EDIT = "lists.edit"


class Label(StrEnum):
    """The further labels that lead to those skills."""

    ASSIGN = "lists.assign"
    CHANGE = "lists.change"
    RENAME = "lists.rename"


async def given(call: Call, intent: Intent) -> dict[str, Value]:
    """The call's arguments, and those that only its text holds."""
    args = dict(call.args)
    is_settled = "list_id" in args or (is_overlong(call.text) and args.keys() >= {"list", "items"})
    found = {} if is_settled else arguments_in(await call.tagged(intent), intent)
    # A prefix or a model may have taken the whole sentence for the items.
    if not ("list" in found and str(found["list"]) in str(args.get("items", ""))):
        args = found | args
    return args | ({"items": as_items(args["items"])} if args.get("items") else {})


def arguments_in(tagged: Tagged, intent: Intent) -> dict[str, Value]:
    """`items` and `list`. `whole` says that the list itself is to be made, deleted or named."""
    name, items = list_in(tagged), items_in(tagged, intent)
    outside = tagged.other_words(*_ITEMS)
    whole = {
        Intent.ADD: any_is(outside, "creating") and any(head_of(w) is not None for w in outside),
        Intent.SHOW: any_is(outside, "plurals") and not items,
        Intent.CLEAR: any_is(outside, "deleting") and not any_is(outside, "emptying"),
    }
    args: dict[str, Value] = {"items": items, "list": name, "whole": int(whole.get(intent, 0))}
    return {key: value for key, value in args.items() if value}


def list_in(tagged: Tagged, slot_name: str = "list") -> str:
    """The list's name, with the "private" before it and the group's title behind it."""
    line = Line.of(tagged.text)
    slots = tagged.named(slot_name)[-1:]
    inside = [n for n, w in enumerate(line.words) if any(s.start <= w.start < s.end for s in slots)]
    if not inside and slot_name == "list":
        inside = [line.words.index(word) for word in tagged.other_words() if head_of(word)][:1]
    if not inside:
        return ""
    first, end = inside[0], inside[-1] + 1
    first -= line.has(first - 1, "private")
    end += line.has(end, "nouns")
    if line.has(end, "owned_by") and end + 1 < len(line):
        title = line.words[end + 1]
        end += 2 * (title.text[0].isupper() and title in tagged.other_words(*_ITEMS))
    name = tagged.text[line.words[first].start : line.words[end - 1].end]
    return name if name_of(name).key else ""


def items_in(tagged: Tagged, intent: Intent) -> str:
    """The items as `split` takes them: as typed where that gives the same, else with commas."""
    if intent is Intent.ADD and (pasted := pasted_in(tagged)):
        return pasted
    tagged = _with_suspended_parts(tagged)
    values = [value for value in tagged.values(*_ITEMS) if not points_elsewhere(value)]
    typed = tagged.stretch(*_ITEMS)
    if not all(any(map(is_content, words_of(value))) for value in values):
        return typed
    # The tagger may part "Obst- und Gemüsebeutel", or leave "Milch und Eier" together.
    parts = split(typed)
    if _letters(parts) == _letters(values) and len(parts) + typed.count("- ") >= len(values):
        return f'"{typed}"' if _is_one_task(tagged) and len(parts) > 1 else typed
    return ", ".join(values)


def is_about_tasks(tagged: Tagged) -> bool:
    """Whether it names things to do rather than things to get."""
    return len(tagged.named("task")) > len(tagged.named("item"))


def _with_suspended_parts(tagged: Tagged) -> Tagged:
    """Widen "Nachspeise" to "Vor- und Nachspeise", where the tagger left out the first part."""
    slots, free = [], 0
    for slot in tagged.slots:
        part = _SUSPENDED.match(tagged.text, free, slot.start)
        is_joined = part and any_is(words_of(part["joint"]), "and")
        slots.append(replace(slot, start=part.start()) if part and is_joined else slot)
        free = slot.end
    return replace(tagged, slots=tuple(slots))


def _letters(texts: Sequence[str]) -> list[str]:
    return [word.text for text in texts for word in words_of(text) if not is_a(word, "and")]


def _is_one_task(tagged: Tagged) -> bool:
    return [slot.name for slot in tagged.named(*_ITEMS)] == ["task"]


def pasted_in(tagged: Tagged) -> str:
    """The lines below a first line that only asks for them, however many they are."""
    first, _, rest = tagged.text.partition("\n")
    asks_only = not any(slot.start < len(first) for slot in tagged.named(*_ITEMS))
    return rest.strip() if asks_only and first.rstrip().endswith(":") else ""


async def lasting(intent: Intent, call: Call) -> Args:
    """The arguments for a lesson. A list is among them only if the sender named it."""
    args, named = await given(call, intent), arguments_in(await call.tagged(intent), intent)
    if str(named.get("list", "")) in str(args.get("list", "")):
        # Without the "auf die" that an exact form leaves in it.
        args |= {key: value for key, value in named.items() if key == "list"}
    is_chosen = "list" in named or not ("_unnamed" in args or intent is Intent.REMOVE)
    kept = ("items", "whole", "list") if is_chosen else ("items", "whole")
    return plain({name: value for name, value in args.items() if name in kept})
