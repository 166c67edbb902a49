"""Weighs a question's terms, scores paragraphs by them, and cuts the excerpt of a paragraph.

The search for rows uses the same `TermWeights`.
"""

import math
from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skills.knowledge.search.dates import ANY_DAY, OTHER_DAYS, dating_texts, day_fit, is_exception
from skills.knowledge.search.expand import PART, RELATED, SAME, StemMatches
from skills.knowledge.search.items import is_tier, name_of, question_of
from skills.knowledge.search.query import Query, Term
from skills.knowledge.search.scope import Floats, Scope, Vectors
from skills.knowledge.search.segments import LONGEST_EXCERPT, LONGEST_RULE, sentences_of
from skills.knowledge.search.terms import Aspect, keys_of, shows, states_amount
from skills.knowledge.types import Passage
from skills.language.vocabulary import is_negated, word_list
from skills.language.words import words_of

# Added to the number of passages, so that rarity means the same in a tiny folder.
_UNSEEN_PASSAGES = 30
_OTHER_THAN_NOUN = 0.6
_ASPECT = 0.6
_BY_WORDS, _BY_MEANING = 6, 3
_SHORT_QUESTION = 3
_PARAPHRASE = 0.7
_COSINE_IN_EXCERPT, _FIGURE_IN_EXCERPT = 1.5, 0.15
_GAP = " … "
# An answer often continues in the next sentence, and less often begins in the one before.
_FROM_PREVIOUS, _FROM_NEXT = 0.15, 0.05
_LONGEST_HEADING = 4
_LEAST_ROOM = 40
_WORTH_CUTTING = 120


@dataclass(frozen=True, slots=True)
class TermWeights:
    """A query's terms and aspects, each with its weight and its matches in the scope."""

    query: Query
    scope: Scope
    vector: Vectors | None
    stem_matches: tuple[StemMatches, ...]
    """One for each of the query's terms, then one for each aspect."""
    weights: Floats
    """The weight of each term and aspect. They add up to 1."""
    mass: float
    """The sum of the weights before they were normalised. A rare noun counts 1."""
    strengths: Floats
    """How well each passage (column) matches each term or aspect (row)."""

    def held_by(self, keys: AbstractSet[str]) -> Floats:
        """Return for each term and aspect how well a text with these keys matches it."""
        return np.array([matches.within(keys) for matches in self.stem_matches])

    def terms_held_by(self, keys: AbstractSet[str]) -> list[tuple[Term, float]]:
        pairs = zip(self.query.terms, self.stem_matches, strict=False)
        return [(term, matches.within(keys)) for term, matches in pairs]


def weigh_terms(query: Query, scope: Scope, vector: Vectors | None) -> TermWeights:
    stems = [term.stem for term in query.terms]
    of_job = bool(query.aspects & {Aspect.PRICE, Aspect.DURATION})
    stem_matches = [
        scope.stem_index.matches_for(
            stem, stems[max(n - 1, 0) : n] + stems[n + 1 : n + 2], of_job=of_job
        )
        for n, stem in enumerate(stems)
    ]
    stem_matches += [StemMatches(aspect, {aspect: SAME}) for aspect in sorted(query.aspects)]
    strengths = np.array([scope.strengths(matches) for matches in stem_matches])
    priors = [1 if term.is_noun else _OTHER_THAN_NOUN for term in query.terms]
    priors += [_ASPECT] * len(query.aspects)
    total = scope.size + _UNSEEN_PASSAGES
    weights = priors * np.log(total / ((strengths**2).sum(axis=1) + 1)) / math.log(total)
    mass = float(weights.sum())
    return TermWeights(query, scope, vector, tuple(stem_matches), weights / mass, mass, strengths)


class _ProseFeatures(NamedTuple):
    """The inputs of a paragraph's score. A share is a fraction of the question's total weight."""

    sentence_share: float
    paragraph_share: float
    file_share: float
    amount: float
    """Grows with the matched weight: half of a long question says more than half of a short one."""
    heading_share: float
    sentence_cosine: float = 0
    gist_cosine: float = 0
    bias: float = 1


