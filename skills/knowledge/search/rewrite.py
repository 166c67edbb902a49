"""Rewrites a question before it is searched for.

`gist_of` cuts a chatty message down to the question in it. `readings` joins a follow-up such as
"und hinten?" with the question before it.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from skills.knowledge.search.query import Query, Term, asked_in, query_of
from skills.knowledge.search.segments import Clause, clauses_of, opening, says
from skills.knowledge.search.terms import Aspect, is_chatter, is_day, is_keyword, stem
from skills.language.calendar import day_names, month_names
from skills.language.vocabulary import any_listed, is_negated, word_list
from skills.language.words import Word, words_of

_ITEM_ASPECTS = frozenset({Aspect.PRICE, Aspect.DURATION})
_MOST_NEW_TERMS = 4
_MOST_READINGS = 8


def gist_of(query: Query) -> Query | None:
    """Return the query without its context clauses and chatter.

    Returns None if it asks for no aspect, names no wanted item, or has no term to drop.
    """
    clauses = clauses_of(query.text, query.words)
    kept = _needed_clauses(query, clauses)
    dropped = [word for clause in clauses if clause not in kept for word in clause]
    dropped += [word for clause in kept for word in _padding(clause)]
    text = query.text
    for word in dropped:
        text = text[: word.start] + " " * (word.end - word.start) + text[word.end :]
    gist = replace(query_of(re.sub(" +", " ", text).lstrip(" ,.;!?")), is_gist=True)
    return gist if kept and len(gist.terms) < len(query.terms) else None


def _needed_clauses(query: Query, clauses: list[Clause]) -> list[Clause]:
    """Return the clauses that ask, the one that names the item, and any that may describe it."""
    asking = [
        clause for clause in clauses if asked_in(clause)[0] or says(clause, "search_how_high")
    ]
    if not asking:
        return []
    kept = [clause for clause in clauses if clause in asking or not _may_be_context(clause)]
    first = clauses.index(asking[0])
    if any(says(clause, "search_tying") and _has_subject(query, clause) for clause in asking):
        kept += clauses[:first]
    is_about_us = query.aspects == {Aspect.HOURS} and says(asking[0], "search_addressing")
    if is_about_us or any(_has_subject(query, one) for one in clauses[first:] if one in kept):
        return kept
    # "Was kostet das?" points to what was named last.
    nearest = [*reversed(clauses[:first]), *clauses[first:]]
    naming = next((clause for clause in nearest if _has_subject(query, clause)), None)
    return [] if not naming or _is_settled(naming) else [naming, *kept]


def _may_be_context(clause: Clause) -> bool:
    """Whether the clause may be mere context.

    A statement may be. A few words on their own, as in "Ölwechsel, Getriebe", may not.
    """
    endings = tuple(word_list("search_stating_endings"))
    has_verb = any(word.text.islower() and word.folded.endswith(endings) for word in clause[1:])
    is_statement = has_verb or any_listed(clause, "search_stating") or _is_settled(clause)
    return is_statement and not says(clause, "search_specifying")


def _is_settled(clause: Clause) -> bool:
    """Whether the clause is negated or says that something is already done."""
    return is_negated(clause) or says(clause, "search_settled")


def _has_subject(query: Query, clause: Clause) -> bool:
    subjects = {term.stem for term in query.terms if term.is_subject}
    return any(stem(word.folded) in subjects for word in asked_in(clause)[1])


def _padding(clause: Clause) -> list[Word]:
    owned = [n + 2 for n in range(len(clause) - 2) if opening(clause[n:], "search_owning")]
    chatter = [word for word in asked_in(clause)[1] if is_keyword(word) and is_chatter(word)]
    return chatter + [clause[n] for n in owned]


def readings(query: Query, before: Query) -> list[str]:
    """Return the ways to join a follow-up with the question `before`.

    Those that keep the most of `before` come first. The list is empty if it is no follow-up.
    """
    if len(query.terms) > _MOST_NEW_TERMS or not (before.terms or before.aspects):
        return []
    only_qualifies = all(term.is_qualifier for term in query.terms)
    if query.aspects and not all(is_day(term.stem) for term in query.terms):
        is_about_item = query.aspects <= _ITEM_ASPECTS and (only_qualifies or _pronoun(query))
        return [_with_item(query, before)] if is_about_item and before.terms else []
    if not query.terms:
        keeps_item = query.aspects and (
            query.aspects <= _ITEM_ASPECTS or _starts_as_follow_up(query)
        )
        return [_with_item(query, before)] if keeps_item and before.terms else []
    if _starts_as_follow_up(query) or query.is_bare or (only_qualifies and not query.asks):
        return _replacements(query, before, only_qualifies)
    return [_with_item(query, before)] if _pronoun(query) and before.terms else []


def may_stand_alone(query: Query) -> bool:
    """Whether the query makes sense without an earlier question.

    `und hinten?` and `wie lange dauert das?` do not.
    """
    if any(not term.is_qualifier or is_day(term.stem) for term in query.terms):
        return not _pronoun(query)
    return bool(query.aspects - _ITEM_ASPECTS)


def _replacements(query: Query, before: Query, only_qualifies: bool) -> list[str]:
    new = query.text[query.terms[0].word.start : query.terms[-1].word.end]
    said = {term.stem for term in query.terms}
    names_day = any(map(_is_time, query.terms))
    repeated = [t for t in before.terms if t.stem in said or (names_day and _is_time(t))]
    # "und hinten?" takes the place of "vorne", never of the item.
    free = [t for t in before.terms if t not in repeated and (t.is_qualifier or not only_qualifies)]
    choices = [
        dropped for count in range(min(len(free), 3)) for dropped in combinations(free[::-1], count)
    ]
    choices = [*choices[: _MOST_READINGS - 1], tuple(free)]
    return [_replaced(before, [*repeated, *dropped], new) for dropped in choices]


def _is_time(term: Term) -> bool:
    return is_day(term.stem) or term.word.folded in day_names() | month_names()


def _replaced(before: Query, dropped: Sequence[Term], new: str) -> str:
    text = before.text
    if not dropped:
        end = (before.terms[-1].word if before.terms else before.words[-1]).end
        return f"{text[:end]} {new}{text[end:]}"
    first, *others = sorted((term.word for term in dropped), key=lambda word: word.start)
    for word in reversed(others):
        text = text[: word.start].rstrip() + text[word.end :]
    return text[: first.start] + new + text[first.end :]


def _with_item(query: Query, before: Query) -> str:
    replaces = any(term.is_qualifier for term in query.terms)
    item = " ".join(t.word.text for t in before.terms if not (replaces and t.is_qualifier))
    start = query.words[0].start
    if pronoun := _pronoun(query):
        return f"{query.text[start : pronoun.start]}{item}{query.text[pronoun.end :]}"
    end = query.words[-1].end
    return f"{query.text[start:end]} {item}{query.text[end:]}"


def _pronoun(query: Query) -> Word | None:
    """Return the pronoun for an earlier item, such as `das` in a query without a noun."""
    if any(term.is_noun and not term.is_qualifier for term in query.terms):
        return None
    last = max((n for n, word in enumerate(query.words) if word.text[0].isupper()), default=0)
    return next(
        (w for w in query.words[last + 1 :] if w.folded in word_list("search_pointing")), None
    )


def _starts_as_follow_up(query: Query) -> bool:
    return bool(opening(words_of(query.text), "search_following"))
