"""Finds the table rows that a question names.

A row must contain the question's words. Similar meaning is not enough.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from skills.knowledge.search.answers import cells_for, is_same_table
from skills.knowledge.search.columns import (
    is_buying_price,
    is_remark,
    prices_of,
    sizes_of,
    times_of,
)
from skills.knowledge.search.conflicts import by_item
from skills.knowledge.search.dates import (
    ANY_DAY,
    BY_DATE,
    OTHER_DAYS,
    dating_texts,
    day_fit,
    is_exception,
)
from skills.knowledge.search.expand import PART, TYPO
from skills.knowledge.search.items import RowItem, all_keys, is_tier, item_of
from skills.knowledge.search.prose import TermWeights
from skills.knowledge.search.query import Query, Term
from skills.knowledge.search.terms import (
    Aspect,
    fittings,
    is_chatter,
    is_day,
    is_keyword,
    keys_of,
    qualifiers,
    stem,
)
from skills.knowledge.sources.cells import is_column, mentions
from skills.language.times.date_ranges import date_ranges
from skills.language.vocabulary import any_listed, word_list
from skills.language.words import Word, words_of

_CANDIDATES = 16
_LEAST_STRENGTH = 0.3
"""The lowest strength that counts. The index only estimates it for the parts of a compound."""
_MOST_SPARE_WORDS = 3
# A word counts most in the item's name, and least in a remark.
_IN_NAME, _IN_TRAITS, _ELSEWHERE = 1.0, 0.9, 0.7
_BUYING_PRICE = 0.2
_EQUAL_WITHIN = 0.12
_MOST_STEPS = 12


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
    day_fit: float


def best_rows(term_weights: TermWeights) -> list[RowFit]:
    """Return all rows that fit about as well as the best one, in the order of the files."""
    tiers = (
        [fit for n in tier if (fit := _fit(term_weights, n))] for tier in _candidates(term_weights)
    )
    fits: list[RowFit] = next(filter(None, tiers), [])
    best = max((fit.score for fit in fits), default=0)
    fits = [fit for fit in fits if fit.score >= best - _EQUAL_WITHIN]
    closest = max((fit.day_fit for fit in fits), default=0)
    fits = [fit for fit in fits if fit.day_fit == closest]
    fits = [fit for fit in fits if fit.is_named_in_full] or fits
    if len(fits) == 1 and _only_begins_name(term_weights, fits[0].item):
        return []
    return sorted(fits, key=lambda fit: fit.position)


def whole_rule(term_weights: TermWeights, fits: list[RowFit]) -> list[RowItem]:
    """Return the rows to quote together, if the best rows are steps of one rule, or else none.

    Steps are tiers, sizes or seasons of one item, or the rows under a title that is the subject.
    """
    scope, first = term_weights.scope, fits[0]
    if not all(is_same_table(fit.item.row, first.item.row) for fit in fits):
        return []
    near = range(
        max(first.position - _MOST_STEPS, 0), min(first.position + _MOST_STEPS, scope.size)
    )
    rows = (scope.passage(n) for n in near) if _has_tier(first.item) else ()
    table = [item_of(row) for row in rows if is_same_table(row, first.item.row)]
    table = [item for item in table if not _asks_for_gap(term_weights, item)]
    items = [fit.item for fit in fits]
    if is_tier(first.item.name) and sum(is_tier(item.name) for item in table) > len(table) / 2:
        items = table
    elif len({_base_name(item) for item in items}) == 1:
        tiers = [item for item in table if _base_name(item) == _base_name(first.item)]
        items = tiers if len(tiers) > 1 and not first.day_fit else items
        if not all(_has_tier(one) or sizes_of(one.row) or date_ranges(one.label) for one in items):
            return []
    elif any(fit.is_named for fit in fits) or not (term_weights.query.aspects or first.day_fit):
        return []
    return items if 1 < len(items) <= _MOST_STEPS and len(by_item(items)) > 1 else []


def _has_tier(item: RowItem) -> bool:
    cells = [" ".join(cell) for cell in sizes_of(item.row)] + [value for _, value in item.traits]
    words = words_of(item.name)
    tails = [item.name[word.start :] for word in words]
    sizes = [value for _, value in sizes_of(item.row)]
    return any(map(is_tier, (*tails, *cells, *sizes)))


def _base_name(item: RowItem) -> frozenset[str]:
    """Return the name's stems without a tier: "Kinder" for "Kinder bis 6 Jahre"."""
    return frozenset(
        stem(word.folded)
        for word in words_of(item.name)
        if is_keyword(word)
        and not word.is_number
        and not any(any_listed([word], key) for key in ("search_measures", "search_limits"))
    )