# Fitted by logistic regression on `benchmarks.knowledge`'s even articles, and rounded. Those have
# no telling headings, so that weight is set instead. The bias declines about 95 % of the
# questions there whose article is missing.
_BY_WORDS_ALONE = _ProseFeatures(9.3, 0.9, 2.9, 7.4, 5, 0, 0, bias=-11.4)
_WITH_MEANING = _ProseFeatures(6.9, 4.3, 4.3, 1.3, 5, 9.4, 3.2, bias=-14.1)


@dataclass(frozen=True, slots=True)
class ProseFit:
    """A paragraph with its score for a question."""

    passage: Passage
    position: int
    score: float
    """Above 0, the paragraph counts as an answer."""
    share: float
    """The fraction of the question's weight that it matches."""
    heading_share: float
    is_complete: bool
    """Whether it has every term of the question."""
    sentences: list[str]
    sentence_scores: Floats

    @property
    def best_sentence(self) -> str:
        return self.sentences[int(self.sentence_scores.argmax())]

    def excerpt(self, term_weights: TermWeights) -> str:
        return excerpt_of(self.passage, self.sentences, self.sentence_scores, term_weights)


def best_paragraphs(term_weights: TermWeights) -> list[ProseFit]:
    """Return the candidate paragraphs, best first, including those that score too low to answer."""
    scope = term_weights.scope
    eligible = ~scope.is_row
    if (
        term_weights.query.aspects == {Aspect.PRICE}
        and len(term_weights.query.terms) <= _SHORT_QUESTION
    ):
        eligible &= (term_weights.strengths[-1] > 0) | term_weights.strengths[:-1].any(axis=0)
    shares = (term_weights.weights @ term_weights.strengths) * eligible
    ranked = np.argsort(-shares, kind="stable")[: 4 * _BY_WORDS]
    if np.count_nonzero(shares > shares[ranked[0]] * 0.99) > _BY_WORDS:
        named = np.array([scope.strengths(one, "name") for one in term_weights.stem_matches])
        ranked = np.argsort(-shares * (1 + 0.3 * term_weights.weights @ named), kind="stable")
    positions = {int(position) for position in ranked[:_BY_WORDS] if shares[position]}
    if term_weights.vector is not None:
        positions.update(map(int, scope.nearest(term_weights.vector, eligible, _BY_MEANING)))
    fits = (_fit(term_weights, position) for position in sorted(positions))
    return sorted(filter(None, fits), key=lambda fit: -fit.score)


def _fit(term_weights: TermWeights, position: int) -> ProseFit | None:
    scope, weights = term_weights.scope, term_weights.weights
    passage = scope.passage(position)
    # Without a subject, as in "Wann habt ihr samstags offen?", the encoder matches any time of day.
    has_subject = any(not term.is_qualifier for term in term_weights.query.terms)
    cosines = scope.cosines(position, term_weights.vector) if has_subject else None
    sentences = sentences_of(passage.text)
    keys = keys_of(passage.title).union(*map(keys_of, sentences))
    gist = 0 if cosines is None else cosines[0]
    if not sentences or _lacks_essentials(term_weights, passage, keys, gist):
        return None
    own = np.array([term_weights.held_by(keys_of(sentence)) for sentence in sentences])
    above = term_weights.held_by(keys_of(passage.title) | keys_of(question_of(passage)))
    held = np.maximum(own, above)
    share = float(held.max(axis=0) @ weights)
    in_file = term_weights.strengths[:, scope.files == scope.files[position]].max(axis=1)
    features = _ProseFeatures(
        sentence_share=(held @ weights).max(),
        paragraph_share=share,
        file_share=in_file @ weights,
        amount=np.log1p(share * term_weights.mass),
        heading_share=float(term_weights.held_by(keys_of(name_of(passage))) @ weights),
    )
    score = float(np.dot(features, _BY_WORDS_ALONE))
    if cosines is not None:
        features = features._replace(sentence_cosine=cosines[1:].max(), gist_cosine=cosines[0])
        score = float(np.dot(features, _WITH_MEANING))
    return ProseFit(
        passage=passage,
        position=position,
        score=score,
        share=share,
        heading_share=features.heading_share,
        is_complete=bool(held.max(axis=0).min() >= PART),
        sentences=sentences,
        sentence_scores=_sentence_scores(term_weights, sentences, own, cosines),
    )


