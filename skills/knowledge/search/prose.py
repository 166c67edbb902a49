"""Which paragraph answers a question, how likely that is, and in which of its sentences."""

import math
from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skills.knowledge.search.expand import PART, RELATED, SAME, StemMatches
from skills.knowledge.search.items import name_of, question_of
from skills.knowledge.search.query import Query, Term
from skills.knowledge.search.scope import Floats, Scope, Vectors
from skills.knowledge.search.segments import LONGEST_EXCERPT, sentences_of
from skills.knowledge.search.terms import Aspect, keys_of, shows
from skills.knowledge.types import Passage
from skills.language.vocabulary import is_negated, word_list
from skills.language.words import words_of

# As if there were this many passages more, so that rarity means the same in a tiny folder.
_UNSEEN_PASSAGES = 30
_OTHER_THAN_NOUN = 0.6
_ASPECT = 0.6
_BY_WORDS, _BY_MEANING = 6, 3
_SHORT_QUESTION = 3
_PARAPHRASE = 0.7
_COSINE_IN_EXCERPT, _FIGURE_IN_EXCERPT = 1.5, 0.15
_GAP = " … "
# An answer often goes on in the next sentence, less often it began in the one before.
_FROM_PREVIOUS, _FROM_NEXT = 0.15, 0.05
_LEAST_ROOM = 40
_WORTH_CUTTING = 120


@dataclass(frozen=True, slots=True)
class TermWeights:
    query: Query
    scope: Scope
    vector: Vectors | None
    likenesses: tuple[StemMatches, ...]
    """One for each of the query's terms, then one for each aspect."""
    weights: Floats
    """They add up to 1."""
    mass: float
    """What they added up to at first: a rare noun counts 1."""
    strengths: Floats
    """By word, then by passage."""

    def held_by(self, keys: AbstractSet[str]) -> Floats:
        return np.array([likeness.within(keys) for likeness in self.likenesses])

    def terms_held_by(self, keys: AbstractSet[str]) -> list[tuple[Term, float]]:
        pairs = zip(self.query.terms, self.likenesses, strict=False)
        return [(term, likeness.within(keys)) for term, likeness in pairs]


def gather(query: Query, scope: Scope, vector: Vectors | None) -> TermWeights:
    stems = [term.stem for term in query.terms]
    of_job = bool(query.aspects & {Aspect.PRICE, Aspect.DURATION})
    likenesses = [
        scope.lexicon.likeness(stem, stems[max(n - 1, 0) : n] + stems[n + 1 : n + 2], of_job=of_job)
        for n, stem in enumerate(stems)
    ]
    likenesses += [StemMatches(aspect, {aspect: SAME}) for aspect in sorted(query.aspects)]
    strengths = np.array([scope.strengths(likeness) for likeness in likenesses])
    priors = [1 if term.is_noun else _OTHER_THAN_NOUN for term in query.terms]
    priors += [_ASPECT] * len(query.aspects)
    total = scope.size + _UNSEEN_PASSAGES
    weights = priors * np.log(total / ((strengths**2).sum(axis=1) + 1)) / math.log(total)
    mass = float(weights.sum())
    return TermWeights(query, scope, vector, tuple(likenesses), weights / mass, mass, strengths)


class _ProseFeatures(NamedTuple):
    """Each share is of the question's weight."""

    sentence_share: float
    paragraph_share: float
    file_share: float
    amount: float
    """Half of a long question says more than half of a short one."""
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
    passage: Passage
    position: int
    score: float
    """Above 0, it is taken for an answer."""
    share: float
    """Of the question's weight, how much it holds."""
    heading_share: float
    is_complete: bool
    """It has every word of the question."""
    sentences: list[str]
    sentence_scores: Floats

    @property
    def best_sentence(self) -> str:
        return self.sentences[int(self.sentence_scores.argmax())]

    def excerpt(self, evidence: TermWeights) -> str:
        return excerpt_of(self.passage, self.sentences, self.sentence_scores, evidence)


def best_paragraphs(evidence: TermWeights) -> list[ProseFit]:
    """The best first, answers or not."""
    scope = evidence.scope
    eligible = ~scope.is_row
    if evidence.query.aspects == {Aspect.PRICE} and len(evidence.query.terms) <= _SHORT_QUESTION:
        eligible &= evidence.strengths[-1] > 0
    shares = (evidence.weights @ evidence.strengths) * eligible
    ranked = np.argsort(-shares, kind="stable")[: 4 * _BY_WORDS]
    if np.count_nonzero(shares > shares[ranked[0]] * 0.99) > _BY_WORDS:
        named = np.array([scope.strengths(one, "name") for one in evidence.likenesses])
        ranked = np.argsort(-shares * (1 + 0.3 * evidence.weights @ named), kind="stable")
    positions = {int(position) for position in ranked[:_BY_WORDS] if shares[position]}
    if evidence.vector is not None:
        positions.update(map(int, scope.nearest(evidence.vector, eligible, _BY_MEANING)))
    fits = (_fit(evidence, position) for position in sorted(positions))
    return sorted(filter(None, fits), key=lambda fit: -fit.score)


