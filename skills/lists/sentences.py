"""What a sentence that mentions a list asks for. No database is read here."""

from dataclasses import dataclass, replace
from enum import StrEnum

from skills.core.call import Value
from skills.core.skill import Fit
from skills.core.text import fold
from skills.core.vocabulary import heard, is_content
from skills.lists import mentions
from skills.lists.clauses import Clause, further_request, without_further_request
from skills.lists.items import is_clause, looks_like_items, means_all, points_elsewhere
from skills.lists.names import name_of
from skills.lists.words import Line, any_is, is_a, is_asking, is_closing_verb

_REMOVING = {"remove", "delete", "empty"}


class Intent(StrEnum):
    ADD = "lists.add"
    SHOW = "lists.show"
    REMOVE = "lists.remove"
    CLEAR = "lists.clear"


@dataclass(frozen=True, slots=True)
class Reading:
    intent: Intent | None
    """None if only the list is clear, and not what to do with it."""
    fit: Fit = Fit.SENTENCE
    items: str = ""
    list: str = ""
    whole: bool = False
    """It is about the list itself: creating it, deleting it, or naming all that there are."""
    rest: str = ""
    form: str = ""
    doubtful: bool = False
    """It is meant only if there is such a list."""

    @property
    def args(self) -> dict[str, Value]:
        args: dict[str, Value] = {"items": self.items, "list": self.list, "whole": int(self.whole)}
        return {name: value for name, value in args.items() if value}


def read(text: str) -> Reading | None:
    folded = fold(text)
    if not any(noun in folded for noun in heard("list_nouns")):
        return None
    mention = mentions.find(Line.of(text))
    if mention is None or _is_about_notes(clause := Clause.around(mention)):
        return None
    reading = _question(clause) if clause.asks else _request(clause)
    if reading is None:
        return None
    name = name_of(reading.list)
    unclear = clause.negated and reading.intent is not Intent.SHOW
    return replace(
        reading,
        fit=Fit.HINT if unclear or reading.intent is None else reading.fit,
        items="" if points_elsewhere(reading.items) else reading.items,
        list=reading.list if name.key else "",
        form=clause.form,
        doubtful=reading.doubtful or name.foreign,
    )


def _is_about_notes(clause: Clause) -> bool:
    before = clause.line.words[: clause.mention.start]
    dictates = clause.opener and is_a(clause.opener, "noting") and is_clause(clause.middle)
    return bool(dictates) or any(word.folded in heard("note_nouns") for word in before)


def _plain(clause: Clause, intent: Intent | None, fit: Fit = Fit.SENTENCE) -> Reading:
    rest = "" if clause.runs_on else clause.after
    return Reading(intent, fit, clause.object, clause.mention.name, rest=rest)


def _question(clause: Clause) -> Reading | None:
    """A question never writes."""
    verbs = clause.verbs - {"show"}
    inner = any_is(clause.middle, "add", "create", "remove", "delete", "empty")
    if (verbs and not any_is(clause.trailing, "done")) or inner:
        return _plain(clause, None)
    return _show(clause)


def _request(clause: Clause) -> Reading | None:
    mention, verbs = clause.mention, clause.verbs
    if clause.opener and is_a(clause.opener, "other_verbs") and not verbs:
        return None
    if further_request(clause.line, len(clause.lead), mention.start) is not None:
        return _plain(clause, None)
    if "show" in verbs and not _overrules_show(clause):
        return _show(clause)
    if verbs & _REMOVING and not (mention.link == "to" and "add" in verbs):
        return _removal(clause)
    if verbs & {"add", "create"} or (not verbs and mention.opens_with("new")):
        return _addition(clause)
    return _without_verb(clause)


def _overrules_show(clause: Clause) -> bool:
    """Some verbs do both: "check milk off the list", "ich brauche Milch auf der Liste"."""
    mention, verbs = clause.mention, clause.verbs
    if mention.link == "from":
        return bool(verbs & _REMOVING)
    return "add" in verbs and (bool(mention.link) or mention.opens_with("indefinite", "new"))


def _show(clause: Clause) -> Reading | None:
    mention, line = clause.mention, clause.line
    if mention.describes and mention.opens_with("indefinite"):
        return None
    # "Steht Milch auf der Liste?" asks for an item; "Was steht auf der Liste?" for none.
    first = line.skip(len(clause.lead), "show", "asking", "particles", "persons", "whether")
    last = line.skip_back(first, mention.start, "particles", "asking")
    words = line.words[first:last]
    open_ = any(is_asking(word) or is_a(word, "things", "all") for word in words)
    checks = bool(mention.link) and not open_ and not (clause.verbs and _tells(clause))
    return replace(
        _plain(clause, Intent.SHOW),
        items=line.between(first, last).strip() if checks and words else "",
        whole=mention.plural or any_is(line.words[: mention.first], "which"),
        doubtful=mention.describes and not (mention.link or mention.opens_with("possessive")),
    )