def excerpt_at(term_weights: TermWeights, passage: Passage, position: int) -> str:
    """Return the excerpt of any paragraph, however little it matches."""
    if not (sentences := sentences_of(passage.text)):
        return passage.text
    own = np.array([term_weights.held_by(keys_of(sentence)) for sentence in sentences])
    cosines = term_weights.scope.cosines(position, term_weights.vector)
    scores = _sentence_scores(term_weights, sentences, own, cosines)
    return excerpt_of(passage, sentences, scores, term_weights)


def _sentence_scores(
    term_weights: TermWeights, sentences: list[str], held: Floats, cosines: Floats | None
) -> Floats:
    # A word that most of the sentences have does not tell which of them answers.
    distinctive = term_weights.weights / np.sqrt(np.maximum(held.sum(axis=0), 1))
    scores: Floats = held @ distinctive / distinctive.sum()
    if any(word.folded in word_list("search_counting") for word in term_weights.query.words):
        scores += [_FIGURE_IN_EXCERPT * any(map(str.isdigit, text)) for text in sentences]
    return scores if cosines is None else scores + _COSINE_IN_EXCERPT * cosines[1:]


def _lacks_essentials(
    term_weights: TermWeights, passage: Passage, keys: frozenset[str], cosine: float
) -> bool:
    """Whether the paragraph lacks a term or a value that a short question needs.

    In a short question every word matters, and another item's price is worse than none.
    """
    query = term_weights.query
    if is_bare_heading(term_weights, passage) or not _lines_for_days(passage, query):
        return True
    if len(query.terms) > _SHORT_QUESTION:
        has_figure = any(map(str.isdigit, passage.text)) or states_amount(passage.text)
        return Aspect.PRICE in query.aspects and not has_figure
    weakest = min(
        (
            strength
            for term, strength in term_weights.terms_held_by(keys)
            if term.is_qualifier or (term.is_noun and not term.is_circumstance)
        ),
        default=1,
    )
    if contacts := query.aspects & {Aspect.PHONE, Aspect.EMAIL}:
        return weakest < PART or not any(shows(aspect, passage.text) for aspect in contacts)
    if Aspect.PRICE in query.aspects:
        return weakest < PART or not states_amount(passage.text)
    if Aspect.HOURS in query.aspects and weakest < PART:
        return True
    return len(query.terms) < _SHORT_QUESTION and weakest < RELATED / 2 and cosine < _PARAPHRASE


def is_bare_heading(term_weights: TermWeights, passage: Passage) -> bool:
    """Whether the paragraph only names the subject, or announces what follows."""
    text = passage.text
    if "\n" in text or any(map(str.isdigit, text)) or text.endswith((".", "!")):
        return False
    is_name = len(words_of(text)) <= _LONGEST_HEADING and not question_of(passage)
    return text.endswith(":") or (is_name and bool(term_weights.held_by(keys_of(text)).any()))


def _lines_for_days(passage: Passage, query: Query) -> list[int]:
    """Return the indexes of the sentences that are not about other days than those asked for."""
    lines = [dating_texts(passage, sentence) for sentence in sentences_of(passage.text)]
    if query.days:
        fits = [day_fit(texts, query.days) for texts in lines]
        if OTHER_DAYS in fits and max(fits) == ANY_DAY:
            return []
        return [n for n, fit in enumerate(fits) if fit > OTHER_DAYS]
    return [
        n for n, texts in enumerate(lines) if not (query.asks_usual_hours and is_exception(texts))
    ]


