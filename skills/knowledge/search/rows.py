"""Which rows a question names. A row must account for its words; resembling them is not enough."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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
    shows,
    stem,
)
from skills.language.vocabulary import word_list

_CANDIDATES = 16
_TRACE = 0.3
"""The index knows only roughly how well the parts of a compound are held."""
_MOST_SPARE_WORDS = 3
# A word counts most in the item's name, and least in a remark.
_IN_NAME, _IN_TRAITS, _ELSEWHERE = 1.0, 0.9, 0.7
_BUYING_PRICE = 0.2
_EQUAL_WITHIN = 0.12


@dataclass(frozen=True, slots=True)
class RowFit:
    item: RowItem
    position: int
    score: float
    is_named: bool
    """The question has a word of its label, not only of a remark or the title."""
    is_named_in_full: bool
    has_spare_words: bool
    """The question says more than the row knows of."""


def best_rows(evidence: TermWeights) -> list[RowFit]:
    """All that fit equally well, in the order of the files."""
    tiers = ([fit for n in tier if (fit := _fit(evidence, n))] for tier in _candidates(evidence))
    fits: list[RowFit] = next(filter(None, tiers), [])
    best = max((fit.score for fit in fits), default=0)
    fits = [fit for fit in fits if fit.score >= best - _EQUAL_WITHIN]
    fits = [fit for fit in fits if fit.is_named_in_full] or fits
    return sorted(fits, key=lambda fit: fit.position)


def _candidates(evidence: TermWeights) -> Iterator[list[int]]:
    """Those with the most of the question's words first. Reading a row is what takes time."""
    scope, terms = evidence.scope, len(evidence.query.terms)
    held = evidence.strengths >= _TRACE
    counts = held[: terms or None].sum(axis=0) * (scope.is_row & held[terms:].all(axis=0))
    fewest = terms - _MOST_SPARE_WORDS if evidence.query.aspects else terms
    for count in range(counts.max(), max(fewest, 1) - 1, -1):
        positions = np.flatnonzero(counts == count)
        if len(positions) > _CANDIDATES:
            likenesses = evidence.likenesses[: terms or None]
            named = sum(scope.strengths(likeness, "name") for likeness in likenesses)
            scores = evidence.strengths.sum(axis=0) + 0.3 * named - 0.001 * scope.name_lengths
            positions = positions[np.argsort(-scores[positions], kind="stable")[:_CANDIDATES]]
        yield positions.tolist()


def _fit(evidence: TermWeights, position: int) -> RowFit | None:
    item = item_of(evidence.scope.passage(position))
    query, name = evidence.query, keys_of(item.name)
    if not _gives(item, query.aspects):
        return None
    places = ((name, _IN_NAME), (keys_of(item.label), _IN_TRAITS), (all_keys(item.row), _ELSEWHERE))
    held = np.array([evidence.held_by(keys)[: len(query.terms)] for keys, _ in places])
    held *= held >= [[PART], [PART], [TYPO]]
    scores = (held * [[worth] for _, worth in places]).max(axis=0)
    spare = [term for term, score in zip(query.terms, scores, strict=True) if not score]
    is_named = bool(held[:2].any()) if query.terms else query.aspects <= name
    unsaid = [key for key in item.core if not _is_said(key, evidence, name)]
    in_full = is_named and not unsaid
    # "Mein Auspuff hat ein Loch, was kostet die Reparatur?" names no `Steinschlagreparatur`.
    if (spare or query.is_gist) and query.terms and not (is_named and all(map(_is_detail, unsaid))):
        return None
    if spare and not (query.aspects and _may_ignore(spare, query, in_full=in_full)):
        return None
    if query.terms and not _is_about(evidence, item, scores > 0):
        return None
    score = float(scores.sum()) - _BUYING_PRICE * _is_buying_price(item)
    return RowFit(item, position, score, is_named, in_full, bool(spare))


def _gives(item: RowItem, aspects: frozenset[Aspect]) -> bool:
    """`Preisliste` in the title gives a row no price, unless a bare figure may be one."""
    missing = aspects - keys_of(item.row.text)
    return not missing or missing == {Aspect.HOURS} or keys_of(item.row.text).isdisjoint(Aspect)


def _is_buying_price(item: RowItem) -> bool:
    priced = [header for header, value in item.row.cells if shows(Aspect.PRICE, value)]
    buying = set(map(stem, word_list("search_buying_columns")))
    return bool(priced) and all(keys_of(header) & buying for header in priced)


def _is_said(key: str, evidence: TermWeights, name: frozenset[str]) -> bool:
    if not keys_of(key).isdisjoint(evidence.query.aspects):
        return True
    return any(
        likeness.wholes.get(key, 0) >= TYPO
        or (key in likeness.starts | likeness.ends and likeness.within(name) >= TYPO)
        for likeness in evidence.likenesses
    )


def _is_detail(key: str) -> bool:
    """Without `vorne`, `R134a` or `erneuern`, a name still says what the item is."""
    return key in qualifiers() or key in fittings() or not key.isalpha()


def _may_ignore(spare: list[Term], query: Query, *, in_full: bool) -> bool:
    """As `Golf` in "Was kostet ein Ölwechsel für meinen Golf?", but never `hinten`."""
    return len(spare) <= _MOST_SPARE_WORDS and all(
        term.is_fitting or (in_full and _is_aside(term, query)) for term in spare
    )


def _is_aside(term: Term, query: Query) -> bool:
    if term.is_qualifier or term.is_noun:
        return term.is_circumstance and not term.is_qualifier
    # `reinigen` is another job, but in "einen gründlichen Ölwechsel" a noun follows.
    is_adjective = query.text[term.word.end : term.word.end + 2].removeprefix(" ")[:1].isupper()
    is_job = term.word.folded.endswith(tuple(word_list("search_job_endings"))) and not is_adjective
    return is_chatter(term.word) or not is_job


def _is_about(evidence: TermWeights, item: RowItem, held: NDArray[np.bool_]) -> bool:
    """A qualifier alone names nothing, and an item's price is not that of what it includes."""
    terms = [term for term, is_held in zip(evidence.query.terms, held, strict=True) if is_held]
    if Aspect.PRICE in evidence.query.aspects:
        headers = " ".join(header for header, _ in item.row.cells)
        keys = keys_of(f"{item.label} {headers}") | keys_of(item.row.title)
        terms = [term for term, strength in evidence.terms_held_by(keys) if strength >= PART]
    return any(not t.is_qualifier or is_day(t.stem) or t.word.is_number for t in terms)
