"""Parses a sentence that mentions a list into a `ListRequest`. Reads no database."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from skills.core.call import Value
from skills.core.skill import Fit
from skills.language.vocabulary import is_content, word_list
from skills.language.words import fold
from skills.lists import grammar
from skills.lists.grammar import ListClause, own_start, without_further_request
from skills.lists.items import is_clause, looks_like_items, means_all, points_elsewhere
from skills.lists.words import (
    Line,
    any_is,
    is_a,
    is_asking,
    is_closing_verb,
    is_well_known,
    name_of,
)

_REMOVING = {"remove", "delete", "empty"}
_NO_ITEMS = ("trailing", "things", "modifiers", "rid")


class Intent(StrEnum):
    ADD = "lists.add"
    SHOW = "lists.show"
    REMOVE = "lists.remove"
    CLEAR = "lists.clear"


@dataclass(frozen=True, slots=True)
class ListRequest:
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
    continues: bool = False
    """It is meant only right after a request of its kind."""
    mine: bool = False
    """It says "meine Liste"."""
    several: bool = False
    """It says "Listen"."""
    name_may_lead: bool = False
    """The first words of `items` may be the list's name: "Füg der Liste Urlaub Pass hinzu"."""

    @property
    def args(self) -> dict[str, Value]:
        args: dict[str, Value] = {"items": self.items, "list": self.list, "whole": int(self.whole)}
        return {name: value for name, value in args.items() if value}


def plain(clause: ListClause, intent: Intent | None, fit: Fit = Fit.SENTENCE) -> ListRequest:
    rest = "" if clause.runs_on else clause.after
    return ListRequest(intent, fit, clause.object, clause.mention.name, rest=rest)


# These change only a list that exists.
_TAKING = (Intent.REMOVE, Intent.CLEAR)


# Each of the four skills asks about the same text in turn.
@lru_cache(maxsize=1)
def read(text: str) -> ListRequest | None:
    folded = fold(text)
    if not any(noun in folded for noun in word_list("list_nouns")):
        return None
    mention = grammar.find(Line.of(text))
    if mention is None or _is_about_notes(clause := ListClause.around(mention)):
        return None
    before = ""
    if (start := own_start(mention)) and (mention := grammar.find(Line.of(text[start:]))):
        before, clause = text[:start].strip(" ,"), ListClause.around(mention)
    reading = _question(clause) if clause.asks else _request(clause)
    if reading is None:
        return None
    name = name_of(reading.list)
    unclear = clause.is_hedged and reading.intent is not Intent.SHOW
    return replace(
        reading,
        fit=Fit.HINT if unclear or reading.intent is None else reading.fit,
        items="" if points_elsewhere(reading.items) else reading.items,
        list=reading.list if name.key else "",
        rest=" ".join(filter(None, (before, reading.rest))),
        form=clause.form,
        doubtful=reading.doubtful or (name.foreign and reading.intent not in _TAKING),
        mine=clause.mention.opens_with("mine"),
        several=clause.mention.plural,
    )


@lru_cache(maxsize=1)
def speaks_of_list(text: str) -> bool:
    """Whether a list of ours may be meant, even if `read` makes nothing of the sentence."""
    if not any(noun in fold(text) for noun in word_list("list_nouns")):
        return False
    mention = grammar.find(Line.of(text))
    if mention is None or mention.describes or name_of(mention.name).foreign:
        return False
    return not _is_about_notes(ListClause.around(mention))


def _is_about_notes(clause: ListClause) -> bool:
    before = clause.line.words[: clause.mention.start]
    dictates = clause.opener and is_a(clause.opener, "noting") and is_clause(clause.middle)
    return bool(dictates) or any(word.folded in word_list("note_nouns") for word in before)


def _question(clause: ListClause) -> ListRequest | None:
    """A question never writes."""
    verbs = clause.verbs - {"show"}
    inner = any_is(clause.middle, "add", "create", "remove", "delete", "empty")
    if (verbs and not any_is(clause.trailing, "done", "reported")) or inner:
        return plain(clause, None)
    return _show(clause)


def _request(clause: ListClause) -> ListRequest | None:
    mention, verbs = clause.mention, clause.verbs
    if clause.opener and is_a(clause.opener, "other_verbs") and not verbs:
        return None
    if "show" in verbs and not _overrules_show(clause):
        return _show(clause)
    if verbs & _REMOVING and not (mention.link == "to" and "add" in verbs):
        return _removal(clause)
    if verbs & {"add", "create"} or (not verbs and mention.opens_with("new")):
        return addition(clause)
    return _without_verb(clause)


def _overrules_show(clause: ListClause) -> bool:
    """Some verbs do both: "check milk off the list", "ich brauche Milch auf der Liste"."""
    mention, verbs = clause.mention, clause.verbs
    if mention.link == "from":
        return bool(verbs & _REMOVING)
    return "add" in verbs and (bool(mention.link) or mention.opens_with("indefinite", "new"))


