"""The sentence rules: a reading of the text, weighed against what this sender did and saw."""

from dataclasses import replace

from skills.core import displays
from skills.core.call import Args, Call, Value
from skills.core.skill import Claim, Fit
from skills.core.text import words_of
from skills.lists import choosing, picking, shorthand
from skills.lists.items import means_all, numbers_in
from skills.lists.mentions import MOST_NAME_WORDS
from skills.lists.names import name_of
from skills.lists.readings import Intent, Reading
from skills.lists.sentences import read, speaks_of_list
from skills.lists.shorthand import Short


async def claim(intent: Intent, call: Call) -> Claim | None:
    if reading := read(call.text):
        return await _by_sentence(intent, call, reading)
    if found := await _by_shorthand(intent, call):
        return found
    return _hint(intent, Reading(None)) if speaks_of_list(call.text) else None


async def _by_shorthand(intent: Intent, call: Call) -> Claim | None:
    if intent is Intent.ADD:
        return _more_items(call)
    if intent is Intent.REMOVE:
        return await _ticks(call)
    return await _ticks_all(call) if intent is Intent.CLEAR else None


async def _by_sentence(intent: Intent, call: Call, reading: Reading) -> Claim | None:
    if reading.intent not in (intent, None) and reading.fit > Fit.HINT and not reading.doubtful:
        return None
    if reading.doubtful and not await choosing.named(call, reading.list):
        unrelated = name_of(reading.list).foreign and reading.intent in (Intent.SHOW, None)
        return None if unrelated else _hint(intent, reading)
    # "Streich Milch von der Einkaufsliste und Schrauben von der Baumarktliste"
    goes_on = reading.intent is Intent.REMOVE and _follows(call, Intent.REMOVE)
    if goes_on and reading.continues:
        reading = replace(reading, fit=Fit.FRAGMENT)
    if reading.fit is Fit.HINT:
        return _hint(intent, reading)
    if reading.intent is not intent:
        return None
    args = reading.args | (await _name_and_items(call, reading) if reading.name_may_lead else {})
    unanswered = intent is Intent.SHOW and await _is_missing(call, str(args.get("list", "")))
    return Claim(reading.fit, reading.form, args, reading.rest, unanswered=unanswered)


async def _is_missing(call: Call, name: str) -> bool:
    return bool(name_of(name).key) and all(one.removed for one in await choosing.named(call, name))


def _hint(intent: Intent, reading: Reading) -> Claim | None:
    """There are three choices, so adding and showing leave room for one way of taking away."""
    if reading.intent in (Intent.REMOVE, Intent.CLEAR):
        taking = reading.intent
    else:
        taking = Intent.REMOVE if reading.items else Intent.CLEAR
    return Claim(Fit.HINT) if intent in (Intent.ADD, Intent.SHOW, taking) else None


async def _name_and_items(call: Call, reading: Reading) -> dict[str, Value]:
    """Parts "Urlaub Pass" after the longest beginning that is the name of a list."""
    text = reading.items
    for word in reversed(words_of(text)[:MOST_NAME_WORDS]):
        name = text[: word.end]
        is_whole = not text[word.end : word.end + 1].strip(" ,")
        if is_whole and name_of(name).key and await choosing.named(call, name):
            return {"list": name, "items": text[word.end :].strip(" ,")}
    return {}


def _more_items(call: Call) -> Claim | None:
    if _follows(call, Intent.ADD) and (short := shorthand.continuing(call.text)):
        return _claim(short, Fit.FRAGMENT, _same_list(call))
    if short := shorthand.adding(call.text):
        about_lists = _follows(call, Intent.ADD, Intent.SHOW, Intent.REMOVE)
        return _claim(short, Fit.FRAGMENT, _same_list(call)) if about_lists else Claim(Fit.HINT)
    return None


async def _ticks(call: Call) -> Claim | None:
    short = shorthand.ticking(call.text)
    if short is None and _follows(call, Intent.REMOVE):
        short = shorthand.continuing(call.text)
    if short is None or means_all(short.items):
        return None
    if numbers_in(short.items):
        seen = await displays.seen(call)
        ours = seen.display.kind == choosing.DISPLAY if seen else short.commands
        return _claim(short, Fit.FRAGMENT) if ours else Claim(Fit.HINT)
    # "Auto gekauft" is news unless a list has it.
    picked = await picking.anywhere(call, short.items)
    if picked.ids or picked.doubtful or short.commands or _follows(call, Intent.REMOVE):
        return _claim(short, Fit.SENTENCE if short.commands else Fit.FRAGMENT)
    return Claim(Fit.HINT) if await choosing.just_used(call) else None


async def _ticks_all(call: Call) -> Claim | None:
    short = shorthand.ticking(call.text)
    if short is None or not means_all(short.items):
        return None
    seen = await displays.seen(call)
    ours = seen is not None and seen.display.kind == choosing.DISPLAY
    if ours or _follows(call, *Intent) or (seen is None and await choosing.just_used(call)):
        return Claim(Fit.FRAGMENT, short.form, rest=short.rest)
    return Claim(Fit.HINT) if short.commands else None


def _follows(call: Call, *intents: Intent) -> bool:
    return call.previous is not None and call.previous.skill in intents


def _same_list(call: Call) -> Args:
    args = call.previous.args if call.previous else {}
    return {name: args[name] for name in ("list", "list_id") if name in args}


def _claim(short: Short, fit: Fit, args: Args | None = None) -> Claim:
    return Claim(fit, short.form, {"items": short.items, **(args or {})}, short.rest)
