"""The sentence rules: a reading of the text, weighed against what this sender did and saw."""

from dataclasses import replace

from skills.core import displays
from skills.core.call import Args, Call
from skills.core.skill import Claim, Fit
from skills.lists import choosing, picking, shorthand
from skills.lists.items import means_all, numbers_in
from skills.lists.names import name_of
from skills.lists.readings import Intent, Reading
from skills.lists.sentences import read
from skills.lists.shorthand import Short


async def claim(intent: Intent, call: Call) -> Claim | None:
    if reading := read(call.text):
        return await _by_sentence(intent, call, reading)
    if intent is Intent.ADD:
        return _more_items(call)
    if intent is Intent.REMOVE:
        return await _ticks(call)
    return await _ticks_all(call) if intent is Intent.CLEAR else None


async def _by_sentence(intent: Intent, call: Call, reading: Reading) -> Claim | None:
    if reading.intent not in (intent, None):
        return None
    if reading.doubtful and not await choosing.named(call, reading.list):
        unrelated = name_of(reading.list).foreign and reading.intent in (Intent.SHOW, None)
        return None if unrelated else Claim(Fit.HINT)
    # "Streich Milch von der Einkaufsliste und Schrauben von der Baumarktliste"
    goes_on = reading.intent is Intent.REMOVE and _follows(call, Intent.REMOVE)
    if goes_on and reading.continues:
        reading = replace(reading, fit=Fit.FRAGMENT)
    return Claim(reading.fit, reading.form, reading.args, reading.rest)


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