def _only_begins_name(term_weights: TermWeights, item: RowItem) -> bool:
    """Whether the subject is only the start of a word for something else: "Milch", `Milchreis`.

    It may be the start of a job on it, as in `Batteriewechsel`.
    """
    terms = [term for term in term_weights.query.terms if term.is_subject and not term.is_measure]
    held = dict(term_weights.terms_held_by(all_keys(item.row)))
    words = words_of(item.name)
    return bool(terms) and all(
        held[term] == PART and any(w.folded.startswith(term.stem) and not _is_job(w) for w in words)
        for term in terms
    )


def _is_job(word: Word) -> bool:
    return word.folded.endswith(tuple(word_list("search_jobs") | word_list("search_fitting")))


def _candidates(term_weights: TermWeights) -> Iterator[list[int]]:
    """Yield the positions of rows in groups, those with the most of the question's words first.

    Reading a row is the slow part, so later groups are read only if needed.
    """
    scope, terms = term_weights.scope, len(term_weights.query.terms)
    held = term_weights.strengths >= _LEAST_STRENGTH
    counts = held[: terms or None].sum(axis=0) * (scope.is_row & held[terms:].all(axis=0))
    most = _CANDIDATES * (4 if term_weights.query.days else 1)
    may_spare = term_weights.query.aspects or term_weights.query.asks_when
    fewest = terms - _MOST_SPARE_WORDS if may_spare else terms
    for count in range(counts.max(), max(fewest, 1) - 1, -1):
        positions = np.flatnonzero(counts == count)
        if len(positions) > most:
            stem_matches = term_weights.stem_matches[: terms or None]
            named = sum(scope.strengths(matches, "name") for matches in stem_matches)
            scores = term_weights.strengths.sum(axis=0) + 0.3 * named - 0.001 * scope.name_lengths
            positions = positions[np.argsort(-scores[positions], kind="stable")[:most]]
        yield positions.tolist()


def _fit(term_weights: TermWeights, position: int) -> RowFit | None:
    item = item_of(term_weights.scope.passage(position))
    query, name = term_weights.query, keys_of(item.name)
    if not _has_aspects(item, term_weights) or (days := _day_fit(item, query)) == OTHER_DAYS:
        return None
    # "die Wohnung" is the title's `Ferienwohnung`.
    kinds = {
        key for key in keys_of(item.row.title) if key.endswith(tuple(t.stem for t in query.terms))
    }
    places = (
        (name, _IN_NAME),
        (keys_of(item.label), _IN_TRAITS),
        (all_keys(item.row), _ELSEWHERE),
        (kinds, _ELSEWHERE),
    )
    held = np.array([term_weights.held_by(keys)[: len(query.terms)] for keys, _ in places])
    held *= held >= [[PART], [PART], [TYPO], [PART]]
    scores = (held * [[worth] for _, worth in places]).max(axis=0)
    spare = [term for term, score in zip(query.terms, scores, strict=True) if not score]
    if _asks_for_gap(term_weights, item):
        return None
    spare = [term for term in spare if not _is_answered_anyway(term, term_weights, item)]
    is_named = bool(held[:2].any()) if query.terms else query.aspects <= name
    unsaid = [key for key in item.core if not _is_in_question(key, term_weights, name)]
    in_full = is_named and not unsaid
    # "Mein Auspuff hat ein Loch, was kostet die Reparatur?" names no `Steinschlagreparatur`.
    if (spare or query.is_gist) and query.terms and not (is_named and all(map(_is_detail, unsaid))):
        return None
    if spare and not (query.aspects and _may_ignore(spare, query, in_full=in_full)):
        return None
    is_undated = bool(query.days) and days == ANY_DAY
    if query.terms and not _is_about(term_weights, item, scores > 0):
        return None
    score = float(scores.sum()) - _BUYING_PRICE * _is_buying_price(item)
    return RowFit(item, position, score, is_named, in_full, bool(spare) or is_undated, days)


