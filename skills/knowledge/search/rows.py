"""Finds the table rows that a question names.

A row must contain the question's words. Similar meaning is not enough.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skills.knowledge.search.answers import cells_for
from skills.knowledge.search.columns import is_buying_price, prices_of
from skills.knowledge.search.expand import PART, TYPO
from skills.knowledge.search.items import RowItem, all_keys, item_of
from skills.knowledge.search.prose import TermWeights
from skills.knowledge.search.query import Query, Term
from skills.knowledge.search.terms import (
    Aspect,
    fittings,
    is_chatter,
    is_day,
    keys_of,
    qualifiers,
)
from skills.language.vocabulary import word_list

_CANDIDATES = 16
_LEAST_STRENGTH = 0.3
"""The lowest strength that counts. The index only estimates it for the parts of a compound."""
_MOST_SPARE_WORDS = 3
# A word counts most in the item's name, and least in a remark.
_IN_NAME, _IN_TRAITS, _ELSEWHERE = 1.0, 0.9, 0.7
_BUYING_PRICE = 0.2
_EQUAL_WITHIN = 0.12


@dataclass(frozen=True, slots=True)
class RowFit:
    """A row that fits the question, and how well."""

    item: RowItem
    position: int
    score: float
    is_named: bool
    """Whether the question has a word of the row's label, not only of a remark or the title."""
    is_named_in_full: bool
    has_spare_words: bool
    """Whether the question has terms that the row lacks."""


def best_rows(term_weights: TermWeights) -> list[RowFit]:
    """Return all rows that fit about as well as the best one, in the order of the files."""
    tiers = (
        [fit for n in tier if (fit := _fit(term_weights, n))] for tier in _candidates(term_weights)
    )
    fits: list[RowFit] = next(filter(None, tiers), [])
    best = max((fit.score for fit in fits), default=0)
    fits = [fit for fit in fits if fit.score >= best - _EQUAL_WITHIN]
    fits = [fit for fit in fits if fit.is_named_in_full] or fits
    return sorted(fits, key=lambda fit: fit.position)


def _candidates(term_weights: TermWeights) -> Iterator[list[int]]:
    """Yield the positions of rows in groups, those with the most of the question's words first.

    Reading a row is the slow part, so later groups are read only if needed.
    """
    scope, terms = term_weights.scope, len(term_weights.query.terms)
    held = term_weights.strengths >= _LEAST_STRENGTH
    counts = held[: terms or None].sum(axis=0) * (scope.is_row & held[terms:].all(axis=0))
    fewest = terms - _MOST_SPARE_WORDS if term_weights.query.aspects else terms
    for count in range(counts.max(), max(fewest, 1) - 1, -1):
        positions = np.flatnonzero(counts == count)
        if len(positions) > _CANDIDATES:
            stem_matches = term_weights.stem_matches[: terms or None]
            named = sum(scope.strengths(matches, "name") for matches in stem_matches)
            scores = term_weights.strengths.sum(axis=0) + 0.3 * named - 0.001 * scope.name_lengths
            positions = positions[np.argsort(-scores[positions], kind="stable")[:_CANDIDATES]]
        yield positions.tolist()


def _fit(term_weights: TermWeights, position: int) -> RowFit | None:
    item = item_of(term_weights.scope.passage(position))
    query, name = term_weights.query, keys_of(item.name)
    if not _has_aspects(item, term_weights):
        return None
    places = ((name, _IN_NAME), (keys_of(item.label), _IN_TRAITS), (all_keys(item.row), _ELSEWHERE))
    held = np.array([term_weights.held_by(keys)[: len(query.terms)] for keys, _ in places])
    held *= held >= [[PART], [PART], [TYPO]]
    scores = (held * [[worth] for _, worth in places]).max(axis=0)
    spare = [term for term, score in zip(query.terms, scores, strict=True) if not score]
    is_named = bool(held[:2].any()) if query.terms else query.aspects <= name
    unsaid = [key for key in item.core if not _is_in_question(key, term_weights, name)]
    in_full = is_named and not unsaid
    # "Mein Auspuff hat ein Loch, was kostet die Reparatur?" names no `Steinschlagreparatur`.
    if (spare or query.is_gist) and query.terms and not (is_named and all(map(_is_detail, unsaid))):
        return None
    if spare and not (query.aspects and _may_ignore(spare, query, in_full=in_full)):
        return None
    if query.terms and not _is_about(term_weights, item, scores > 0):
        return None
    score = float(scores.sum()) - _BUYING_PRICE * _is_buying_price(item)
    return RowFit(item, position, score, is_named, in_full, bool(spare))


def _has_aspects(item: RowItem, term_weights: TermWeights) -> bool:
    """Whether the row has a value for each aspect. Opening hours may also be a mere "Ruhetag"."""
    aspects = term_weights.query.aspects - {Aspect.HOURS}
    return all(cells_for(aspect, item, term_weights) for aspect in aspects)


def _is_buying_price(item: RowItem) -> bool:
    return any(is_buying_price(header) for header, _ in prices_of(item.row))


def _is_in_question(key: str, term_weights: TermWeights, name: frozenset[str]) -> bool:
    if not keys_of(key).isdisjoint(term_weights.query.aspects):
        return True
    return any(
        matches.wholes.get(key, 0) >= TYPO
        or (key in matches.starts | matches.ends and matches.within(name) >= TYPO)
        for matches in term_weights.stem_matches
    )


def _is_detail(key: str) -> bool:
    """Whether a name still identifies its item without this key, such as `R134a` or `vorne`."""
    return key in qualifiers() or key in fittings() or not key.isalpha()


def _may_ignore(spare: list[Term], query: Query, *, in_full: bool) -> bool:
    """Whether the terms that the row lacks can be ignored.

    `Golf` in "Was kostet ein Ölwechsel für meinen Golf?" can be; `hinten` never can.
    """
    return len(spare) <= _MOST_SPARE_WORDS and all(
        term.is_fitting or (in_full and _is_incidental(term, query)) for term in spare
    )


def _is_incidental(term: Term, query: Query) -> bool:
    if term.is_qualifier or term.is_noun:
        return term.is_circumstance and not term.is_qualifier
    # `reinigen` is another job, but in "einen gründlichen Ölwechsel" a noun follows.
    is_adjective = query.text[term.word.end : term.word.end + 2].removeprefix(" ")[:1].isupper()
    is_job = term.word.folded.endswith(tuple(word_list("search_job_endings"))) and not is_adjective
    return is_chatter(term.word) or not is_job


def _is_about(term_weights: TermWeights, item: RowItem, held: NDArray[np.bool_]) -> bool:
    """Whether the matched terms name the row's item.

    A qualifier alone names nothing, and an item's price is not the price of what it includes.
    """
    terms = [term for term, is_held in zip(term_weights.query.terms, held, strict=True) if is_held]
    if Aspect.PRICE in term_weights.query.aspects:
        headers = " ".join(header for header, _ in item.row.cells)
        keys = keys_of(f"{item.label} {headers}") | keys_of(item.row.title)
        terms = [term for term, strength in term_weights.terms_held_by(keys) if strength >= PART]
    return any(not t.is_qualifier or is_day(t.stem) or t.word.is_number for t in terms)
