"""What a sentence that mentions a list asks for. No database is read here."""

from dataclasses import replace
from functools import lru_cache

from skills.core.skill import Fit
from skills.core.text import fold
from skills.core.vocabulary import heard, is_content
from skills.lists import mentions
from skills.lists.additions import addition, items_last
from skills.lists.clauses import Clause, own_start, without_further_request
from skills.lists.items import is_clause, looks_like_items, means_all, points_elsewhere
from skills.lists.names import is_well_known, name_of
from skills.lists.readings import Intent, Reading, plain
from skills.lists.words import Line, any_is, is_a, is_asking

_REMOVING = {"remove", "delete", "empty"}
_NO_ITEMS = ("trailing", "things", "modifiers", "rid")
# These change only a list that exists.
_TAKING = (Intent.REMOVE, Intent.CLEAR)


# Each of the four skills asks about the same text in turn.
@lru_cache(maxsize=1)
def read(text: str) -> Reading | None:
    folded = fold(text)
    if not any(noun in folded for noun in heard("list_nouns")):
        return None
    mention = mentions.find(Line.of(text))
    if mention is None or _is_about_notes(clause := Clause.around(mention)):
        return None
    before = ""
    if (start := own_start(mention)) and (mention := mentions.find(Line.of(text[start:]))):
        before, clause = text[:start].strip(" ,"), Clause.around(mention)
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
    if not any(noun in fold(text) for noun in heard("list_nouns")):
        return False
    mention = mentions.find(Line.of(text))
    if mention is None or mention.describes or name_of(mention.name).foreign:
        return False
    return not _is_about_notes(Clause.around(mention))


def _is_about_notes(clause: Clause) -> bool:
    before = clause.line.words[: clause.mention.start]
    dictates = clause.opener and is_a(clause.opener, "noting") and is_clause(clause.middle)
    return bool(dictates) or any(word.folded in heard("note_nouns") for word in before)


def _question(clause: Clause) -> Reading | None:
    """A question never writes."""
    verbs = clause.verbs - {"show"}
    inner = any_is(clause.middle, "add", "create", "remove", "delete", "empty")
    if (verbs and not any_is(clause.trailing, "done", "reported")) or inner:
        return plain(clause, None)
    return _show(clause)


def _request(clause: Clause) -> Reading | None:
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
        plain(clause, Intent.SHOW),
        items=line.between(first, last).strip() if checks and words else "",
        whole=mention.plural or any_is(line.words[: mention.first], "which"),
        doubtful=mention.describes and not (mention.link or mention.opens_with("possessive")),
    )


def _tells(clause: Clause) -> bool:
    return not clause.asks and not any_is(clause.middle, "whether")


def _removal(clause: Clause) -> Reading:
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


def _without_verb(clause: Clause) -> Reading | None:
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
