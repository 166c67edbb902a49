"""The list skills' sentence rules, for full sentences and short follow-ups.

They weigh the parsed text against what the sender last did and saw.
"""

from dataclasses import dataclass, replace

from skills.core import displays
from skills.core.call import Args, Call, Value
from skills.core.skill import Fit, RuleMatch
from skills.language.calendar import day_names
from skills.language.numbers import read_selection
from skills.language.vocabulary import is_content, is_negated
from skills.language.words import is_question, words_of
from skills.lists import select
from skills.lists.grammar import MOST_NAME_WORDS, without_further_request
from skills.lists.items import (
    is_small_talk,
    looks_like_items,
    means_all,
    points_elsewhere,
    split,
)
from skills.lists.parser import Intent, ListRequest, read, speaks_of_list
from skills.lists.words import (
    Line,
    any_is,
    is_a,
    is_asking,
    is_closing_verb,
    is_opening_verb,
    name_of,
)

# Every request is tried as shorthand, and long ones never are.
_LONGEST = 1000


@dataclass(frozen=True, slots=True)
class Short:
    items: str
    form: str
    rest: str = ""
    commands: bool = False
    """It has a verb that asks for it, and does not just report."""


def ticking(text: str) -> Short | None:
    """ "Milch gekauft", "1 und 3 erledigt", "streich Milch", "tick off 2"."""
    if len(text) > _LONGEST:
        return None
    text, rest = without_further_request(text)
    line = Line.of(text)
    start = line.skip(0, "lead", "polite", "having")
    opens = line.has(start, "remove", "delete", "done")
    end = line.skip_back(start, len(line), "trailing", "thanks", "having", "done", "remove_last")
    closers = [word for word in line.words[end:] if is_a(word, "done", "remove_last")]
    # "Nimm Milch mit" and "check the milk" tick nothing off; "check off milk" does.
    strikes = line.has(start, "striking", "done") or (opens and any_is(line.words, "from"))
    if not (strikes or closers) or not _is_request(line, start):
        return None
    verb = line.words[start] if opens else closers[0]
    if any_is(line.words, "pending") and not (opens or is_a(verb, "ticking")):
        return None
    first = line.skip(start + opens, "particles")
    items = line.between(first, end).strip(" ,:\n") if first < end else ""
    form = f"{verb.text} …" if opens else f"… {verb.text}"
    return Short(items, form, rest, commands=is_a(verb, "ticking")) if items else None


def adding(text: str) -> Short | None:
    """ "Füge Milch hinzu", "setz Milch drauf", "add milk"."""
    if len(text) > _LONGEST:
        return None
    text, rest = without_further_request(text)
    line = Line.of(text)
    start = line.skip(0, "lead", "polite")
    opens = line.has(start, "add")
    first = line.skip(start + opens, "particles")
    end = line.skip_back(first, len(line), "particles", "add_last", "thanks")
    marked = line.has(start, "onto") or any_is(line.words[end:], "onto")
    items = line.between(first, end).strip(" ,:") if first < end else ""
    if marked and _is_request(line, start) and looks_like_items(items):
        return Short(items, "… " + line.words[-1].text, rest, commands=True)
    return None


def continuing(text: str) -> Short | None:
    """ "und Eier", "außerdem noch Butter", "Eier auch"."""
    if len(text) > _LONGEST or is_question(text):
        return None
    text, rest = without_further_request(text)
    line = Line.of(text)
    start = line.skip(0, "continuing")
    end = line.skip_back(start, len(line), "also", "thanks")
    if not (any_is(line.words[:start], "continuing") or any_is(line.words[end:], "also")):
        return None
    items = line.between(start, end).strip(" ,:") if start < end else ""
    if any(map(is_small_talk, parts := split(items))):
        items = ", ".join(part for part in parts if not is_small_talk(part))
    times = all(word.folded in day_names() for word in line.words[start:end])
    if times or points_elsewhere(items) or not looks_like_items(items):
        return None
    return Short(items, f"{line.words[0].text} …" if start else f"… {line.words[-1].text}", rest)


def core_of(text: str) -> str:
    """What is left of any sentence without the little words and verbs at its ends."""
    line = Line.of(text)
    kept = [
        index
        for index, word in enumerate(line.words)
        if is_content(word)
        and not is_a(word, "lead", "polite", "trailing", "having", "needing", "done", "things")
        and not (is_closing_verb(word) or (is_opening_verb(word) and not is_a(word, "noun_like")))
    ]
    return line.between(kept[0], kept[-1] + 1).strip(" ,:.!?\n") if kept else ""


