"""Sentences that put something on a list, or start one."""

from dataclasses import replace

from skills.core.skill import Fit
from skills.lists.clauses import Clause, without_further_request
from skills.lists.items import is_clause, looks_like_items, points_elsewhere
from skills.lists.names import name_of
from skills.lists.readings import Intent, Reading, plain
from skills.lists.words import is_closing_verb


def addition(clause: Clause) -> Reading:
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


def items_last(clause: Clause) -> Reading:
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
    return Reading(intent, items=items, list=mention.name, rest=rest, name_may_lead=name_may_lead)


def _creation(clause: Clause) -> Reading:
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
