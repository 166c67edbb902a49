"""Requests that name no list: "2 erledigt", "hak Milch ab", "und Eier", "Wir brauchen Milch"."""

from dataclasses import dataclass

from skills.core.text import is_question
from skills.core.vocabulary import heard, is_content, is_negated
from skills.lists.clauses import without_further_request
from skills.lists.items import is_small_talk, looks_like_items, points_elsewhere, split
from skills.lists.words import Line, any_is, is_a, is_asking, is_closing_verb, is_opening_verb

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
    times = all(word.folded in heard("days") for word in line.words[start:end])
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