def _day_fit(item: RowItem, query: Query) -> float:
    """Return how closely the row, or else one of its columns, holds for the query's days."""
    if not query.days:
        return (
            OTHER_DAYS
            if query.asks_usual_hours and is_exception(dating_texts(item.row))
            else ANY_DAY
        )
    own = day_fit(dating_texts(item.row), query.days)
    columns = (day_fit([header], query.days) for header, value in item.row.cells if value)
    fit = own or max(ANY_DAY, *columns)
    # "Was kostet es im Juli?" names nothing but a season.
    return fit if query.terms or query.aspects == {Aspect.HOURS} or fit >= BY_DATE else OTHER_DAYS


def _asks_for_gap(term_weights: TermWeights, item: RowItem) -> bool:
    """Whether the question names a column that the row leaves empty."""
    empty = " ".join(header for header, value in item.row.cells if not value)
    held = term_weights.held_by(keys_of(empty)) - term_weights.held_by(all_keys(item.row))
    return any(
        strength >= TYPO and more > 0
        for (_, strength), more in zip(
            term_weights.terms_held_by(keys_of(empty)), held, strict=False
        )
    )


def _is_answered_anyway(term: Term, term_weights: TermWeights, item: RowItem) -> bool:
    """Whether the answer does without a term, since it states its own unit, column or tiers."""
    query = term_weights.query
    if query.asks_when and times_of(item.row):
        return is_chatter(term.word) or any_listed([term.word], "search_happening")
    if Aspect.PRICE not in query.aspects:
        return False
    at = query.terms.index(term)
    before, after = query.terms[:at][-1:], query.terms[at + 1 :][:1]
    if term.is_measure or (term.word.is_number and any(one.is_measure for one in after)):
        return True
    if _has_tier(item) and (term.word.is_number or any_listed([term.word], "search_limits")):
        return True
    # "Haare" in "für lange Haare", where a column is "lang".
    headers = keys_of(" ".join(header for header, _ in prices_of(item.row)))
    held = dict(term_weights.terms_held_by(headers))
    return term.is_noun and any(
        held[one] >= TYPO and one.word.end + 1 == term.word.start and one.word.text.islower()
        for one in before
    )


def _has_aspects(item: RowItem, term_weights: TermWeights) -> bool:
    """Whether the row has a value for each aspect. Opening hours may also be a mere "Ruhetag"."""
    query = term_weights.query
    if query.aspects == {Aspect.HOURS} and all(is_day(term.stem) for term in query.terms):
        # A course has a weekday and hours too.
        is_item = is_column(item.name_header, "search_name_columns") and not (
            any(map(is_day, keys_of(item.name)))
            or date_ranges(item.name)
            or mentions(item.name, "search_holidays")
        )
        return mentions(f"{item.row.title} {item.row.text}", "search_hours") or not (
            is_item or prices_of(item.row)
        )
    if query.asks_when and prices_of(item.row) and not times_of(item.row):
        return any(is_remark(header) and value for header, value in item.row.cells)
    aspects = query.aspects - {Aspect.HOURS}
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
    return key in qualifiers() or key in fittings() or not key.isalpha() or key in _measures()


@cache
def _measures() -> frozenset[str]:
    return frozenset(map(stem, word_list("search_measures")))


def _may_ignore(spare: list[Term], query: Query, *, in_full: bool) -> bool:
    """Whether the terms that the row lacks can be ignored.

    `Golf` in "Was kostet ein Ölwechsel für meinen Golf?" can be; `hinten` never can.
    """
    return len(spare) <= _MOST_SPARE_WORDS and all(
        term.is_fitting or (in_full and _is_incidental(term, query)) for term in spare
    )


def _is_incidental(term: Term, query: Query) -> bool:
    if term.is_qualifier or term.is_noun:
        return term.is_circumstance and not (term.is_qualifier or term in query.groups)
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
        terms = [
            t
            for t in terms
            if not t.is_measure
            or all(o.is_measure or o.is_qualifier for o in term_weights.query.terms)
        ]
    return any(not t.is_qualifier or is_day(t.stem) or t.word.is_number for t in terms)