def _is_tiered(sentences: list[str]) -> bool:
    """Whether several amounts are given, most with a limit such as "bis 14 Tage vorher"."""
    steps = [sentence for sentence in sentences if states_amount(sentence)]
    limited = [
        step
        for step in steps
        if any(is_tier(step[word.start :]) for word in words_of(step) if not word.is_number)
    ]
    return len(steps) > 1 and len(limited) >= len(steps) / 2


def excerpt_of(
    passage: Passage, sentences: list[str], scores: Floats, term_weights: TermWeights
) -> str:
    """Return the paragraph's best sentences in their order, within `LONGEST_EXCERPT` characters."""
    text = passage.text
    spans = _spans(text, sentences)
    query = term_weights.query
    if len(text) <= LONGEST_RULE and not query.days and _is_tiered(sentences):
        return text
    current = _lines_for_days(passage, query) or range(len(sentences))
    allowed = [
        n for n in _lines_of_item(passage, sentences, term_weights) if n in current
    ] or current
    if len(sentences) > 1 and sentences[0] == question_of(passage):
        allowed = [n for n in allowed if n] or range(1, len(sentences))
    padded = np.pad(scores, 1)
    worth = scores + _FROM_PREVIOUS * padded[:-2] + _FROM_NEXT * padded[2:]
    chosen = {max(allowed, key=lambda n: scores[n])}
    too_long: list[int] = []
    for n in sorted(allowed, key=lambda n: -worth[n]):
        if len(_joined(text, spans, chosen | {n})) <= LONGEST_EXCERPT:
            chosen.add(n)
            continue
        too_long.append(n)
        if LONGEST_EXCERPT - len(_joined(text, spans, chosen)) > _WORTH_CUTTING:
            break
    whole = _joined(text, spans, chosen)
    if not too_long:
        return whole
    n = too_long[0]
    truncated = _truncated(sentences[n], LONGEST_EXCERPT - len(whole) - 2 * len(_GAP))
    if not truncated:
        return whole
    before, after = ({m for m in chosen if m < n}, {m for m in chosen if m > n})
    spans[n] = (spans[n][0], spans[n][0] + len(truncated))
    return f"{_joined(text, spans, before | {n})}{_GAP}{_joined(text, spans, after)}".strip()


def _truncated(sentence: str, room: int) -> str:
    """Return as much of the sentence's start as fits in `room`.

    It never ends on a figure without its unit, and is empty if the rest holds a negation.
    """
    words = words_of(sentence)
    ends = [word.end for word in words if word.end <= room and not word.is_number]
    if room < _LEAST_ROOM or not ends or is_negated(w for w in words if w.end > ends[-1]):
        return ""
    return sentence[: ends[-1]]


def _lines_of_item(
    passage: Passage, sentences: list[str], term_weights: TermWeights
) -> Sequence[int]:
    """Return the indexes of the lines on the item asked for, if the passage is a price list."""
    if Aspect.PRICE not in term_weights.query.aspects or "\n" not in passage.text:
        return ()
    counts = [
        sum(strength >= PART for _, strength in term_weights.terms_held_by(keys_of(sentence)))
        if states_amount(sentence)
        else 0
        for sentence in sentences
    ]
    most = max(counts)
    return [n for n, count in enumerate(counts) if count == most] if most else ()


def _spans(text: str, sentences: list[str]) -> list[tuple[int, int]]:
    spans, end = [], 0
    for sentence in sentences:
        start = text.index(sentence, end)
        end = start + len(sentence)
        spans.append((start, end))
    return spans


def _joined(text: str, spans: list[tuple[int, int]], chosen: set[int]) -> str:
    pieces: list[str] = []
    for n in sorted(chosen):
        start, end = spans[n]
        if n - 1 in chosen:
            start = spans[n - 1][1]
        elif pieces:
            pieces.append("\n" if text[start - 1] == "\n" else _GAP)
        pieces.append(text[start:end])
    return "".join(pieces)