def _fit(evidence: TermWeights, position: int) -> ProseFit | None:
    scope, weights = evidence.scope, evidence.weights
    passage = scope.passage(position)
    # Of "Wann habt ihr samstags offen?", the encoder only knows that any time of day is near.
    has_subject = any(not term.is_qualifier for term in evidence.query.terms)
    cosines = scope.cosines(position, evidence.vector) if has_subject else None
    sentences = sentences_of(passage.text)
    keys = keys_of(passage.title).union(*map(keys_of, sentences))
    gist = 0 if cosines is None else cosines[0]
    if not sentences or _misses_the_point(evidence, passage, keys, gist):
        return None
    own = np.array([evidence.held_by(keys_of(sentence)) for sentence in sentences])
    above = evidence.held_by(keys_of(passage.title) | keys_of(question_of(passage)))
    held = np.maximum(own, above)
    share = float(held.max(axis=0) @ weights)
    in_file = evidence.strengths[:, scope.files == scope.files[position]].max(axis=1)
    signs = _ProseFeatures(
        sentence_share=(held @ weights).max(),
        paragraph_share=share,
        file_share=in_file @ weights,
        amount=np.log1p(share * evidence.mass),
        heading_share=float(evidence.held_by(keys_of(name_of(passage))) @ weights),
    )
    score = float(np.dot(signs, _BY_WORDS_ALONE))
    if cosines is not None:
        signs = signs._replace(sentence_cosine=cosines[1:].max(), gist_cosine=cosines[0])
        score = float(np.dot(signs, _WITH_MEANING))
    return ProseFit(
        passage=passage,
        position=position,
        score=score,
        share=share,
        heading_share=signs.heading_share,
        is_complete=bool(held.max(axis=0).min() >= PART),
        sentences=sentences,
        sentence_scores=_sentence_scores(evidence, sentences, own, cosines),
    )


def _sentence_scores(
    evidence: TermWeights, sentences: list[str], held: Floats, cosines: Floats | None
) -> Floats:
    # A word that most of the sentences have does not tell which of them answers.
    telling = evidence.weights / np.sqrt(np.maximum(held.sum(axis=0), 1))
    scores: Floats = held @ telling / telling.sum()
    if any(word.folded in word_list("search_counting") for word in evidence.query.words):
        scores += [_FIGURE_IN_EXCERPT * any(map(str.isdigit, text)) for text in sentences]
    return scores if cosines is None else scores + _COSINE_IN_EXCERPT * cosines[1:]


def _misses_the_point(
    evidence: TermWeights, passage: Passage, keys: frozenset[str], cosine: float
) -> bool:
    """A short question has no word to spare, and another item's price is worse than none."""
    query = evidence.query
    if len(query.terms) > _SHORT_QUESTION:
        return False
    weakest = min(
        (
            strength
            for term, strength in evidence.terms_held_by(keys)
            if term.is_qualifier or (term.is_noun and not term.is_circumstance)
        ),
        default=1,
    )
    if contacts := query.aspects & {Aspect.PHONE, Aspect.EMAIL}:
        return weakest < PART or not any(shows(aspect, passage.text) for aspect in contacts)
    if Aspect.PRICE in query.aspects:
        return weakest < PART or Aspect.PRICE not in keys
    if Aspect.HOURS in query.aspects and weakest < PART:
        return True
    return len(query.terms) < _SHORT_QUESTION and weakest < RELATED / 2 and cosine < _PARAPHRASE


def excerpt_of(
    passage: Passage, sentences: list[str], scores: Floats, evidence: TermWeights
) -> str:
    text = passage.text
    spans = _spans(text, sentences)
    allowed = _lines_of_item(passage, sentences, evidence) or range(len(sentences))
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
    opening = _opening(sentences[n], LONGEST_EXCERPT - len(whole) - 2 * len(_GAP))
    if not opening:
        return whole
    before, after = ({m for m in chosen if m < n}, {m for m in chosen if m > n})
    spans[n] = (spans[n][0], spans[n][0] + len(opening))
    return f"{_joined(text, spans, before | {n})}{_GAP}{_joined(text, spans, after)}".strip()


def _opening(sentence: str, room: int) -> str:
    """As much as fits, but no figure without its unit, and nothing that the rest denies."""
    words = words_of(sentence)
    ends = [word.end for word in words if word.end <= room and not word.is_number]
    if room < _LEAST_ROOM or not ends or is_negated(w for w in words if w.end > ends[-1]):
        return ""
    return sentence[: ends[-1]]


def _lines_of_item(passage: Passage, sentences: list[str], evidence: TermWeights) -> Sequence[int]:
    """Of a list of prices, only the lines of the item asked for."""
    if Aspect.PRICE not in evidence.query.aspects or "\n" not in passage.text:
        return ()
    counts = [
        sum(strength >= PART for _, strength in evidence.terms_held_by(keys))
        if Aspect.PRICE in (keys := keys_of(sentence))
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
