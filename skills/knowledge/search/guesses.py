"""Judges a ranking: whether it answers by itself, doubts the rules, or only yields guesses."""

import re
from collections.abc import Sequence
from textwrap import shorten

from skills.knowledge.search.answers import cells_for, label_among, row_match
from skills.knowledge.search.columns import times_of
from skills.knowledge.search.dates import dating_texts, is_exception
from skills.knowledge.search.expand import SAME
from skills.knowledge.search.items import all_keys, heading_of, is_tier, item_of, question_of
from skills.knowledge.search.ngrams import ngrams_of, share_in
from skills.knowledge.search.prose import TermWeights, excerpt_at
from skills.knowledge.search.query import Query, query_of
from skills.knowledge.search.ranking import Features, Ranked
from skills.knowledge.search.scope import Scope
from skills.knowledge.search.segments import LONGEST_EXCERPT
from skills.knowledge.search.terms import Aspect, states_amount
from skills.knowledge.types import Finding, Guess, Match, Passage, SearchOutcome
from skills.language.words import words_of

_CLEAR, _CLEAR_BY_WORDS_ALONE = 0.8, 0.85
_DOUBTFUL, _COMPLETE = 0.6, 0.85
_NEAR, _NEAR_BY_WORDS_ALONE = (0.5, 0.3, 0.4), 0.3
_FEW_WORDS, _CLEAR_LEAD = 3, 4
_SAID, _NAMED = 0.35, 0.75
"""The share of a word's n-grams from which it counts as said in part, and in full."""
_LONGEST_OPENING = 60
_FIGURES = re.compile(r"\d(?:[\d\s.,:/–-]*\d)?")


def guesses_of(ranked: Sequence[Ranked], term_weights: TermWeights) -> tuple[Guess, ...]:
    items = {one.position: item_of(one.passage) for one in ranked if one.passage.cells}
    guesses: dict[str, Guess] = {}
    for one in ranked:
        if item := items.get(one.position):
            match = row_match(item, label_among(item, [*items.values()]), term_weights)
        else:
            excerpt = excerpt_at(term_weights, one.passage, one.position)
            match = Match(one.passage, excerpt, _label(term_weights.scope, one.position, excerpt))
        guesses.setdefault(match.label, Guess(match, one.chance, _is_near(one.features)))
    return tuple(guesses.values())


def is_clear_first(first: Ranked, term_weights: TermWeights) -> bool:
    """Whether the first place is so clear that it may be given as the answer."""
    query, features = term_weights.query, first.features
    least = _CLEAR if features.cosine else _CLEAR_BY_WORDS_ALONE
    if first.chance < least or features.lacks_aspect or features.lacks_qualifier:
        return False
    passage = first.passage
    if not (query.asks or query.aspects) or is_exception(dating_texts(passage, passage.text)):
        return False
    if not passage.cells:
        has_value = Aspect.PRICE not in query.aspects or states_amount(passage.text)
        return has_value and _is_brief(passage)
    item = item_of(passage)
    has_values = all(cells_for(aspect, item, term_weights) for aspect in query.aspects)
    has_values &= not query.asks_when or bool(times_of(passage))
    is_other = _may_be_other_item(passage, query) or _names_other_row(first, term_weights)
    return has_values and not (is_tier(item.name) or is_other)


def _names_other_row(first: Ranked, term_weights: TermWeights) -> bool:
    """Whether a noun is missing here and in another row's name: "EKG" in "Langzeit-EKG"."""
    scope = term_weights.scope
    held = {ngram for key in all_keys(first.passage) for ngram in ngrams_of(key)}
    return any(
        share_in(term.stem, held) < _SAID
        and (scope.strengths(matches, "name")[scope.is_row] == SAME).any()
        for term, matches in zip(term_weights.query.terms, term_weights.stem_matches, strict=False)
        if term.is_noun and term.is_subject and not term.is_measure
    )


def _may_be_other_item(row: Passage, query: Query) -> bool:
    """Whether the question may be about a like item that the table lacks, and so ranks it first."""
    item = item_of(row)
    jobs = {t.stem for t in query_of(item.name).terms if t.is_subject and t.word.text.islower()}
    asked = {ngram for term in query.terms for ngram in ngrams_of(term.stem)}
    held = {ngram for key in all_keys(row) - jobs for ngram in ngrams_of(key)}
    # A compound's start says what it is about: a "Hosenknopf" is no "Mantelknopf".
    is_said = any(
        share_in(term.stem, held) >= (_SAID if ngrams_of(term.stem)[0] in held else _NAMED)
        for term in query.terms
        if term.is_subject
    )
    # "Rock" is not "Rock kürzen", and "Typ B" is not "Typ A".
    lacks_job = any(share_in(job, asked) < _SAID for job in jobs)
    has_other_code = bool(_codes(item.name) and _codes(query.text) - _codes(row.text))
    # The rules have seen any row that is named in full, and found a word that speaks against it.
    was_refused = all(share_in(key, asked) >= _NAMED for key in item.core)
    # They have also refused a lone word that only begins the name: "Milch" for "Milchreis".
    was_refused |= len(query.terms) == 1 and query.terms[0].stem in " ".join(item.core)
    lacks_group = any(share_in(term.stem, held) < _NAMED for term in query.groups)
    return not is_said or lacks_group or lacks_job or has_other_code or was_refused


def may_be_doubted(finding: Finding, query: Query) -> bool:
    """Whether the rules found a paragraph by a few words, which it may hold by chance."""
    is_paragraph = finding.outcome is SearchOutcome.FOUND and _is_brief(finding.matches[0].passage)
    is_short = 0 < sum(term.is_subject for term in query.terms) <= _FEW_WORDS
    return is_paragraph and is_short and query.aspects <= {Aspect.PRICE, Aspect.DURATION}


def is_doubtful(paragraph: Passage, ranked: Sequence[Ranked]) -> bool:
    """Whether the paragraph lacks some of the question's words, ranks low, and has a rival."""
    own = (one for one in ranked if one.passage == paragraph)
    rival = max((one.chance for one in ranked if one.passage != paragraph), default=0)
    return any(
        one.chance < min(_DOUBTFUL, _CLEAR_LEAD * rival) and one.features.stem_share < _COMPLETE
        for one in own
    )


def _is_brief(passage: Passage) -> bool:
    """Whether it is a short paragraph. The rules judge a long one better than the ranking does."""
    return not passage.cells and len(passage.text) <= LONGEST_EXCERPT


def _codes(text: str) -> set[str]:
    """Return the text's single letters and its words with digits."""
    return {w.folded for w in words_of(text) if len(w.folded) == 1 or not w.folded.isalpha()}


def _is_near(features: Features) -> bool:
    if not features.cosine:
        return features.ngram_share >= _NEAR_BY_WORDS_ALONE
    evidence = (features.ngram_share, features.cosine, features.terms_cosine)
    return any(one >= least for one, least in zip(evidence, _NEAR, strict=True))


def _label(scope: Scope, position: int, excerpt: str) -> str:
    """Return a paragraph's question or heading, with the excerpt's start if that says too little.

    Figures are left out, since half a sentence may give one without its condition.
    """
    passage = scope.passage(position)
    name = question_of(passage) or heading_of(passage)
    beside = (scope.passage(n) for n in (position - 1, position + 1) if 0 <= n < scope.size)
    if question_of(passage) and all(question_of(other) != name for other in beside):
        return name
    opening = _FIGURES.sub("…", excerpt.lstrip("-* "))
    opening = shorten(opening, _LONGEST_OPENING, placeholder=" …").replace("… …", "…")
    return ": ".join(filter(None, (name, opening)))
