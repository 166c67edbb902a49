"""A chatty message, cut down to the question in it."""

import re
from dataclasses import replace

from skills.core.text import Word
from skills.core.vocabulary import any_heard, heard, is_negated
from skills.knowledge.search.asking import asked_in
from skills.knowledge.search.clauses import Clause, clauses_of, opening, says
from skills.knowledge.search.query import Query, query_of
from skills.knowledge.search.wording import Aspect, is_chatter, stem, tells


def gist_of(query: Query) -> Query | None:
    """None, if it asks for no aspect, names no wanted item or has nothing to spare."""
    clauses = clauses_of(query.text, query.words)
    kept = _needed(query, clauses)
    dropped = [word for clause in clauses if clause not in kept for word in clause]
    dropped += [word for clause in kept for word in _padding(clause)]
    text = query.text
    for word in dropped:
        text = text[: word.start] + " " * (word.end - word.start) + text[word.end :]
    gist = replace(query_of(re.sub(" +", " ", text).lstrip(" ,.;!?")), is_gist=True)
    return gist if kept and len(gist.terms) < len(query.terms) else None


def _needed(query: Query, clauses: list[Clause]) -> list[Clause]:
    """Those that ask, the one that names the item, and any that may say more about it."""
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
    """A statement may. A few words on their own, as in "Ölwechsel, Getriebe", may not."""
    endings = tuple(heard("search_stating_endings"))
    has_verb = any(word.text.islower() and word.folded.endswith(endings) for word in clause[1:])
    is_statement = has_verb or any_heard(clause, "search_stating") or _is_settled(clause)
    return is_statement and not says(clause, "search_specifying")


def _is_settled(clause: Clause) -> bool:
    return is_negated(clause) or says(clause, "search_settled")


def _has_subject(query: Query, clause: Clause) -> bool:
    subjects = {term.stem for term in query.terms if term.is_subject}
    return any(stem(word.folded) in subjects for word in asked_in(clause)[1])


def _padding(clause: Clause) -> list[Word]:
    owned = [n + 2 for n in range(len(clause) - 2) if opening(clause[n:], "search_owning")]
    chatter = [word for word in asked_in(clause)[1] if tells(word) and is_chatter(word)]
    return chatter + [clause[n] for n in owned]