def _is_request(line: Line, start: int) -> bool:
    polite = any_is(line.words[:start], "polite")
    asks = is_question(line.text) or any(
        is_asking(word) and not is_a(word, "reporting") for word in line.words[:1]
    )
    return (polite or not asks) and not is_negated(line.words)


async def claim(intent: Intent, call: Call) -> RuleMatch | None:
    if reading := read(call.text):
        return await _by_sentence(intent, call, reading)
    if found := await _by_shorthand(intent, call):
        return found
    return _hint(intent, ListRequest(None)) if speaks_of_list(call.text) else None


async def _by_shorthand(intent: Intent, call: Call) -> RuleMatch | None:
    if intent is Intent.ADD:
        return _more_items(call)
    if intent is Intent.REMOVE:
        return await _ticks(call)
    return await _ticks_all(call) if intent is Intent.CLEAR else None


async def _by_sentence(intent: Intent, call: Call, reading: ListRequest) -> RuleMatch | None:
    if reading.intent not in (intent, None) and reading.fit > Fit.HINT and not reading.doubtful:
        return None
    if reading.doubtful and not await select.named(call, reading.list):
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
    return RuleMatch(reading.fit, reading.form, args, reading.rest, unanswered=unanswered)


async def _is_missing(call: Call, name: str) -> bool:
    return bool(name_of(name).key) and all(one.removed for one in await select.named(call, name))


def _hint(intent: Intent, reading: ListRequest) -> RuleMatch | None:
    """There are three choices, so adding and showing leave room for one way of taking away."""
    if reading.intent in (Intent.REMOVE, Intent.CLEAR):
        taking = reading.intent
    else:
        taking = Intent.REMOVE if reading.items else Intent.CLEAR
    return RuleMatch(Fit.HINT) if intent in (Intent.ADD, Intent.SHOW, taking) else None


async def _name_and_items(call: Call, reading: ListRequest) -> dict[str, Value]:
    """Parts "Urlaub Pass" after the longest beginning that is the name of a list."""
    text = reading.items
    for word in reversed(words_of(text)[:MOST_NAME_WORDS]):
        name = text[: word.end]
        is_whole = not text[word.end : word.end + 1].strip(" ,")
        if is_whole and name_of(name).key and await select.named(call, name):
            return {"list": name, "items": text[word.end :].strip(" ,")}
    return {}


def _more_items(call: Call) -> RuleMatch | None:
    if _follows(call, Intent.ADD) and (short := continuing(call.text)):
        return _claim(short, Fit.FRAGMENT, _same_list(call))
    if short := adding(call.text):
        about_lists = _follows(call, Intent.ADD, Intent.SHOW, Intent.REMOVE)
        return _claim(short, Fit.FRAGMENT, _same_list(call)) if about_lists else RuleMatch(Fit.HINT)
    return None


async def _ticks(call: Call) -> RuleMatch | None:
    short = ticking(call.text)
    if short is None and _follows(call, Intent.REMOVE):
        short = continuing(call.text)
    if short is None or means_all(short.items):
        return None
    if read_selection(short.items):
        seen = await displays.seen(call)
        ours = seen.display.kind == select.DISPLAY if seen else short.commands
        return _claim(short, Fit.FRAGMENT) if ours else RuleMatch(Fit.HINT)
    # "Auto gekauft" is news unless a list has it.
    picked = await select.anywhere(call, short.items)
    if picked.ids or picked.doubtful or short.commands or _follows(call, Intent.REMOVE):
        return _claim(short, Fit.SENTENCE if short.commands else Fit.FRAGMENT)
    return RuleMatch(Fit.HINT) if await select.just_used(call) else None


async def _ticks_all(call: Call) -> RuleMatch | None:
    short = ticking(call.text)
    if short is None or not means_all(short.items):
        return None
    seen = await displays.seen(call)
    ours = seen is not None and seen.display.kind == select.DISPLAY
    if ours or _follows(call, *Intent) or (seen is None and await select.just_used(call)):
        return RuleMatch(Fit.FRAGMENT, short.form, rest=short.rest)
    return RuleMatch(Fit.HINT) if short.commands else None


def _follows(call: Call, *intents: Intent) -> bool:
    return call.previous is not None and call.previous.skill in intents


def _same_list(call: Call) -> Args:
    args = call.previous.args if call.previous else {}
    return {name: args[name] for name in ("list", "list_id") if name in args}


def _claim(short: Short, fit: Fit, args: Args | None = None) -> RuleMatch:
    return RuleMatch(fit, short.form, {"items": short.items, **(args or {})}, short.rest)