def _tells(clause: Clause) -> bool:
    return not clause.asks and not any_is(clause.middle, "whether")


def _removal(clause: Clause) -> Reading:
    mention, reading = clause.mention, _plain(clause, Intent.REMOVE)
    if clause.listed:
        items, rest = without_further_request(clause.listed)
        return replace(reading, items=items, rest=rest)
    names_items = any(is_content(w) and not is_a(w, "trailing", "things") for w in clause.middle)
    if means_all(clause.object) or not (mention.link or names_items):
        deletes = "delete" in clause.verbs and not (mention.link or clause.object)
        return replace(reading, intent=Intent.CLEAR, items="", whole=deletes)
    unclear = clause.runs_on or is_clause(clause.middle) or not mention.link
    return replace(reading, fit=Fit.HINT) if unclear else reading


def _addition(clause: Clause) -> Reading:
    mention, reading = clause.mention, _plain(clause, Intent.ADD)
    makes = "create" in clause.verbs or mention.opens_with("indefinite", "new")
    if makes and not mention.link:
        return _creation(clause)
    if mention.link == "from" or is_clause(clause.middle):
        return replace(reading, intent=None)
    if not reading.items or points_elsewhere(reading.items):
        return _items_last(clause)
    # "Füge Milch der Liste hinzu" needs no preposition.
    linked = mention.link or mention.opens_with("dative")
    return reading if linked and not clause.runs_on else replace(reading, fit=Fit.HINT)


def _items_last(clause: Clause) -> Reading:
    """ "Setz auf die Liste: Milch", "Ergänze die Liste um Milch", "Füg der Liste Milch hinzu"."""
    line, mention = clause.line, clause.mention
    text = clause.listed
    if not text and (clause.runs_on or clause.end == mention.end or not clause.object):
        start = clause.end if clause.runs_on else len(line)
        if not line.has(start, "with") and not line.has(mention.noun + 1, "naming", "of"):
            start, mention = mention.noun + 1, mention.without_suffix()
        start = line.skip(start, "with", "particles", "add_last")
        end = line.skip_back(start, len(line), "particles", "add_last", "trailing")
        text = line.between(start, end) if start < end else ""
    items, rest = without_further_request(text.strip())
    linked = items or mention.link or mention.opens_with("dative")
    clear = clause.listed or not items or looks_like_items(items)
    intent = Intent.ADD if linked and clear else None
    return Reading(intent, items=items, list=mention.name, rest=rest)


def _creation(clause: Clause) -> Reading:
    mention, line = clause.mention, clause.line
    reading = replace(_plain(clause, Intent.ADD), items="", whole=True)
    named = bool(name_of(mention.name).key)
    if mention.describes:
        sure = "create" in clause.verbs or mention.opens_with("new")
        return replace(reading, list="", fit=Fit.SENTENCE if sure else Fit.HINT)
    if not named and clause.after and not line.has(clause.end, "with"):
        # "Neue Liste: Urlaub", "Liste anlegen Urlaub"
        name, _, items = (clause.listed or clause.after).partition("\n")
        single = looks_like_items(name) and "," not in name
        if single and (clause.listed or clause.runs_on):
            return replace(reading, list=name, items=items, rest="")
    if clause.listed or line.has(clause.end, "with"):
        last = len(line) - (is_closing_verb(line.words[-1]) or line.has(len(line) - 1, "trailing"))
        text = clause.listed or line.between(clause.end + 1, max(last, clause.end + 1))
        items, rest = without_further_request(text.strip())
        return replace(reading, items=items, rest=rest)
    # What was not understood may be part of the name, so the name is asked for.
    return replace(reading, list="") if clause.runs_on else reading


def _without_verb(clause: Clause) -> Reading | None:
    mention, line = clause.mention, clause.line
    reading = _plain(clause, None, Fit.FRAGMENT)
    if clause.listed and not clause.object:
        items, rest = without_further_request(clause.listed)
        return replace(reading, intent=Intent.ADD, items=items, rest=rest)
    if any_is(clause.middle, "whether", "which", "what") or (mention.plural and not clause.object):
        return _show(clause)
    if line.has(mention.start, "show") and clause.runs_on:
        return None
    if clause.runs_on or clause.opener:
        return reading
    if not clause.object and not mention.link:
        doubtful = mention.end > mention.noun + 1 and not mention.opens_with("possessive")
        return replace(reading, intent=Intent.SHOW, doubtful=doubtful)
    if not looks_like_items(clause.object):
        return reading
    if mention.link == "to" and not mention.opens_with("located"):
        return replace(reading, intent=Intent.ADD)
    return replace(reading, intent=Intent.REMOVE, fit=Fit.HINT) if mention.link else reading