def _show(clause: ListClause) -> ListRequest | None:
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
        plain(clause, Intent.SHOW),
        items=line.between(first, last).strip() if checks and words else "",
        whole=mention.plural or any_is(line.words[: mention.first], "which"),
        doubtful=mention.describes and not (mention.link or mention.opens_with("possessive")),
    )


def _tells(clause: ListClause) -> bool:
    return not clause.asks and not any_is(clause.middle, "whether")


def _removal(clause: ListClause) -> ListRequest:
    mention, reading = clause.mention, plain(clause, Intent.REMOVE)
    if clause.listed:
        items, rest = without_further_request(clause.listed)
        return replace(reading, items=items, rest=rest)
    if mention.link == "from" and not clause.object:
        return replace(items_last(clause), intent=Intent.REMOVE)
    names_items = any(is_content(w) and not is_a(w, *_NO_ITEMS) for w in clause.middle)
    if means_all(clause.object) or not (mention.link or names_items):
        deletes = "delete" in clause.verbs and not (mention.link or means_all(clause.object))
        return replace(reading, intent=Intent.CLEAR, items="", whole=deletes)
    unclear = clause.runs_on or is_clause(clause.middle) or not mention.link
    return replace(reading, fit=Fit.HINT) if unclear else reading


def _without_verb(clause: ListClause) -> ListRequest | None:
    mention, line = clause.mention, clause.line
    reading = plain(clause, None, Fit.FRAGMENT)
    if clause.listed and not clause.object:
        items, rest = without_further_request(clause.listed)
        return replace(reading, intent=Intent.ADD, items=items, rest=rest)
    if any_is(clause.middle, "whether", "which", "what") or mention.plural:
        return _show(clause)
    if line.has(mention.start, "show") and clause.runs_on:
        return None
    if clause.runs_on or clause.opener:
        return reading
    if not clause.object and not mention.link:
        suffix = line.words[mention.noun + 1 : mention.end]
        doubtful = bool(suffix) and not (is_well_known(suffix) or mention.opens_with("possessive"))
        return replace(reading, intent=Intent.SHOW, doubtful=doubtful)
    if not looks_like_items(clause.object):
        return reading
    if mention.link == "to" and not mention.opens_with("located"):
        return replace(reading, intent=Intent.ADD)
    if mention.link == "from":
        return replace(reading, intent=Intent.REMOVE, fit=Fit.HINT, continues=not clause.is_hedged)
    return reading


def addition(clause: ListClause) -> ListRequest:
    mention, reading = clause.mention, plain(clause, Intent.ADD)
    makes = "create" in clause.verbs or mention.opens_with("indefinite", "new")
    if makes and not mention.link:
        return _creation(clause)
    if mention.link == "from" or (
        is_clause(clause.middle) and not clause.line.has(len(clause.lead), "add")
    ):
        return replace(reading, intent=None)
    if not reading.items or points_elsewhere(reading.items):
        return items_last(clause)
    # "Füge Milch der Liste hinzu" needs no preposition.
    linked = mention.link or mention.opens_with("dative")
    return reading if linked and not clause.runs_on else replace(reading, fit=Fit.HINT)


def items_last(clause: ListClause) -> ListRequest:
    """ "Setz auf die Liste: Milch", "Ergänze die Liste um Milch", "Füg der Liste Milch hinzu"."""
    line, mention = clause.line, clause.mention
    text, name_may_lead = clause.listed, False
    if not text and (clause.runs_on or clause.end == mention.end or not clause.object):
        start = clause.end if clause.runs_on else len(line)
        if not line.has(start, "with") and not line.has(mention.noun + 1, "naming", "of"):
            start, mention = mention.noun + 1, mention.without_suffix()
            name_may_lead = not name_of(mention.name).key
        start = line.skip(start, "with", "particles", "add_last")
        end = line.skip_back(start, len(line), "particles", "add_last", "trailing")
        text = line.between(start, end) if start < end else ""
    items, rest = without_further_request(text.strip())
    linked = clause.listed or mention.link or mention.opens_with("dative")
    linked = linked or line.has(clause.end, "with")
    clear = clause.listed or not items or looks_like_items(items)
    intent = Intent.ADD if linked and clear else None
    return ListRequest(
        intent, items=items, list=mention.name, rest=rest, name_may_lead=name_may_lead
    )


def _creation(clause: ListClause) -> ListRequest:
    mention, line = clause.mention, clause.line
    reading = replace(plain(clause, Intent.ADD), items="", whole=True)
    named = bool(name_of(mention.name).key)
    if mention.describes:
        # "Ich brauche eine Liste der Apotheken" wants to be told them.
        sure = "show" not in clause.verbs or mention.opens_with("new")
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
